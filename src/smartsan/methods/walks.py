"""Walks with restart: personalised PageRank (Haveliwala) and FolkRank (Hotho et al.)."""

import math
from functools import cached_property

import numpy as np
from scipy.sparse import block_array, csc_array, csr_array

from smartsan.methods.arrays import Floats


class Walk:
    """A walker who follows a link with probability `damping`, and otherwise starts again.

    The graph is undirected, and its weights are not negative.

    >>> path = csr_array([[0.0, 1, 0], [1, 0, 1], [0, 1, 0]])
    >>> Walk(path, damping=0.5).pagerank(np.array([[1.0, 0, 0]])).round(3).tolist()
    [[0.583, 0.333, 0.083]]
    """

    def __init__(self, graph: csr_array, damping: float, tolerance: float = 1e-4) -> None:
        degree = graph.sum(axis=1)
        moves = graph.data * damping / np.maximum(degree, np.finfo(float).tiny)[graph.indices]
        self._moves = csr_array((moves, graph.indices, graph.indptr), graph.shape)
        self._damping = damping
        rate = damping / (1 + math.sqrt(1 - damping**2))
        self._steps = math.ceil(math.log(tolerance / 2) / math.log(rate))

    def pagerank(self, restarts: Floats) -> Floats:
        """For each row of restart weights, the share of time spent at each node."""
        # An undirected walk has real eigenvalues, so Chebyshev's recurrence applies. It needs
        # under a third of the steps of plain iteration.
        source = np.ascontiguousarray(restarts.T) * (1 - self._damping)
        before, now, omega = np.zeros_like(source), source, 2.0
        for _ in range(self._steps):
            omega = 1 / (1 - self._damping**2 * omega / 4)
            after = self._moves @ now
            after += source
            after -= before
            after *= omega
            after += before
            before, now = now, after
        total = now.sum(axis=0)
        return np.asarray((now / np.where(total > 0, total, 1)).T)

    def folkrank(self, restarts: Floats) -> Floats:
        """How much more time is spent at each node than when restarting anywhere."""
        return self.pagerank(restarts) - self._uniform

    @cached_property
    def _uniform(self) -> Floats:
        linked = np.diff(self._moves.indptr) > 0
        return self.pagerank(linked[None].astype(float))


def folksonomy(user_items: csr_array, item_tags: csr_array, user_tags: csr_array) -> csr_array:
    """One graph whose nodes are the users, then the items, then the tags."""
    blocks: list[list[csr_array | csc_array | None]] = [
        [None, user_items, user_tags],
        [user_items.T, None, item_tags],
        [user_tags.T, item_tags.T, None],
    ]
    return csr_array(block_array(blocks, format="csr"))


def bipartite(links: csr_array) -> csr_array:
    """One graph whose nodes are the rows, then the columns."""
    rows, columns = links.shape
    return folksonomy(links, csr_array((columns, 0)), csr_array((rows, 0)))
