"""Operations on sparse matrices whose cost follows the rows asked for, never the whole matrix."""

from collections.abc import Iterator
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from smartsan.methods.arrays import Floats, Indices, Ints, ranges

Matrix: TypeAlias = "csr_array[np.float64, tuple[int, int]]"

_ENTRIES_AT_ONCE = 4_000_000


def incidence(rows: Ints, columns: Ints, shape: tuple[int, int]) -> "csr_array[np.int32]":
    """How often each (row, column) is listed."""
    return csr_array((np.ones(len(rows), np.int32), (rows, columns)), shape=shape)


def rows_of(matrix: Matrix) -> Indices:
    """The row of each stored entry."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def times(matrix: Matrix, vector: Floats) -> Floats:
    return np.asarray(matrix @ vector)


def with_values(matrix: Matrix, values: Floats) -> Matrix:
    return csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def pattern(matrix: Matrix) -> Matrix:
    """1 for each stored entry, even a stored zero."""
    return with_values(matrix, np.ones(matrix.nnz))


def only(matrix: Matrix, kept: NDArray[np.bool_]) -> Matrix:
    """The stored entries for which `kept` holds."""
    indptr = np.r_[0, np.cumsum(kept)][matrix.indptr].astype(matrix.indptr.dtype)
    return csr_array((matrix.data[kept], matrix.indices[kept], indptr), shape=matrix.shape)


def entries(matrix: Matrix, rows: Indices) -> tuple[Indices, Indices]:
    """For each entry of these rows: which of `rows` it is in, and where it is stored."""
    first = matrix.indptr[rows].astype(np.int64)
    return ranges(first, matrix.indptr[rows + 1] - first)


def values_at(matrix: Matrix, rows: Indices, columns: Indices) -> Floats:
    """`matrix[rows, columns]`, 0 where nothing is stored."""
    return np.asarray(matrix[rows, columns], np.float64) if len(rows) else np.zeros(0)


def batches(costs: Floats) -> Iterator[slice]:
    """Consecutive slices of `costs` that each fit in memory."""
    batch = np.cumsum(costs) // _ENTRIES_AT_ONCE
    cuts = [0, *(np.flatnonzero(np.diff(batch)) + 1).tolist(), len(costs)]
    return (slice(start, stop) for start, stop in pairwise(cuts))


def product_in_batches(left: Matrix, right: Matrix) -> Iterator[tuple[slice, Matrix]]:
    """`left @ right`, some rows at a time."""
    for rows in batches(times(pattern(left), np.diff(right.indptr).astype(np.float64))):
        yield rows, left[rows] @ right
