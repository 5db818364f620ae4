"""The demo society as separate processes that nothing restarts, and a seeded drill of faults."""

import random
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from functools import partial

import servers
from drills.faults import frozen, killed, link_faults
from drills.proxy import Proxy
from drills.stream import Stream, is_ready

SMARTSAN = [sys.executable, "-m", "smartsan"]
HOSTS = 2


class Society:
    """On "sqlite" it uses the embedded XMPP server, as `up` does; on "postgresql", Prosody."""

    def __init__(self, stack, folder, store):
        self.folder, self.data = folder, folder / "data"
        self.where = ["--data", self.data]
        self.servers = {}
        if store == "sqlite":
            port = servers.free_port()
            command = [*SMARTSAN, "host", "xmpp", *self.where, "--xmpp-port", port]
            xmpp = stack.enter_context(servers.Server(command, folder / "xmpp.log", port))
            trust = []
        else:
            xmpp = stack.enter_context(servers.prosody())
            trust = ["--xmpp-ca", xmpp.ca]
            self.servers["postgresql"] = stack.enter_context(servers.postgres())
            self.where += ["--database", self.servers["postgresql"].url]
        self.servers["xmpp"] = xmpp
        self.proxy = stack.enter_context(Proxy(xmpp.port))

        ports = [servers.free_port(), servers.free_port()]
        self.urls = [f"http://{servers.LOOPBACK}:{port}" for port in ports]
        kinds = {
            "platform": ["platform", "--port", ports[0]],
            "web": ["web", "--port", ports[1]],
            "iot_sim": ["iot_sim"],
            **{f"agents-{index}": ["agents", "--index", index] for index in range(HOSTS)},
        }
        shared = [*self.where, "--hosts", HOSTS, "--xmpp", self.proxy.address, *trust]
        shared += ["--xmpp-domain", "localhost", "--json"]
        self.hosts = {
            name: stack.enter_context(
                servers.Process([*SMARTSAN, "host", *kind, *shared], folder / f"{name}.log")
            )
            for name, kind in kinds.items()
        }

    def faults(self):
        """By name, a function that gives the fault as a context."""
        everything = self.servers | self.hosts
        return {
            **{f"kill {name}": partial(killed, one) for name, one in everything.items()},
            "kill everything": partial(killed, *everything.values()),
            **{f"freeze {name}": partial(frozen, one) for name, one in everything.items()},
            **link_faults(self.servers["xmpp"], self.proxy),
        }

    def stream(self, seed):
        return Stream(self.urls, (self.data / "admin-token").read_text().strip(), HOSTS, seed)

    def export(self):
        command = [*SMARTSAN, "export", *self.where]
        return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


@contextmanager
def running(folder, store):
    with ExitStack() as stack:
        society = Society(stack, folder, store)
        servers.wait_until(lambda: all(map(is_ready, society.urls)), "the society to be ready")
        yield society


def strike(society, stream, plan, seed):
    """Strikes with each (fault, seconds) at a random moment. Gives the recovery times by fault."""
    moments, faults, recovery = random.Random(seed), society.faults(), defaultdict(list)
    # No writer's request reaches the iot_sim host; this one does.
    city_answers = partial(stream.writers[0].attempt, "PUT", "/v1/pace", {"speed": 60})
    for fault, lasting_s in plan:
        time.sleep(moments.uniform(0.2, 1.0))
        with faults[fault]():
            time.sleep(lasting_s)
        recovery[fault].append(stream.recover(city_answers))
    return dict(recovery)
