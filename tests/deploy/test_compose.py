import json
import os
import subprocess
import sys

import pytest

from drills import compose as composing
from drills.compose import Compose
from drills.stream import is_ready
from servers import PLATFORM, Process, wait_until
from smartsan import Client

pytestmark = pytest.mark.skipif(not composing.available(), reason="needs Docker with Compose")

FAR_FROM_THE_DEMO = "47.7990,13.0440"


@pytest.mark.timeout(1200)
def test_the_demo_runs_in_containers_and_keeps_what_was_injected(tmp_path):
    """One story, since building and starting is most of its time."""
    with Compose() as compose:
        compose.up("--build")
        url, token = compose.urls[0], compose("exec", "platform", "cat", "/data/admin-token")
        wait_until(lambda: is_ready(url), "the society to be ready")

        inject("inject_with_client.py", url, token)
        wait_until(
            lambda: "visitor is recommended Coffee kiosk" in compose("logs", "agents"),
            "the recommendation in the log",
            pause=0.5,
        )
        inject("inject_with_spade.py", url, token, "--port", compose.xmpp_port)
        check_that_nothing_is_exposed(compose, token)
        check_that_an_untrusted_certificate_is_refused(compose, tmp_path)

        with Client(url, token, patience=120) as society:
            society.rate("visitor", "bike-dock", 1.0)
            compose.crash("agents")
            wait_until(lambda: compose.containers("agents")[0]["RestartCount"], "a restart")
            assert society.recommend("visitor")[0].id == "coffee-kiosk"

        compose("down")
        compose.up()
        with Client(url, token, patience=120) as society:
            assert society.get_object("bike-dock").state == "busy"
            assert society.recommend("visitor")[0].id == "coffee-kiosk"
            [rating] = society.request("GET", "/v1/users/visitor/feedback")["items"]
            assert (rating["service"], rating["rating"]) == ("bike-dock", 1.0)


def inject(script, url, token, *options):
    command = [sys.executable, PLATFORM.parent / "iot_sim" / script, "--at", FAR_FROM_THE_DEMO]
    environment = os.environ | {"SMARTSAN_URL": url, "SMARTSAN_TOKEN": token}
    subprocess.run([*command, *options], env=environment, check=True, timeout=120)


def check_that_nothing_is_exposed(compose, token):
    containers = compose.containers()
    published = [
        binding["HostIp"]
        for container in containers
        for bindings in container["NetworkSettings"]["Ports"].values()
        for binding in bindings or ()
    ]
    assert published == ["127.0.0.1", "127.0.0.1"]
    assert [composing.docker("exec", one["Id"], "id", "-u") for one in containers] == [
        "10001\n"
    ] * 4
    secret, visible = compose("exec", "platform", "cat", "/data/secret"), compose("logs")
    visible += json.dumps(containers)
    assert token not in visible
    assert secret not in visible


def check_that_an_untrusted_certificate_is_refused(compose, tmp_path):
    host = "smartsan host web --port 0 --xmpp-ca /etc/ssl/certs/ca-certificates.crt"
    command = ["docker", "exec", compose.containers("platform")[0]["Id"], *host.split()]
    with Process(command, tmp_path / "untrusting.log") as untrusting:
        wait_until(lambda: "certificate is not trusted" in untrusting.log.read_text(), "a refusal")


@pytest.mark.parametrize(
    ("profile", "services"),
    [
        ("", {"xmpp", "platform", "agents", "iot_sim"}),
        (
            "cluster",
            {"xmpp-1", "xmpp-2", "postgres"}
            | {"cluster-platform", "cluster-web", "cluster-agents", "cluster-iot_sim"},
        ),
    ],
)
def test_each_profile_is_one_society_on_loopback_with_no_password(profile, services):
    text = Compose(COMPOSE_PROFILES=profile)("config", "--format", "json")
    found = json.loads(text)["services"]
    assert set(found) == services
    for service in found.values():
        assert service["restart"] == "unless-stopped"
        assert service["healthcheck"]["test"]
        assert {port["host_ip"] for port in service.get("ports", ())} <= {"127.0.0.1"}
    assert "password" not in text.lower()
