"""Breadth-first steps over declared trust, which TidalTrust and MoleTrust both take."""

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
