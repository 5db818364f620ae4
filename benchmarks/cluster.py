"""Runs the cluster profile in containers, and breaks and resizes it under a stream of writes.

It exits 1 if an acknowledged write, or a settled group, was lost. It needs Docker with Compose.
"""

import argparse
import json
import sys
import time
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from drills.compose import Compose, docker
from drills.stream import Stream, is_ready
from servers import wait_until
from smartsan import Client
from smartsan.cli.output import note, print_table

HOSTS = 2
SETTLED_S = 15
VILLAGERS = [f"villager{number}" for number in range(24)]


@contextmanager
def stopped(compose, service):
    compose("kill", service)
    yield
    compose.up(service)


@contextmanager
def cut_off(compose, service):
    container, network = compose.containers(service)[0]["Id"], f"{compose.name}_default"
    docker("network", "disconnect", network, container)
    yield
    docker("network", "connect", "--alias", service, network, container)


@contextmanager
def resized(compose, hosts):
    compose.settings["SMARTSAN_HOSTS"] = str(hosts)
    compose.up()
    yield


def observe(stream, fault, lasting_s, writers):
    """How `writers` fared during the fault, and how long after it everyone was back."""
    began = time.monotonic()
    with fault:
        time.sleep(lasting_s)
        ended = time.monotonic()
    recovery_s = stream.recover()
    finished = [[end for _, end in one.steps if began < end < ended] for one in writers]
    pauses = [b - a for ends in finished for a, b in pairwise([began, *ends, ended])]
    return {
        "lasted_s": round(ended - began, 1),
        "writes_meanwhile": sum(map(len, finished)),
        "longest_pause_s": round(max(pauses), 1),
        "recovery_s": round(recovery_s, 1),
    }


def both_nodes_are_joined(compose):
    try:
        lists = [compose("exec", f"xmpp-{n}", "ejabberdctl", "list_cluster") for n in (1, 2)]
    except RuntimeError:
        return False
    return all(len(nodes.split()) == 2 for nodes in lists)


def found_village(society):
    """People far from the writers, whose groups have no reason to change."""
    for number, user in enumerate(VILLAGERS):
        taste, lat = ("museum", "park", "bar")[number % 3], 40 + number % 3 / 10
        society.put_object(f"village-{taste}", lat, 10, category=taste)
        society.put_user(user, interests=[taste], lat=lat, lon=10)
    groups, since = None, time.monotonic()

    def settled():
        nonlocal groups, since
        if groups != (groups := village_groups(society)):
            since = time.monotonic()
        return all(groups.values()) and time.monotonic() - since > SETTLED_S

    wait_until(settled, "the village's groups to settle", 300, pause=1)
    return groups


def village_groups(society):
    return {user: society.get_user(user)["groups"] for user in VILLAGERS}


def drill(compose, society, stream, quick):
    agents = compose.containers("cluster-agents")[0]["Id"]
    account = docker("exec", agents, "cat", "/tmp/account").strip()
    everyone = stream.writers
    the_rest = [writer for writer in everyone if writer.account != account]
    steps = [
        ("kill xmpp-1", stopped(compose, "xmpp-1"), 10, everyone),
        ("cut off an agents host", cut_off(compose, "cluster-agents"), 30, the_rest),
    ]
    if not quick:
        steps += [
            ("kill xmpp-2", stopped(compose, "xmpp-2"), 10, everyone),
            ("cut off xmpp-1", cut_off(compose, "xmpp-1"), 30, everyone),
            ("cut off postgres", cut_off(compose, "postgres"), 30, everyone),
            ("kill the platform", stopped(compose, "cluster-platform"), 2, everyone),
        ]
    sizes = (3,) if quick else (3, 1)
    steps += [(f"resize to {hosts}", resized(compose, hosts), 0, everyone) for hosts in sizes]

    groups, results = found_village(society), {}
    for name, fault, lasting_s, writers in steps:
        note(name)
        results[name] = observe(stream, fault, lasting_s, writers)
        wait_until(lambda: both_nodes_are_joined(compose), "the two nodes to be one cluster")
        stream.recover()
        kept = village_groups(society) == groups
        results[name]["groups_kept"] = kept and all(map(society.recommend, VILLAGERS))
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="one fault of each kind")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()

    with Compose(COMPOSE_PROFILES="cluster", SMARTSAN_EMPTY="true") as compose:
        note("building and starting the cluster")
        compose.up("--build")
        wait_until(lambda: all(map(is_ready, compose.urls)), "the society to be ready")
        token = compose("exec", "cluster-platform", "cat", "/data/admin-token")
        with (
            Client(compose.urls[0], token, patience=60) as society,
            Stream(compose.urls, token, HOSTS, seed=1) as stream,
        ):
            steps = drill(compose, society, stream, options.quick)
            stream.stop()
            audit = stream.audit(compose("exec", "cluster-platform", "smartsan", "export"))

    wrong = {key: len(audit[key]) for key in ("lost", "counted_twice", "stale_reads")}
    if options.json:
        print(json.dumps({"steps": steps, **audit}))
    else:
        columns = ("step", *next(iter(steps.values())))
        print_table(columns, [(name, *one.values()) for name, one in steps.items()])
        print_table(("acknowledged", *wrong), [(audit["acknowledged"], *wrong.values())])
    return any(wrong.values()) or not all(one["groups_kept"] for one in steps.values())


if __name__ == "__main__":
    sys.exit(main())
