"""The kernel of neighbourhood CF. Rows are users and columns items, or the other way round."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from smartsan.methods.arrays import Floats, Indices

_CELLS = 1 << 19


def similarity(these: csr_array, those: csr_array, shrinkage: float = 0.0) -> Floats:
    """The cosine between rows, over the n columns that both hold, times (n−1) / (n−1+shrinkage).

    On centred ratings this is Pearson's correlation.

    >>> ratings = csr_array([[1.0, -1.0, 0.0], [-2.0, 2.0, 5.0]])
    >>> similarity(ratings[[0]], ratings).round(2).tolist()
    [[1.0, -1.0]]
    """
    if these.shape[0] > those.shape[0]:
        return similarity(those, these, shrinkage).T
    these = csr_array(these.T)

    def summed(own_power: int, other_power: int) -> Floats:
        own, other = (
            csr_array((matrix.data**power, matrix.indices, matrix.indptr), matrix.shape)
            for matrix, power in ((these, own_power), (those, other_power))
        )
        # A dense factor is several times faster, where it is small enough.
        dense = own.shape[0] * own.shape[1] <= 8 * _CELLS
        return np.asarray(other @ own.toarray() if dense else (other @ own).toarray())

    cosine = summed(1, 1) / np.sqrt(summed(2, 0) * summed(0, 2) + 1e-300)
    if shrinkage:
        overlap = np.maximum(summed(0, 0) - 1, 0)
        cosine *= overlap / (overlap + shrinkage)
    return cosine.T


def neighbour_sums(
    compared: csr_array,
    deviations: csr_array,
    rows: Indices,
    columns: Indices,
    k: int,
    shrinkage: float,
    targets: csr_array | None = None,
) -> tuple[Floats, Floats]:
    """Σ sim·deviation and Σ sim for each cell, over the k most similar rows that hold its column.

    `compared` gives the similarities, of which only the positive count. `deviations` is stored
    transposed, a row for each column. `rows` are rows of `targets`, if that is given.
    """
    total, weight = np.zeros(len(rows)), np.zeros(len(rows))
    asked, column = np.unique(columns, return_inverse=True)
    holders = deviations[asked]
    neighbours, neighbour = np.unique(holders.indices, return_inverse=True)
    candidates = compared[neighbours]
    counts = np.diff(holders.indptr)[column]
    cells = np.flatnonzero(counts)
    cells = cells[np.argsort(rows[cells], kind="stable")]
    targets = compared if targets is None else targets
    distinct, starts = np.unique(rows[cells], return_index=True)
    step = max(1, _CELLS // max(1, len(neighbours)))
    for n, block in enumerate(np.split(cells, starts[step::step])):
        these = distinct[n * step : (n + 1) * step]
        alike = np.maximum(similarity(targets[these], candidates, shrinkage), 0, order="C")
        for batch in _of_like_length(block, counts):
            along = np.arange(counts[batch].max())
            held = along < counts[batch, None]
            entry = (holders.indptr[column[batch], None] + along) * held
            offset = np.searchsorted(these, rows[batch])[:, None] * len(neighbours)
            sims = alike.ravel()[neighbour[entry] + offset] * held
            if len(along) > k:
                best = np.argpartition(-sims, k - 1, axis=1)[:, :k]
                sims, entry = np.take_along_axis(sims, best, 1), np.take_along_axis(entry, best, 1)
            total[batch], weight[batch] = (sims * holders.data[entry]).sum(1), sims.sum(1)
    return total, weight


def _of_like_length(cells: Indices, counts: NDArray[np.integer]) -> Iterator[Indices]:
    """Batches that padding to a rectangle makes at most half as large again."""
    grade = (np.log(counts[cells]) / np.log(1.5)).astype(int)
    for each in np.unique(grade):
        alike = cells[grade == each]
        yield from np.array_split(alike, min(len(alike), 1 + counts[alike].sum() // _CELLS))
