"""Ranking and spreading, against the equations written out plainly and against NetworkX."""

import doctest

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smartsan.evaluation import influence as experiments
from smartsan.methods import sparse
from smartsan.methods.influence import (
    Network,
    centralities,
    diffuse,
    diffusion,
    flood,
    independent_cascade,
    linear_threshold,
    rank,
    soc_node_rank,
)
from smartsan.model.errors import InputError
from smartsan.model.graphs import as_graph

nodes = st.integers(0, 7)
eighths = st.integers(0, 8).map(lambda n: n / 8)


def digraph(weights):
    graph = nx.DiGraph()
    graph.add_nodes_from(range(8))
    graph.add_weighted_edges_from((u, v, weight) for (u, v), weight in weights.items())
    return graph


graphs = st.dictionaries(st.tuples(nodes, nodes), eighths, min_size=4, max_size=40).map(digraph)
seed_lists = st.lists(nodes, min_size=1, max_size=3)


@pytest.mark.parametrize("module", [rank, diffusion, experiments])
def test_examples_in_docstrings(module):
    result = doctest.testmod(module)
    assert result.attempted and not result.failed


@given(graphs, st.booleans(), st.booleans())
def test_rank_follows_equations_7_and_8(graph, directed, count_shared):
    graph = graph if directed else graph.to_undirected()

    def influence(u, v):
        return graph[u][v]["weight"] if directed else 1

    expected = {
        w: sum(
            influence(w, x)
            * (1 + sum(influence(x, z) for z in graph[x] if count_shared or z not in graph[w]))
            for x in graph[w]
        )
        for w in graph
    }
    scores = soc_node_rank(graph, count_shared=count_shared)
    assert scores == pytest.approx(expected)
    assert list(scores) == sorted(graph, key=lambda node: -expected[node])


def test_small_batches_give_the_same_scores(monkeypatch):
    graph = as_graph(nx.gnm_random_graph(60, 500, seed=1, directed=True))
    whole = soc_node_rank(graph), centralities.betweenness(graph.matrix())
    monkeypatch.setattr(sparse, "_ENTRIES_AT_ONCE", 100)
    assert soc_node_rank(graph) == whole[0]
    assert centralities.betweenness(graph.matrix()) == pytest.approx(whole[1])


def test_a_hub_does_not_cost_the_square_of_its_degree():
    leaves = 100_000
    assert soc_node_rank(nx.star_graph(leaves), top=2) == {0: 2 * leaves, 1: 1 + leaves}


@given(graphs, seed_lists, eighths, eighths)
def test_diffusion_follows_equations_9_and_10(graph, seeds, rat1, rat2):
    influence = nx.to_numpy_array(graph)
    front, step = dict.fromkeys(seeds, 1.0), 1
    expected = {}
    while front:
        expected |= {node: (step, probability) for node, probability in front.items()}
        step += 1
        offers = {}
        for u, probability in front.items():
            for v in set(graph) - set(expected):
                if 0 < influence[u, v] >= influence[v, u]:
                    offers.setdefault(v, []).append(probability * influence[u, v])
        total, threshold = (max, rat1) if step == 2 else (sum, rat2)
        front = {v: min(1, total(got)) for v, got in offers.items() if total(got) >= threshold}
    spread = diffuse(graph, seeds, rat1, rat2)
    assert {node: (step, probability) for node, step, probability in spread} == expected
    assert len(spread) == len(expected)


def test_a_threshold_met_in_decimals_is_met():
    graph = digraph({(0, 1): 0.7, (1, 2): 0.8})
    assert len(diffuse(graph, [0], rat2=0.56)) == 3
    assert len(diffuse(graph, [0], rat2=0.56, steps=2)) == 2


def test_heavy_weights_are_scaled_and_repeats_stop_at_one():
    graph = nx.MultiDiGraph([(0, 1, {"weight": 4}), (0, 1, {"weight": 4}), (0, 2, {"weight": 2})])
    assert [reached.probability for reached in diffuse(graph, [0])] == [1, 1, 0.5]


