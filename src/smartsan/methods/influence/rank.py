"""SocNodeRank (equations 7 and 8): a person's influence on friends and on friends of friends."""

from typing import TYPE_CHECKING

import numpy as np

from smartsan.methods.arrays import Floats, Indices
from smartsan.methods.sparse import Matrix, only, pattern, product_in_batches, rows_of, times
from smartsan.model.errors import InputError
from smartsan.model.graphs import Graph, Node, as_graph

if TYPE_CHECKING:
    from smartsan.model.graphs import AnyGraph

MAX_WEIGHT = 1e100
"""Sums of products of two weights must stay finite."""


def soc_node_rank(
    graph: "AnyGraph[Node]",
    *,
    count_shared: bool = False,
    top: int | None = None,
    weight: str | None = "weight",
) -> dict[Node, float]:
    """The nodes and their scores, best first.

    rank(w) = Σ I(w,x) + Σ I(w,x)·I(x,z), over w's friends x and their friends z who are not
    w's own. With `count_shared` those count too. In an undirected graph every I is 1.

    >>> import networkx as nx
    >>> soc_node_rank(nx.karate_club_graph(), top=2)
    {2: 54.0, 8: 54.0}
    """
    edges = as_graph(graph, weight if isinstance(graph, Graph) or graph.is_directed() else None)
    scores = graph_scores(edges, count_shared)
    order = best_first(scores)[:top]
    nodes = map(edges.ids.__getitem__, order.tolist())
    return dict(zip(nodes, scores[order].tolist(), strict=True))


def checked_weights(graph: Graph[Node]) -> Matrix:
    wrong = np.flatnonzero(~((graph.weight >= 0) & (graph.weight <= MAX_WEIGHT)))
    if len(wrong):
        source, target = graph.ids[graph.source[wrong[0]]], graph.ids[graph.target[wrong[0]]]
        raise InputError(
            f"the edge from {source!r} to {target!r} needs a weight from 0 to {MAX_WEIGHT:g}"
        )
    return graph.matrix()


def graph_scores(graph: Graph[Node], count_shared: bool = False) -> Floats:
    weights = checked_weights(graph)
    influence = pattern(weights) if graph.directed is False else weights
    direct = times(influence, np.ones(influence.shape[0]))
    second_hand = times(influence, direct)
    if not count_shared:
        second_hand = np.maximum(second_hand - _through_triangles(influence), 0)
    return direct + second_hand


def best_first(scores: Floats) -> Indices:
    """Equal scores keep the nodes' order, whatever rounding their sums met on the way."""
    return np.argsort(-np.round(scores / (scores.max(initial=0) or 1), 12), kind="stable")


def _through_triangles(influence: Matrix) -> Floats:
    """For each w, Σ I(w,x)·I(x,z) over the z that are also w's friends.

    The plain product passes through hubs, at the square of their degree. Here each edge goes
    up or down in degree, and no product turns at a path's highest node, so the cost is m^1.5.
    """
    size = influence.shape[0]
    degree = np.diff(influence.indptr) + np.bincount(influence.indices, minlength=size)
    height = degree * size + np.arange(size)
    rises = height[rows_of(influence)] <= height[influence.indices]
    up, down, friends = only(influence, rises), only(influence, ~rises), pattern(influence)
    total = np.zeros(size)
    for left, right, closing in (
        (up, up, friends),
        (down, influence, friends),
        (friends, down.T.tocsr(), up),
    ):
        for rows, paths in product_in_batches(left, right):
            total[rows] += paths.multiply(closing[rows]).sum(axis=1)
    return total
