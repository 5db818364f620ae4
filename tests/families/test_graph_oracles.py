"""Walks and link scores against NetworkX."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smartsan.methods.people import links
from smartsan.methods.tags.methods import Folksonomy, cooccurrence, folkrank
from smartsan.methods.walks import Walk

graphs = st.builds(nx.gnp_random_graph, st.integers(2, 20), st.floats(0, 0.6), st.integers(0, 99))


def pagerank(graph, damping, restart):
    return nx.pagerank(graph, damping, restart, max_iter=1000, tol=1e-11)


@given(graphs, st.floats(0.05, 0.95))
def test_personalised_pagerank(graph, damping):
    for n, (a, b) in enumerate(graph.edges):
        graph.edges[a, b]["weight"] = 1 + n % 3
    restart = np.zeros((1, len(graph)))
    restart[0, :2] = 1, 3
    ours = Walk(nx.to_scipy_sparse_array(graph, dtype=float), damping, 1e-8).pagerank(restart)
    expected = pagerank(graph, damping, {0: 1, 1: 3})
    np.testing.assert_allclose(ours[0], [expected[node] for node in graph], atol=1e-6)


TAGGINGS = [(0, 0, 0), (0, 0, 1), (1, 0, 0), (1, 1, 0), (2, 2, 0), (2, 2, 2), (2, 3, 2), (2, 3, 3)]


def test_folkrank_is_a_personalised_walk_less_a_uniform_one():
    graph = nx.MultiGraph()
    for user, item, tag in TAGGINGS:
        nx.add_cycle(graph, [f"u{user}", f"i{item}", f"t{tag}"])
    personal, uniform = pagerank(graph, 0.7, {"i1": 1}), pagerank(graph, 0.7, None)
    tagged = Folksonomy.of(*zip(*TAGGINGS, TAGGINGS[0], strict=True), (3, 4, 4))
    expected = [personal[f"t{tag}"] - uniform[f"t{tag}"] for tag in range(4)]
    np.testing.assert_allclose(folkrank(tagged, np.array([1]))[0], expected, atol=1e-3)


def test_cooccurrence_is_the_share_of_a_tags_items_that_have_the_other():
    tagged = Folksonomy.of(*zip(*TAGGINGS, strict=True), (3, 4, 4))
    np.testing.assert_allclose(cooccurrence(tagged, np.array([1]))[0], [1, 1 / 3, 1 / 3, 0])


def counted_neighbours(graph, pairs):
    return [(a, b, len(nx.common_neighbors(graph, a, b))) for a, b in pairs]


@pytest.mark.parametrize(
    ("ours", "oracle"),
    [
        (links.common_neighbours, counted_neighbours),
        (links.jaccard, nx.jaccard_coefficient),
        (links.adamic_adar, nx.adamic_adar_index),
    ],
)
@given(graph=graphs)
def test_link_scores(ours, oracle, graph):
    scores = ours(links.Network(nx.to_scipy_sparse_array(graph)), np.arange(len(graph)))
    for a, b, expected in oracle(graph, list(nx.complete_graph(graph).edges)):
        assert scores[a, b] == scores[b, a] == pytest.approx(expected)


def test_katz_tends_to_its_closed_form():
    graph = nx.karate_club_graph()
    network = links.Network(nx.to_scipy_sparse_array(graph))
    closed = np.linalg.inv(np.eye(34) - 0.05 * nx.to_numpy_array(graph, weight=None)) - np.eye(34)
    np.testing.assert_allclose(links.katz(network, np.arange(34), 0.05, 30), closed, atol=1e-10)
