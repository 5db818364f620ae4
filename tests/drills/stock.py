"""What a fault does to two stock SPADE agents, one of which sends steadily to the other."""

import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import servers
from drills.faults import link_faults
from drills.proxy import Proxy

AGENT = Path(__file__).with_name("stock_agent.py")


def stock_under(fault, lasting_s, patience_s):
    """Messages lost, and the seconds from the fault's end until a new one arrives (or None)."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = stack.enter_context(servers.prosody())
        proxy = stack.enter_context(Proxy(server.port))
        receiver, sender = (
            stack.enter_context(
                servers.Process([sys.executable, AGENT, role, proxy.port], folder / role)
            )
            for role in ("receiver", "sender")
        )
        first = min(servers.wait_until(lambda: _numbers(receiver), "the first message"))
        time.sleep(1)

        with link_faults(server, proxy)[fault]():
            time.sleep(lasting_s)
        ended, last_in_fault = time.monotonic(), max(_numbers(sender))
        try:
            servers.wait_until(
                lambda: max(_numbers(receiver)) > last_in_fault, "a message", patience_s, 0.1
            )
            recovery_s = round(time.monotonic() - ended, 2)
        except TimeoutError:
            recovery_s = None

        sent = {number for number in _numbers(sender) if number >= first}
        time.sleep(2)  # What is still on its way is not lost.
        return {"sent": len(sent), "lost": len(sent - _numbers(receiver)), "recovery_s": recovery_s}


def _numbers(agent):
    whole_lines = agent.log.read_text().split("\n")[:-1]
    return {int(line) for line in whole_lines if line.isdigit()}
