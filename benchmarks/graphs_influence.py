"""Ranking, spreading and reading graphs, side by side with NetworkX and NDlib.

python benchmarks/graphs_influence.py [--quick] [--json]

Times are CPU seconds. NDlib's set-up and our `Network` are timed apart from the runs, and
`cascade with set-up` gives one run from a bare NetworkX graph on both sides.
"""

import argparse
import gc
import json
import tempfile
import time
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np

from smartsan.formats.graphs import read_graph
from smartsan.methods.influence import Network, independent_cascade, linear_threshold, soc_node_rank

CHANCE, THRESHOLD = 0.1, 0.25


def timed(job, repeats=1):
    """The median time of `job`, and its results."""
    times, results = [], []
    for _ in range(repeats):
        gc.collect()
        start = time.process_time()
        results.append(job())
        times.append(time.process_time() - start)
    return float(np.median(times)), results


def row(ours, peer, name, target=None, **more):
    return {
        "ours_s": ours,
        "peer_s": peer,
        "peer": name,
        "ratio": peer / ours,
        "target": target,
    } | more


def ndlib_model(kind, graph, seeds):
    import ndlib.models.epidemics as epidemics
    from ndlib.models.ModelConfig import Configuration

    settings = Configuration()
    settings.add_model_initial_configuration("Infected", seeds)
    if kind == "cascade":
        model = epidemics.IndependentCascadesModel(graph, seed=0)
        for edge in graph.edges:
            settings.add_edge_configuration("threshold", edge, CHANCE)
    else:
        model = epidemics.ThresholdModel(graph, seed=0)
        for node in graph:
            settings.add_node_configuration("threshold", node, THRESHOLD)
    model.set_initial_status(settings)
    return model


def ndlib_run(model, start):
    model.status, model.actual_iteration = dict(start), 0
    size, before = len(start), None
    while (waiting := model.iteration(node_status=False)["node_count"][0]) != before:
        before = waiting
    return size - waiting


def spreading(graph, repeats):
    import ndlib.models.epidemics  # noqa: F401  Its import is no part of its set-up.

    seeds = list(soc_node_rank(graph, top=10))
    network = Network(graph)
    random = np.random.default_rng(0)
    jobs = {
        "cascade": lambda: len(independent_cascade(network, seeds, CHANCE, random)),
        "threshold": lambda: len(linear_threshold(network, seeds, THRESHOLD)),
    }
    rows = {}
    for kind, job in jobs.items():
        set_up, (model,) = timed(partial(ndlib_model, kind, graph, seeds))
        runs = repeats if kind == "cascade" else 1
        peer, theirs = timed(partial(ndlib_run, model, dict(model.status)), runs)
        ours, reached = timed(job, repeats)
        reach = {"reached": float(np.mean(reached)), "peer_reached": float(np.mean(theirs))}
        rows[kind] = row(ours, peer, "NDlib", 20 if kind == "cascade" else None, **reach)
        if kind == "cascade":
            bare, _ = timed(lambda: independent_cascade(graph, seeds, CHANCE), repeats)
            rows["cascade with set-up"] = row(bare, peer + set_up, "NDlib")
    return rows


def ranking(graph, repeats):
    directed = nx.DiGraph()
    weights = np.random.default_rng(0).random(graph.number_of_edges()).tolist()
    directed.add_weighted_edges_from(
        (*edge, w) for edge, w in zip(graph.edges, weights, strict=True)
    )
    return {
        f"SocNodeRank, {name}": row(
            timed(partial(soc_node_rank, which), repeats)[0],
            timed(partial(nx.pagerank, which), repeats)[0],
            "networkx.pagerank",
            1,
        )
        for name, which in (("undirected", graph), ("directed", directed))
    }


def reading(graph):
    rows = {}
    formats = {
        "gml": (nx.write_gml, nx.read_gml),
        "graphml": (nx.write_graphml, nx.read_graphml),
        "edges": (nx.write_weighted_edgelist, nx.read_weighted_edgelist),
    }
    nx.set_edge_attributes(graph, 0.5, "weight")
    with tempfile.TemporaryDirectory() as folder:
        for suffix, (write, read) in formats.items():
            path = Path(folder, f"graph.{suffix}")
            write(graph, path)
            ours, peer = (timed(partial(reader, path))[0] for reader in (read_graph, read))
            name, edges = f"networkx.{read.__name__}", graph.number_of_edges()
            rows[f"read {suffix}"] = row(ours, peer, name, edges=edges)
    return rows


def measure(quick: bool) -> dict:
    nodes, repeats = (10_000, 1) if quick else (100_000, 3)
    graph = nx.powerlaw_cluster_graph(nodes, 5, 0.5, seed=1)
    small = nx.powerlaw_cluster_graph(nodes // 5, 5, 0.5, seed=1)
    soc_node_rank(small), nx.pagerank(small)  # Both load their modules before the clock starts.
    rows = ranking(graph, repeats) | spreading(graph, repeats) | reading(small)
    return {"nodes": nodes, "edges": graph.number_of_edges(), "results": rows}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    measured = measure(arguments.quick)
    if arguments.json:
        print(json.dumps(measured))
    else:
        print(f"{measured['nodes']:,} nodes, {measured['edges']:,} edges")
        for name, r in measured["results"].items():
            print(
                f"{name:26}{r['ours_s']:8.3f} s{r['peer_s']:8.3f} s{r['ratio']:8.1f}x  {r['peer']}"
            )
