"""Who was near whom, and when."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True, eq=False)
class Trace:
    """Contacts in order of their start, in seconds. `a` < `b` are indices into `nodes`."""

    nodes: tuple[str, ...]
    a: NDArray[np.intp]
    b: NDArray[np.intp]
    start: NDArray[np.float64]
    end: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.a)

    def __iter__(self) -> Iterator[tuple[str, str, float, float]]:
        columns = self.a.tolist(), self.b.tolist(), self.start.tolist(), self.end.tolist()
        for a, b, start, end in zip(*columns, strict=True):
            yield self.nodes[a], self.nodes[b], start, end


def merge_sightings(
    nodes: Sequence[str], a: ArrayLike, b: ArrayLike, start: ArrayLike, end: ArrayLike
) -> Trace:
    """The trace of these intervals, in any order. Those of a pair that touch or overlap are one."""
    low, high = np.sort(np.array([a, b], dtype=np.intp), axis=0)
    pair = np.tile(low * len(nodes) + high, 2)
    times = np.concatenate([np.asarray(start, dtype=float), np.asarray(end, dtype=float)])
    change = np.repeat([1, -1], len(low))
    order = np.lexsort((times, pair))  # stable, so at one instant an opening comes first
    depth = np.cumsum(change[order])
    opens, closes = order[(depth == 1) & (change[order] == 1)], order[depth == 0]
    by_start = np.argsort(times[opens], kind="stable")
    opens, closes = opens[by_start], closes[by_start]
    return Trace(tuple(nodes), low[opens], high[opens], times[opens], times[closes])
