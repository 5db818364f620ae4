"""Breadth-first steps over declared trust, which TidalTrust and MoleTrust both take."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array


class Statements(NamedTuple):
    """`truster[n]` trusts `trustee[n]` by `value[n]`. A stored 0 is a statement too."""

    truster: NDArray[np.intp]
    trustee: NDArray[np.intp]
    value: NDArray[np.float64]


def outward(trust: csr_array, frontier: NDArray[np.intp], seen: NDArray[np.bool_]) -> Statements:
    """What the frontier says about people not seen so far, who are then marked as seen."""
    rows = trust[frontier]
    new = ~seen[rows.indices]
    trustee = rows.indices[new].astype(np.intp)
    seen[trustee] = True
    truster = np.repeat(frontier, np.diff(rows.indptr))[new]
    return Statements(truster, trustee, rows.data[new].astype(np.float64))


def trust_around(
    declared: Mapping[int, Mapping[int, float]], source: int, horizon: int
) -> tuple[NDArray[np.int64], csr_array]:
    """Those within `horizon` steps, the source first, and the statements that lead to them.

    It reads no further, so it takes no longer in a larger city.
    """
    position, ends = {source: 0}, [0]
    trustees: list[int] = []
    values: list[float] = []
    for _ in range(horizon):
        for person in list(position)[len(ends) - 1 :]:
            said = declared.get(person, {})
            trustees += [position.setdefault(other, len(position)) for other in said]
            values += said.values()
            ends.append(len(values))
    ends += [len(values)] * (len(position) + 1 - len(ends))
    parts = np.array(values, float), np.array(trustees, np.intp), np.array(ends)
    return np.fromiter(position, np.int64), csr_array(parts, (len(position), len(position)))
