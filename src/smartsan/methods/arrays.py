"""Sorted arrays of integers: pairs packed as keys, runs, ranges and searches."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Indices = NDArray[np.intp]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


def pack(high: Ints, low: Ints) -> Ints:
    return high << 32 | low


def unpack(keys: Ints) -> tuple[Ints, Ints]:
    return keys >> 32, keys & 0xFFFFFFFF


def run_starts(ordered: NDArray[Any]) -> Ints:
    """Where each run of equal values begins."""
    first = np.ones(len(ordered), bool)
    first[1:] = ordered[1:] != ordered[:-1]
    return first.nonzero()[0]


def distinct(keys: Ints) -> Ints:
    """As `np.unique`, which hashes integers and is several times slower."""
    ordered = np.sort(keys, axis=None)
    return ordered[run_starts(ordered)]


def find(ordered: NDArray[Any], wanted: NDArray[Any]) -> Ints:
    """The index of each wanted key, or -1."""
    if not len(ordered):
        return np.full(len(wanted), -1)
    at = ordered.searchsorted(wanted)
    return np.where(ordered.take(at, mode="clip") == wanted, at, -1)


def ranges(first: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Every (i, j) with first[i] <= j < first[i] + counts[i]."""
    owner = np.arange(len(counts)).repeat(counts)
    return owner, np.arange(len(owner)) + (first + counts - counts.cumsum()).repeat(counts)
