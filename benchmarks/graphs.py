"""Communities, tracking and spreading, each side by side with its peer.

python benchmarks/graphs.py [--case NAME]... [--quick] [--json] [--data DIR]

Times are CPU seconds. Both sides start from the same NetworkX graph and must give the same
communities. NetworkX needs minutes for `million`; `--quick` shrinks every case.
"""

import argparse
import json
import time
from functools import partial
from pathlib import Path

import graphs_influence
import networkx as nx
import numpy as np
from graphs_influence import row, timed

from smartsan.evaluation.communities import Evolving, working_day_profiles
from smartsan.formats.stays import read_stays
from smartsan.formats.traces import read_trace
from smartsan.methods.communities import CommunitySettings, k_clique_communities, mobility_profiles
from smartsan.methods.communities.influence_graph import InfluenceGraph
from smartsan.methods.communities.links import Links
from smartsan.methods.communities.tracking import Tracker
from smartsan.model.times import DAY

TARGETS = {3: 20, 4: 5}
TRACES = {
    "hospital": "hospital_lyon_contacts.dat.gz",
    "office": "workplace_InVS15_tij.dat.gz",
    "school": "HighSchool2013_proximity_net.csv.gz",
}
LAST_DAYS = 10


def in_order(communities):
    return sorted(map(sorted, communities))


def percolation(name, graph):
    rows = {}
    for k, target in TARGETS.items():
        ours, found = timed(partial(k_clique_communities, graph, k), 3)
        peer, expected = timed(lambda k=k: list(nx.community.k_clique_communities(graph, k)))
        assert in_order(found[0]) == in_order(expected[0])
        edges = graph.number_of_edges()
        rows[f"{name}, k = {k}"] = row(ours, peer, "NetworkX", target, edges=edges)
    return rows


def power_law(nodes):
    return percolation(f"{5 * nodes:,} edges", nx.powerlaw_cluster_graph(nodes, 5, 0.5, seed=1))


def contacts(data, quick):
    rows = {}
    for name in list(TRACES)[: 1 if quick else None]:
        trace = read_trace(data / "contacts" / TRACES[name])
        rows |= percolation(name, nx.Graph((a, b) for a, b, _, _ in trace))
    return rows


def daily(name, profiles):
    """The mean of the last days' updates, from the events and from the links that they give."""
    settings, days = CommunitySettings(), list(profiles.periods(DAY))
    evolving = Evolving(profiles[: sum(map(len, days[:-LAST_DAYS]))], settings)
    whole = linking = 0.0
    for day in days[-LAST_DAYS:]:
        start = time.process_time()
        gains = evolving.graph.follow(day)
        linking += time.process_time() - start
        evolving.tracker.update(gains)
        whole += time.process_time() - start
    relink, (links,) = timed(lambda: InfluenceGraph(profiles.users, settings).follow(profiles))
    again = rebuild(links, evolving.tracker)
    return {
        f"a day of {name}": row(whole / LAST_DAYS, relink + again, "rebuild", 10, days=len(days)),
        f"a day of {name}, links given": row((whole - linking) / LAST_DAYS, again, "rebuild"),
    }


def rebuild(links, tracked):
    """It is told the threshold, so it pays for no search."""
    fresh = Tracker(CommunitySettings(threshold=tracked.threshold))
    seconds, _ = timed(lambda: fresh.update(links))
    assert fresh.structure().keys() == tracked.structure().keys()
    for place, found in fresh.structure().items():
        assert in_order(found) == in_order(tracked.communities(place))
    return seconds


def growing_graph(nodes):
    """One graph whose links arrive in random order over a year."""
    edges = np.array(nx.powerlaw_cluster_graph(nodes, 5, 0.5, seed=1).edges)
    days = np.array_split(np.random.default_rng(0).permutation(edges), 365)

    def links(pairs):
        source, target = np.r_[pairs, pairs[:, ::-1]].T
        return Links.of(np.zeros_like(source), source, target, np.ones(len(source)))

    tracker = Tracker(CommunitySettings(threshold=1))
    tracker.update(links(np.concatenate(days[:-LAST_DAYS])))
    gains = [links(day) for day in days[-LAST_DAYS:]]
    ours, _ = timed(lambda: [tracker.update(day) for day in gains])
    again = rebuild(links(edges), tracker)
    return {f"a day of {5 * nodes:,} edges, links given": row(ours / LAST_DAYS, again, "rebuild")}


def tracking(data, quick):
    city = working_day_profiles(50 if quick else 200, 30, seed=0)
    austin = mobility_profiles(read_stays(data / "austin/visits.csv"))
    graph = growing_graph(5_000 if quick else 100_000)
    return daily("Austin", austin) | daily("the working-day city", city) | graph


CASES = {
    "hundred-thousand": lambda data, quick: power_law(2_000 if quick else 20_000),
    "million": lambda data, quick: power_law(10_000 if quick else 200_000),
    "contacts": contacts,
    "tracking": tracking,
    "influence": lambda data, quick: graphs_influence.measure(quick)["results"],
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", action="append", choices=CASES, help="by default, all")
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared/data")
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    results = {}
    for case in arguments.case or CASES:
        results |= (rows := CASES[case](arguments.data, arguments.quick))
        for name, r in () if arguments.json else rows.items():
            target = f", target {r['target']}x" if r["target"] else ""
            times = f"{r['ours_s']:9.4f} s{r['peer_s']:9.3f} s{r['ratio']:8.1f}x"
            print(f"{name:46}{times}  {r['peer']}{target}", flush=True)
    if arguments.json:
        print(json.dumps({"results": results}))


if __name__ == "__main__":
    main()
