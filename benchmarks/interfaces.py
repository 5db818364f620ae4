"""Times commands, routes, agent requests and Python functions, on a small and a large input.

The inputs are generated here, and nothing was tuned to them. The output is Markdown tables.
"""

import argparse
import asyncio
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import networkx as nx
from city import Society, Town, live
from load import Load

from smartsan.formats.csv_writer import write_csv
from smartsan.formats.objects import read_objects
from smartsan.formats.stays import read_stays
from smartsan.methods import communities, influence
from smartsan.model.times import iso

USER, PLACE = "/v1/users/person-1", "/v1/objects/probe"
AT = {"lat": 39.47, "lon": -0.376}
VISIT = [{"user": "person-1", "service": "probe", "rating": 0.8}]
ROUTES = [
    ("PUT", PLACE, AT | {"category": "cafe"}),
    ("PATCH", PLACE, {"state": "busy"}),
    ("PUT", USER, {"name": "Probe"}),
    ("PUT", f"{USER}/position", AT),
    ("PUT", f"{USER}/trust/person-2", {"value": 0.8}),
    ("PUT", f"{USER}/heading", {"place": "probe"}),
    ("POST", f"{USER}/token", None),
    ("POST", "/v1/objects", [AT | {"id": "probe"}]),
    ("POST", "/v1/feeds", [AT | {"id": "probe"}]),
    ("POST", "/v1/feedback", VISIT),
    ("POST", "/v1/contacts", [{"user": "person-1", "other": "person-2"}]),
    ("POST", f"{PLACE}/events", {"text": "Jazz"}),
    *(("GET", path, None) for path in ("/health/ready", "/metrics", PLACE, USER)),
    *(("GET", f"/v1/{name}", None) for name in ("status", "objects", "users", "groups", "map")),
    *(("GET", f"/v1/{name}.geojson", None) for name in ("objects", "groups")),
    ("GET", "/v1/objects?lat=39.47&lon=-0.376&radius_m=500", None),
    *(("GET", f"{USER}/{part}", None) for part in ("standing", "feedback", "suggested-people")),
    ("GET", f"{USER}/recommendations", None),
    ("GET", f"{USER}/recommendations?n=1000", None),
    *(
        ("GET", f"{USER}/recommendations?method={method}", None)
        for method in ("smartsan", "item-knn", "pagerank", "trust-gossip")
    ),
    ("GET", "/v1/services/probe/suggested-tags", None),
    ("GET", "/v1/communities", None),
    ("POST", "/v1/announcements", {"service": "probe", "text": "Jazz", "tags": ["cake"]}),
    ("DELETE", "/v1/users/person-{n}", None),
]
ACTIONS = [
    ("ams", "register", {"user": {"id": "person-1"}}),
    ("ams", "search", {"owner": "user:person-1"}),
    ("df", "search", AT | {"radius_m": 500, "limit": 10}),
    ("df", "modify", {"id": "probe", "state": "open"}),
    ("df", "move", AT | {"user": "person-1"}),
    ("df", "feedback", VISIT),
    ("recommender/person-1", "recommend", {"user": "person-1"}),
    ("social/person-1", "standing", {}),
]
TIMES = defaultdict(lambda: defaultdict(list))


def clock(table, label, work, repeats=1):
    taken = []
    for number in range(repeats):
        started = time.perf_counter()
        work(number)
        taken.append(time.perf_counter() - started)
    TIMES[table][label].append(round(1000 * statistics.median(taken), 1))


