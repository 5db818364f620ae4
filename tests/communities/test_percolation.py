import doctest
from itertools import combinations, permutations

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smartsan.formats.graphs import read_graph
from smartsan.methods.communities import (
    cliques,
    crowds,
    graph_threshold,
    graphs,
    k_clique_communities,
)
from smartsan.model.errors import InputError


def in_order(communities):
    return sorted(map(sorted, communities))


def by_definition(graph, k):
    def is_clique(nodes):
        links = {pair for pair in permutations(nodes, 2) if graph.has_edge(*pair)}
        one_way = nx.DiGraph(link for link in links if link[::-1] not in links)
        pairs = {frozenset(link) for link in links}
        return len(pairs) == k * (k - 1) // 2 and nx.is_directed_acyclic_graph(one_way)

    faces = nx.Graph()
    for clique in filter(is_clique, combinations(graph, k)):
        nx.add_path(faces, combinations(clique, k - 1))
    return in_order(set().union(*chain) for chain in nx.connected_components(faces))


seeds, ks, densities = st.integers(0, 10_000), st.integers(2, 6), st.floats(0.15, 0.8)


@given(seeds, ks, densities)
def test_undirected_communities_equal_networkx(seed, k, density):
    graph = nx.gnp_random_graph(16, density, seed)
    expected = in_order(nx.community.k_clique_communities(graph, k))
    assert in_order(k_clique_communities(graph, k)) == expected
    assert in_order(k_clique_communities(graph.to_directed(), k)) == expected


@pytest.mark.parametrize("name", ["karate", "lesmis", "netscience"])
@pytest.mark.parametrize("k", [2, 3, 4, 5, 9])
def test_real_graphs_equal_networkx(shared, name, k):
    graph = read_graph(shared / f"data/graphs/{name}.gml")
    expected = nx.community.k_clique_communities(graph.to_networkx(), k)
    assert in_order(k_clique_communities(graph, k)) == in_order(expected)


@given(seeds, ks, densities)
def test_directed_communities_follow_the_definition(seed, k, density):
    graph = nx.gnp_random_graph(9, density, seed, directed=True)
    assert in_order(k_clique_communities(graph, k)) == by_definition(graph, k)


def test_only_a_cycle_of_one_way_links_spoils_a_clique():
    assert k_clique_communities(nx.DiGraph(["ab", "bc", "ca"])) == []
    assert k_clique_communities(nx.DiGraph(["ab", "bc", "ac"])) == [set("abc")]
    assert k_clique_communities(nx.DiGraph(["ab", "bc", "ca", "ac"])) == [set("abc")]


def test_a_cycle_through_all_four_nodes_spoils_a_clique_whose_faces_are_sound():
    graph = nx.DiGraph(["ab", "bc", "cd", "da", "ac", "ca", "bd", "db"])
    assert k_clique_communities(graph, 3) == [set("abcd")]
    assert k_clique_communities(graph, 4) == []


def test_repeats_add_up_and_loops_do_not_count():
    graph = nx.MultiGraph(["ab", "ba", "bc", "bc", "ca", "ca", "cd", "da", "dd", "dd"])
    assert k_clique_communities(graph) == [set("abcd")]
    assert k_clique_communities(graph, threshold=2) == [set("abc")]
    assert k_clique_communities(nx.Graph(["aa", "bb", "cc"])) == []
    assert k_clique_communities(nx.Graph()) == []


@given(seeds, st.integers(3, 5), st.integers(0, 12))
def test_taking_crowds_as_blocks_changes_nothing(seed, k, one_way):
    graph = nx.gnp_random_graph(40, 0.25, seed, directed=True)
    graph.add_edges_from([*permutations(range(12), 2), *permutations(range(9, 20), 2)])
    graph.remove_edges_from(nx.gnm_random_graph(7, one_way * 2, seed, directed=True).edges)
    listed = in_order(k_clique_communities(graph, k))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(crowds, "_FEW_CLIQUES", 0)
        patch.setattr(crowds, "_FEW_CLIQUES_PER_NODE", {3: 70, 4: 250, 5: 600}[k])
        assert in_order(k_clique_communities(graph, k)) == listed


@pytest.mark.parametrize("k", [3, 4, 10, 100, 200])
def test_a_crowd_of_200_in_a_town(k):
    town = nx.powerlaw_cluster_graph(600, 3, 0.5, seed=1)
    town.add_edges_from(combinations(range(400, 600), 2))
    expected = nx.community.k_clique_communities(town, k)
    assert in_order(k_clique_communities(town, k)) == in_order(expected)


def test_a_crowd_with_one_way_links_and_a_cycle():
    crowd = nx.DiGraph(combinations(range(200), 2))
    crowd.remove_edge(0, 2)
    crowd.add_edge(2, 0)
    assert k_clique_communities(crowd, 6) == [set(range(200))]
    assert in_order(k_clique_communities(crowd, 200)) == []


def test_a_graph_that_is_too_dense_is_refused(monkeypatch):
    monkeypatch.setattr(cliques, "MAX_CLIQUES", 1_000_000)
    with pytest.raises(InputError, match=r"too dense.*raise the threshold or lower k"):
        k_clique_communities(nx.gnp_random_graph(200, 0.8, seed=1), 6)


def test_the_automatic_threshold_drops_the_bridge_that_makes_a_giant():
    graph = nx.Graph()
    graph.add_edges_from([*combinations("abcd", 2), *combinations("wxyz", 2)], weight=5)
    graph.add_edges_from(["aw", "bw", "bx"], weight=1)
    assert graph_threshold(graph) == 5
    assert in_order(k_clique_communities(graph, 3, 5)) == [list("abcd"), list("wxyz")]


@given(seeds)
def test_an_automatic_threshold_is_found_whenever_one_exists(seed):
    graph = nx.gnp_random_graph(18, 0.3, seed)
    weights = {(a, b): 1 + (a * 7 + b * seed) % 6 for a, b in graph.edges}
    nx.set_edge_attributes(graph, weights, "weight")

    def suits(threshold):
        strong = [edge for edge, weight in weights.items() if weight >= threshold]
        sizes = sorted(map(len, nx.community.k_clique_communities(nx.Graph(strong), 3)))
        return 2 * len(strong) >= len(weights) and len(sizes) > 1 and sizes[-1] <= 2 * sizes[-2]

    assert graph_threshold(graph) == min(filter(suits, set(weights.values())), default=None)


def test_the_docstring_example():
    assert doctest.testmod(graphs) == (0, 1)