@given(graphs, seed_lists)
def test_flooding_and_a_sure_cascade_are_breadth_first(graph, seeds):
    layers = enumerate(nx.bfs_layers(graph, list(set(seeds))), 1)
    expected = {node: step for step, layer in layers for node in layer}
    for spread in (flood(graph, seeds), independent_cascade(graph, seeds, probability=1)):
        assert {reached.id: reached.step for reached in spread} == expected
        assert spread.messages == sum(expected[v] > expected[u] for u, v in graph.edges(expected))


@pytest.mark.parametrize(
    ("model", "mean"), [(independent_cascade, 1 - 0.7 * 0.6), (linear_threshold, 0.3 + 0.4)]
)
def test_random_models_have_the_right_odds_and_follow_their_seed(model, mean):
    size = 5000
    graph = nx.DiGraph()
    graph.add_weighted_edges_from(
        (u, v, w) for v in range(size) for u, w in (("a", 0.3), ("b", 0.4))
    )
    network = Network(graph)
    spread = list(model(network, "ab", seed=1))
    assert (len(spread) - 2) / size == pytest.approx(mean, abs=0.025)
    assert list(model(network, "ab", seed=1)) == spread != list(model(network, "ab", seed=2))


def test_linear_threshold_remembers_earlier_steps():
    graph = digraph({(0, 1): 0.5, (0, 2): 0.25, (1, 2): 0.25})
    assert [reached.step for reached in linear_threshold(graph, [0], threshold=0.5)] == [1, 2, 3]


@given(graphs)
def test_centralities_equal_networkx(graph):
    weights = as_graph(graph).matrix()
    for ours, theirs in (
        (centralities.degree, dict(graph.out_degree(weight="weight"))),
        (centralities.closeness, nx.closeness_centrality(graph.reverse())),
        (centralities.betweenness, nx.betweenness_centrality(graph, normalized=False)),
        (centralities.pagerank, nx.pagerank(graph, 0.5, tol=1e-12)),
    ):
        assert ours(weights) == pytest.approx([theirs[node] for node in graph], abs=1e-9)


def test_eigenvector_equals_networkx_and_samples_find_the_centre(monkeypatch):
    graph = nx.powerlaw_cluster_graph(300, 3, 0.5, seed=1)
    weights, theirs = as_graph(graph).matrix(), nx.eigenvector_centrality(graph, tol=1e-12)
    assert centralities.eigenvector(weights) == pytest.approx(list(theirs.values()), abs=1e-6)
    exact = centralities.closeness(weights), centralities.betweenness(weights)
    monkeypatch.setattr(centralities, "EXACT_UP_TO", 0)
    assert centralities.closeness(weights) == pytest.approx(exact[0], rel=0.15)
    assert np.corrcoef(centralities.betweenness(weights), exact[1])[0, 1] > 0.95


@given(st.permutations(range(9)), st.permutations(range(9)))
def test_ranking_similarity_follows_equation_11(first, second):
    expected = [len(set(first[:r]) & set(second[:r])) / r for r in range(1, 10)]
    assert experiments.ranking_similarity(np.array(first), np.array(second)).tolist() == expected


def test_an_empty_graph_ranks_and_reaches_nobody():
    assert soc_node_rank(nx.DiGraph()) == {}
    assert list(diffuse(nx.DiGraph(), [])) == []


def test_bad_arguments_are_named():
    with pytest.raises(InputError, match="the seed 9 is not in the graph"):
        diffuse(digraph({}), [9])
    with pytest.raises(InputError, match="from 0 to 1 needs a weight"):
        soc_node_rank(digraph({(0, 1): -1}))
    with pytest.raises(InputError, match="rat1"):
        diffuse(digraph({}), [0], rat1=40)


def test_a_loop_changes_no_spreading():
    graph = nx.DiGraph([("a", "b", {"weight": 1}), ("b", "b", {"weight": 5})])
    assert list(diffuse(graph, ["a"])) == [("a", 1, 1), ("b", 2, 1)]
    assert len(linear_threshold(graph, ["a"], threshold=1)) == 2