def write_inputs(town, folder):
    """Per person: five visits or ratings, half a contact, and ten nodes with fifty edges."""
    dice, people = random.Random(0), [person.id for person in town.people]
    visits = [town.visit(dice.choice(town.people[: town.size // 2])) for _ in range(5 * town.size)]
    rows = [(v["user"], v["service"], iso(1.8e9 + 60 * n)) for n, v in enumerate(visits)]
    ratings = [(*row[:2], dice.randint(1, 5)) for row in rows]
    devices = people[: town.size // 20]
    files = {
        "places": ("id lat lon category", [(p.id, p.lat, p.lon, p.category) for p in town.places]),
        "visits": ("user place time", rows),
        "train": ("user item rating", ratings[::2]),
        "test": ("user item rating", ratings[1::2]),
        "trace": ("time a b", [(20 * n, *dice.sample(devices, 2)) for n in range(town.size // 2)]),
        "graph": ("source target", nx.powerlaw_cluster_graph(10 * town.size, 5, 0.5, 0).edges),
    }
    for name, (header, lines) in files.items():
        write_csv(folder / f"{name}.csv", header.split(), lines)
    (folder / "city.toml").write_text(f"[city]\npeople = {town.size // 20}\n")
    return visits


def time_commands(folder, *commands):
    for command in commands:
        words = [sys.executable, "-m", "smartsan", *command.split()]
        clock(
            "Command",
            command,
            lambda _, words=words: subprocess.run(
                words, cwd=folder, capture_output=True, check=True
            ),
        )


def time_functions(town, folder):
    graph = nx.powerlaw_cluster_graph(10 * town.size, 5, 0.5, 0)
    profiles = communities.mobility_profiles(read_stays(folder / "visits.csv"))
    for label, work in {
        "read_objects": lambda _: read_objects([folder / "places.csv"]),
        "k_clique_communities": lambda _: communities.k_clique_communities(graph, 3),
        "place_communities": lambda _: communities.place_communities(profiles),
        "soc_node_rank": lambda _: influence.soc_node_rank(graph),
        "diffuse": lambda _: influence.diffuse(graph, [0, 1]),
        "independent_cascade": lambda _: influence.independent_cascade(graph, [0, 1], seed=1),
    }.items():
        clock("Function", label, work)


async def time_actions(society):
    async with live.outsider(society.xmpp_port) as agent:
        for receiver, action, body in ACTIONS:
            taken = []
            for _ in range(9):
                started = time.perf_counter()
                answer = await agent.ask("df", action, body, society.token, receiver=receiver)
                taken.append(time.perf_counter() - started)
                assert answer[0] == "inform", answer
            label = f"{receiver.partition('/')[0]} {action}"
            TIMES["Agent request"][label].append(round(1000 * statistics.median(taken), 1))


def measure(size, folder):
    town = Town(size)
    visits = write_inputs(town, folder)
    time_functions(town, folder)
    time_commands(
        folder,
        "--help",
        "methods",
        "simulate city.toml --for 2h",
        "evaluate places . --method nearest",
        "evaluate ratings --train train.csv --test test.csv --method default",
        "evaluate contacts --trace trace.csv --ratings train.csv --method trust-gossip --workers 1",
        "communities --visits visits.csv",
        "communities --graph graph.csv",
        "influence rank graph.csv",
        "influence spread graph.csv --top 5",
    )
    with Society(folder / ".smartsan", "--empty") as society:
        time_commands(folder, "inject places.csv")
        asyncio.run(Load(society.port, society.token).flat_out(town.registrations()))
        society.client.feedback(visits)
        society.client.recommend("person-1")
        time_commands(folder, "status", "recommend person-1", "export all.jsonl")
        asyncio.run(time_routes(society))
    time_commands(folder, "import all.jsonl --data copy")


async def time_routes(society):
    http = society.http()
    for method, path, body in ROUTES:
        if path == "/v1/announcements":  # what follows keeps the hosts busy afterwards
            await time_actions(society)

        def work(number, method=method, path=path, body=body):
            http.request(method, path.format(n=number + 10), json=body).raise_for_status()

        label = f"{method} {path.replace('person-1', '{id}').replace('probe', '{id}')}"
        clock("Route", label.replace("person-2", "{other}").replace("person-{n}", "{id}"), work, 5)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    sizes = (100, 1000) if options.quick else (1000, 10_000)
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            measure(size, Path(folder))
    if options.json:
        print(json.dumps({"sizes": sizes, "ms": TIMES}))
        return
    for table, rows in TIMES.items():
        print(f"\n| {table} | {sizes[0]:,} | {sizes[1]:,} |\n| --- | --: | --: |")
        for label, times in rows.items():
            print(f"| `{label}` |", *(f"{ms:,.{int(ms < 10)}f} |" for ms in times))


if __name__ == "__main__":
    main()
