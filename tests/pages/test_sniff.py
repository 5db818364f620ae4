import subprocess
import sys
from itertools import islice

import pytest

from servers import wait_until
from smartsan.cli.sequence_diagram import MARGIN, SequenceDiagram
from smartsan.cli.sniff import in_order
from smartsan.model.errors import SocietyError


def message(sender, receiver, time="00", **more):
    head = {"event": "message", "time": f"2027-01-04T11:00:{time}Z", "agent": sender}
    return head | {"receiver": receiver, "performative": "request", "body": "{}"} | more


def test_chosen_agents_have_lifelines_and_the_others_share_them():
    diagram = SequenceDiagram(["device/ann"])
    messages = [
        message("device/ann", "df", action="move", conversation_id="c1"),
        message("device/bob", "device/ann"),
        message("device/bob", "device/cy", body="\x1b[2J\n"),
    ]
    assert [line[len(MARGIN) :] for one in messages for line in diagram.lines(one)] == [
        "┌ device/ann",
        "│   ┌ df",
        "├──▶│   request move  device/ann → df  [c1]  {}",
        "│   │   ┌ device/*",
        "│◀──────┤   request  device/bob → device/ann  {}",
        "│   │   ├↩  request  device/bob → device/cy  \\x1b[2J\\n",
    ]


def test_an_answer_that_arrives_first_is_shown_after_its_request():
    asked, answer = message("a", "df"), message("df", "a", in_reply_to="c1")
    later = message("a", "df", "00.001000")
    ordered = in_order([later, answer, {"event": "registered"}, asked])
    assert list(islice(ordered, 3)) == [asked, answer, later]
    with pytest.raises(SocietyError, match="ended"):
        next(ordered)


def test_sniff_shows_a_users_exchange_and_nobody_elses(society):
    society.client.put_user("sniffed")
    society.client.put_user("unsniffed")
    command = [sys.executable, "-m", "smartsan", "sniff", "--user", "sniffed", "-n", "40"]
    with subprocess.Popen([*command, "--data", society.data], stdout=subprocess.PIPE) as sniff:

        def ended():
            for user in ("sniffed", "unsniffed"):
                society.client.request("GET", f"/v1/users/{user}/standing")
            return sniff.poll() is not None

        try:
            wait_until(ended, "sniff to end")
        finally:
            sniff.kill()
        shown = sniff.stdout.read().decode()
    assert sniff.returncode == 0
    assert "query-ref standing  front@platform → social/sniffed" in shown
    assert "inform standing  social/sniffed → front@platform" in shown
    assert "unsniffed" not in shown
    assert society.token not in shown
