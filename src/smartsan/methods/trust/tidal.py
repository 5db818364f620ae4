"""TidalTrust (Golbeck, 2005), from one source to every sink at once."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from smartsan.methods.trust.frontier import Statements, outward


def tidal_trust(trust: csr_array, source: int, horizon: int = 3) -> NDArray[np.float64]:
    """The source's trust in everyone within `horizon` steps; NaN in the rest and in itself.

    Only shortest paths count. A sink's threshold is the greatest, over those paths, of the weakest
    edge before the last. Going back from the sink, t(i, sink) = Σ trust[i, j]·t(j, sink) /
    Σ trust[i, j], over the next people j on such a path whom i trusts by at least the threshold.

    >>> tidal_trust(csr_array([[0, 0.8, 0], [0, 0, 0.6], [0, 0, 0]]), 0).round(2).tolist()
    [nan, 0.8, 0.6]
    """
    people = trust.shape[0]
    inferred = np.full(people, np.nan)
    strength, threshold = np.zeros(people), np.zeros(people)
    strength[source] = np.inf
    seen = strength > 0
    frontier = np.array([source])
    levels: list[Statements] = []
    while len(frontier) and len(levels) < horizon:
        level = outward(trust, frontier, seen)
        np.maximum.at(threshold, level.trustee, strength[level.truster])
        np.maximum.at(strength, level.trustee, np.minimum(strength[level.truster], level.value))
        opinions = level
        for earlier in reversed(levels):
            opinions = _step_back(earlier, opinions, threshold)
        inferred[opinions.trustee] = opinions.value
        levels.append(level)
        frontier = np.unique(level.trustee[strength[level.trustee] > 0])
    return inferred


def _step_back(
    level: Statements, opinions: Statements, threshold: NDArray[np.float64]
) -> Statements:
    """What a level's trusters make of their trustees' opinions of the sinks."""
    people = len(threshold)
    incoming = csr_array((level.value, (level.trustee, level.truster)), shape=(people, people))
    asked = incoming[opinions.truster]
    opinion = np.repeat(np.arange(len(opinions.value)), np.diff(asked.indptr))
    strong = asked.data >= threshold[opinions.trustee[opinion]]
    opinion, weight = opinion[strong], asked.data[strong]
    pairs, slot = np.unique(
        asked.indices[strong].astype(np.intp) * people + opinions.trustee[opinion],
        return_inverse=True,
    )
    mean = np.bincount(slot, weight * opinions.value[opinion]) / np.bincount(slot, weight)
    return Statements(pairs // people, pairs % people, mean)
