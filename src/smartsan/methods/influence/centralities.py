"""The rankings that the paper compares SocNodeRank with, as scores for a matrix of weights.

Path lengths count edges. On a large graph, closeness and betweenness are estimated from a seeded
sample of nodes (Brandes and Pich, 2007), so that their cost stays linear.
"""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.sparse.csgraph import shortest_path

from smartsan.methods.arrays import Floats, Indices
from smartsan.methods.sparse import Matrix, batches, pattern, rows_of, times

DAMPING = 0.5
"""The paper's setting for PageRank."""
EIGENVECTOR_STEPS = 100
EXACT_UP_TO = 50_000_000
"""Nodes × (nodes + edges)."""
FEWEST_PIVOTS = 64


def pivots(weights: Matrix) -> Indices:
    """The nodes from which shortest paths are followed."""
    size = weights.shape[0]
    count = max(FEWEST_PIVOTS, EXACT_UP_TO // max(1, size + weights.nnz))
    return np.random.default_rng(0).permutation(size)[:count]


def degree(weights: Matrix) -> Floats:
    """The weighted out-degree."""
    return times(weights, np.ones(weights.shape[0]))


def closeness(weights: Matrix) -> Floats:
    """The share of others that a node reaches, over its mean distance to them."""
    size = weights.shape[0]
    reached, total, others = np.zeros(size), np.zeros(size), np.zeros(size)
    for sources, hops in _hops(weights.T.tocsr()):
        reached += (hops > 0).sum(axis=0)
        total += np.maximum(hops, 0).sum(axis=0)
        others += len(sources)
        others[sources] -= 1
    return reached**2 / np.maximum(total * others, 1)


def betweenness(weights: Matrix) -> Floats:
    """The shortest paths through each node, by Brandes's sums, for many sources at once."""
    size, tails, heads = weights.shape[0], rows_of(weights), weights.indices
    total = np.zeros(size)
    for sources, hops in _hops(weights):
        level = hops[:, heads]
        source, edge = np.nonzero((level > 0) & (level == hops[:, tails] + 1))
        order = np.argsort(level := level[source, edge], kind="stable")
        cuts = np.flatnonzero(np.diff(level[order])) + 1
        before = np.split((source * size + tails[edge])[order], cuts)
        after = np.split((source * size + heads[edge])[order], cuts)
        starts = np.arange(len(sources)) * size + sources
        paths, dependency = np.zeros(hops.size), np.zeros(hops.size)
        paths[starts] = 1
        for tail, head in zip(before, after, strict=True):
            np.add.at(paths, head, paths[tail])
        for tail, head in zip(before[::-1], after[::-1], strict=True):
            np.add.at(dependency, tail, paths[tail] / paths[head] * (1 + dependency[head]))
        dependency[starts] = 0
        total += dependency.reshape(hops.shape).sum(axis=0)
    return total * size / len(pivots(weights))


def pagerank(weights: Matrix) -> Floats:
    out, into = degree(weights), weights.T.tocsr()
    share = np.divide(DAMPING, out, out=np.zeros(len(out)), where=out > 0)
    score = np.ones(len(out))
    for _ in range(40):  # Each step halves the error.
        score = 1 + times(into, score * share)
    return np.asarray(score / score.sum())


def eigenvector(weights: Matrix) -> Floats:
    """By power iteration over unweighted incoming edges, with the paper's 100 steps."""
    into, score = pattern(weights).T.tocsr(), np.ones(weights.shape[0])
    for _ in range(EIGENVECTOR_STEPS):
        score += times(into, score)
        score /= np.linalg.norm(score)
    return score


CENTRALITIES: dict[str, Callable[[Matrix], Floats]] = {
    "degree": degree,
    "closeness": closeness,
    "betweenness": betweenness,
    "pagerank": pagerank,
    "eigenvector": eigenvector,
}


def _hops(weights: Matrix) -> Iterator[tuple[Indices, Indices]]:
    """Some pivots, and the edges from each to every node; -1 where no path leads."""
    links, sources = pattern(weights), pivots(weights)
    narrow = np.int16 if weights.shape[0] < 2**15 else np.int32
    for part in batches(np.full(len(sources), float(weights.shape[0] + weights.nnz))):
        hops = shortest_path(links, "D", indices=sources[part])
        yield sources[part], np.where(np.isinf(hops), -1, hops).astype(narrow)
