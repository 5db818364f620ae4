import os
import subprocess
import sys
from pathlib import Path

import servers
from live import Society

SCRIPTS = Path(__file__).parents[2] / "iot_sim"


def script(society, name, *options, token=None):
    environment = {"SMARTSAN_URL": society.url, "SMARTSAN_TOKEN": token or society.token}
    command = [sys.executable, SCRIPTS / name, "--at=-41.29,174.78", *map(str, options)]
    return subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, timeout=200
    )


def test_with_the_client(society):
    done = script(society, "inject_with_client.py")
    assert done.stdout.startswith("Coffee kiosk: "), done.stderr
    assert society.wait_for("recommendation", user="visitor")["items"][0]["id"] == "coffee-kiosk"


def test_with_a_stock_spade_agent(society):
    options = "inject_with_spade.py", "--port", society.xmpp_port
    refused = script(society, *options, token="wrong")
    assert (refused.returncode, "unauthorized" in refused.stderr) == (1, True)
    done = script(society, *options)
    assert (done.returncode, done.stdout) == (0, "Bike dock is listed, and busy\n"), done.stderr
    assert society.client.get_object("bike-dock").state == "busy"


def test_the_plain_device_takes_any_id_and_says_a_refusal_in_one_line(society):
    society.client.put_object("marae", -41.3, 174.8, name="Marae")

    def join(**environment):
        command = [sys.executable, SCRIPTS.parent / "agents/plain_device.py", "Zoë 100%41"]
        command += ["-41.3", "174.8", str(society.xmpp_port)]
        return subprocess.run(
            command, env=os.environ | environment, capture_output=True, text=True, timeout=200
        )

    done = join(SMARTSAN_DATA=str(society.data))
    assert (done.returncode, "Marae: " in done.stdout, done.stderr) == (0, True, "")
    assert join(SMARTSAN_TOKEN=society.token + "\n").returncode == 0
    refused = join(SMARTSAN_TOKEN="wrong")
    assert refused.returncode == 1
    assert refused.stderr.startswith('register failed: {"code":"unauthorized"')
    assert len(refused.stderr.splitlines()) == 1


def test_with_aioxmpp_against_prosody(society, tmp_path):
    if sys.version_info >= (3, 13):  # the lxml that aioxmpp pins does not build there
        refused = script(society, "inject_with_aioxmpp.py")
        assert (refused.returncode, "needs Python 3.11 or 3.12" in refused.stderr) == (1, True)
        return
    with servers.prosody() as xmpp:
        options = "--xmpp", xmpp.address, "--xmpp-domain", xmpp.domain, "--xmpp-ca", xmpp.ca
        with Society(tmp_path, "--empty", *options) as society:
            unverified = script(society, "inject_with_aioxmpp.py", *options[:2])
            assert "certificate verify failed" in unverified.stderr
            done = script(society, "inject_with_aioxmpp.py", *options[:2], "--ca", xmpp.ca)
            assert (done.returncode, done.stdout) == (0, "Air sensor is listed\n"), done.stderr
            assert society.client.get_object("air-sensor").lon == 174.78
