"""MoleTrust (Massa and Avesani, 2007)."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from smartsan.methods.trust.frontier import outward


def mole_trust(
    trust: csr_array, source: int, horizon: int = 2, threshold: float = 0.5
) -> NDArray[np.float64]:
    """The source's trust in everyone within `horizon` steps; NaN in the rest and in itself.

    Level by level, t(v) = Σ t(p)·trust[p, v] / Σ t(p), over the people p of the level before
    whose t(p) reaches the threshold.

    >>> mole_trust(csr_array([[0, 0.8, 0], [0, 0, 0.6], [0, 0, 0]]), 0).round(2).tolist()
    [nan, 0.8, 0.6]
    """
    inferred = np.full(trust.shape[0], np.nan)
    inferred[source] = 1.0
    seen = ~np.isnan(inferred)
    frontier = np.array([source])
    for _ in range(horizon):
        truster, trustee, value = outward(trust, frontier, seen)
        level, slot = np.unique(trustee, return_inverse=True)
        weight = inferred[truster]
        inferred[level] = np.bincount(slot, weight * value) / np.bincount(slot, weight)
        frontier = level[(inferred[level] >= threshold) & (inferred[level] > 0)]
        if not len(frontier):
            break
    inferred[source] = np.nan
    return inferred
