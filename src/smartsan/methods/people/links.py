"""Link scores from the shape of the network (Liben-Nowell and Kleinberg, 2007).

Each takes the network and some people, and gives each of them a row of scores for everyone.

>>> network = Network(csr_array([[0, 1, 0], [0, 0, 1], [0, 0, 0]]))
>>> common_neighbours(network, np.array([0])).tolist()
[[1.0, 0.0, 1.0]]
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from smartsan.methods.arrays import Floats, Indices
from smartsan.methods.spreading import link_matrix


@dataclass(frozen=True, eq=False)
class Network:
    links: csr_array
    """Who names whom. The direction does not count."""
    places: csr_array = field(default_factory=lambda: csr_array((0, 0)))
    """People by places, 0 or 1. Empty when they are unknown."""

    @cached_property
    def ties(self) -> csr_array:
        """1 between two people when either names the other."""
        one, other = self.links.nonzero()
        one, other = one[one != other], other[one != other]
        return link_matrix(np.r_[one, other], np.r_[other, one], self.links.shape)

    @cached_property
    def degree(self) -> Floats:
        return np.diff(self.ties.indptr).astype(float)


def most_linked(network: Network, people: Indices) -> Floats:
    """The baseline: |N(v)|, the same for every asker."""
    return np.tile(network.degree, (len(people), 1))


def common_neighbours(network: Network, people: Indices) -> Floats:
    """|N(u) ∩ N(v)|."""
    return np.asarray((network.ties[people] @ network.ties).toarray())


def jaccard(network: Network, people: Indices) -> Floats:
    """|N(u) ∩ N(v)| / |N(u) ∪ N(v)|."""
    common = common_neighbours(network, people)
    return common / np.maximum(network.degree[people, None] + network.degree - common, 1)


def adamic_adar(network: Network, people: Indices) -> Floats:
    """Σ 1 / ln |N(w)| over the common neighbours w."""
    return shared(network.ties, people, 1 / np.log(np.maximum(network.degree, 2)))


def katz(network: Network, people: Indices, beta: float = 0.005, steps: int = 4) -> Floats:
    """Σ β^l · (walks of length l from u to v), for l up to `steps`, so any β converges."""
    walks: Floats = beta * network.ties[people].toarray().T
    total = walks.copy()
    for _ in range(steps - 1):
        walks = beta * (network.ties @ walks)
        total += walks
    return total.T


def shared(holdings: csr_array, people: Indices, weight: Floats) -> Floats:
    """The summed weight of the columns that two rows have in common."""
    own = holdings[people]
    own.data = own.data * weight[own.indices]
    return np.asarray((holdings @ own.T).toarray().T)
