"""Communities of a NetworkX graph, and the influence graph as NetworkX graphs."""

from itertools import pairwise

import networkx as nx
import numpy as np

from smartsan.methods.arrays import Floats, Ints, pack, run_starts, unpack
from smartsan.methods.communities.influence_graph import InfluenceGraph
from smartsan.methods.communities.percolation import percolate
from smartsan.methods.communities.profiles import Profiles
from smartsan.methods.communities.threshold import Weights, automatic_threshold
from smartsan.methods.communities.tracking import Tracker
from smartsan.model.communities import CommunitySettings
from smartsan.model.graphs import AnyGraph, Graph, Node, as_graph


def k_clique_communities(
    graph: "AnyGraph[Node]", k: int = 3, threshold: float | None = None, weight: str = "weight"
) -> list[frozenset[Node]]:
    """The communities of the links that weigh at least `threshold`; by default, of all links.

    On an undirected graph they equal those of NetworkX's function of this name. Repeated edges
    add up.

    >>> sorted(map(len, k_clique_communities(nx.karate_club_graph(), 3)))
    [3, 6, 25]
    """
    graph = as_graph(graph, None if threshold is None else weight)
    if threshold is None:
        links = pack(graph.source, graph.target)
    else:
        links, weights = weighted_links(graph)
        links = links[weights >= threshold]
    community, node = unpack(percolate(links, k, graph.directed is not False).membership)
    names = list(map(graph.ids.__getitem__, node.tolist()))
    cuts = [*run_starts(community).tolist(), len(names)]
    return [frozenset(names[start:stop]) for start, stop in pairwise(cuts)]


def graph_threshold(graph: "AnyGraph[Node]", k: int = 3, weight: str = "weight") -> float | None:
    """The lowest automatic threshold, or None when there is none."""
    graph = as_graph(graph, weight)
    links, weights = weighted_links(graph)
    counted = Weights()
    counted.count(weights)

    def sizes_at(threshold: float) -> Ints:
        return percolate(links[weights >= threshold], k, graph.directed is not False).sizes()

    return automatic_threshold(counted, sizes_at, highest=False)


def weighted_links(graph: Graph[Node]) -> tuple[Ints, Floats]:
    """Each link once, without loops."""
    source, target = graph.source, graph.target
    if graph.directed is False:
        source, target = np.minimum(source, target), np.maximum(source, target)
    links, link = np.unique(pack(source, target)[source != target], return_inverse=True)
    return links, np.bincount(link, graph.weight[source != target]).astype(np.float64)


def influence_graphs(
    profiles: Profiles, settings: CommunitySettings | None = None
) -> dict[str, "nx.DiGraph[str]"]:
    """Each place's links, with their `weight`."""
    links = InfluenceGraph(profiles.users, settings or CommunitySettings()).follow(profiles)
    graphs: dict[str, nx.DiGraph[str]] = {}
    for place, pairs, weights in links.by_place():
        source, target = ([profiles.users[user] for user in end] for end in unpack(pairs))
        graph = graphs[profiles.places[place]] = nx.DiGraph()
        graph.add_weighted_edges_from(zip(source, target, weights.tolist(), strict=True))
    return graphs


def place_communities(
    profiles: Profiles, settings: CommunitySettings | None = None
) -> dict[str, list[frozenset[str]]]:
    """The communities of each place that has any."""
    tracker = Tracker(settings or CommunitySettings())
    tracker.update(InfluenceGraph(profiles.users, tracker.settings).follow(profiles))
    return {
        profiles.places[place]: [frozenset(profiles.users[u] for u in members) for members in found]
        for place, found in tracker.structure().items()
    }
