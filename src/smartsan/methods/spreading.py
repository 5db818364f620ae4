"""Spreading on a bipartite graph: ProbS, HeatS, Hybrid (Zhou et al.) and PLIERS (Arnaboldi et al.).

`links` is a sparse 0/1 matrix whose columns are items and whose rows are users or tags. `held` has
one row for each question, which marks (or weighs) the items that the asker has. The answer has the
shape of `held`, and scores the asker's own items too.

>>> links = link_matrix([0, 0, 1, 1], [0, 1, 1, 2], (2, 3))
>>> hybrid(links, links[[0]]).tolist()
[[0.75, 1.0, 0.25]]
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from smartsan.methods.arrays import Floats


def link_matrix(rows: ArrayLike, items: ArrayLike, shape: tuple[int, int]) -> csr_array:
    """The 0/1 matrix of these links. A repeated link counts once."""
    ends = np.asarray(rows, dtype=np.intp), np.asarray(items, dtype=np.intp)
    links = csr_array((np.ones(len(ends[0])), ends), shape=shape)
    links.data[:] = 1.0
    return links


def hybrid(links: csr_array, held: csr_array | Floats, lam: float = 1.0) -> Floats:
    """f(j) = Σ over held s, and rows l with s and j, of 1 / (k_l · k_s^λ · k_j^(1−λ)).

    λ = 1 is ProbS and λ = 0 is HeatS.
    """
    row_degree, item_degree = _degrees(links)
    resource = held if isinstance(held, np.ndarray) else held.toarray()
    at_rows = links @ (resource / item_degree**lam).T / row_degree[:, None]
    return np.asarray((links.T @ at_rows).T / item_degree ** (1 - lam))


def pliers(links: csr_array, held: csr_array | Floats) -> Floats:
    """ProbS with each term multiplied by |U_s ∩ U_j| / |U_j|, which holds popular items back."""
    row_degree, item_degree = _degrees(links)
    resource = csr_array(held)
    sources = np.unique(resource.indices)
    # One complex product gives both sums over U_s ∩ U_j: of 1 / k_l, and of 1.
    towards = links[:, sources].T.tocsr().astype(np.complex128)
    towards.data *= 1 / row_degree[towards.indices] + 1j
    both = towards @ links
    weights = csr_array((both.data.real * both.data.imag, both.indices, both.indptr), both.shape)
    shares = resource[:, sources]
    shares.data = shares.data / item_degree[sources][shares.indices]
    return np.asarray((shares @ weights).toarray() / item_degree)


def _degrees(links: csr_array) -> tuple[Floats, Floats]:
    """At least 1, since nothing flows through a node with no link."""
    items = np.bincount(links.indices, minlength=links.shape[1])
    return np.maximum(np.diff(links.indptr), 1.0), np.maximum(items, 1.0)
