"""Nearest neighbours among points that come, go and move."""

import numpy as np
from scipy.spatial import cKDTree

from smartsan.methods.city.arrays import Floats, Ints

_EXACT_BELOW = 1024


def squared_distances(points: Floats, point: Floats) -> Floats:
    gaps = points - point
    gaps *= gaps
    return gaps[:, 0] + gaps[:, 1] + gaps[:, 2]


class SpatialIndex:
    """A k-d tree, and a plain scan of the points that changed since it was built."""

    def __init__(self) -> None:
        self.members: set[int] = set()
        self._changed: set[int] = set()
        self._scan: Ints | None = None
        self._tree: cKDTree | None = None
        self._in_tree: Ints = np.zeros(0, np.int64)

    def put(self, slot: int) -> None:
        if slot not in self._changed or slot not in self.members:
            self.members.add(slot)
            self._changed.add(slot)
            self._scan = None

    def remove(self, slot: int) -> None:
        self.put(slot)
        self.members.discard(slot)
        self._scan = None

    def nearest(self, points: Floats, point: Floats, count: int) -> Ints:
        """The members strictly nearer than the one after the `count` nearest, in no order.

        Leaving out a tie at the edge makes the answer independent of the order of arrival.
        """
        if self._scan is None:
            self._refresh(points)
        assert self._scan is not None
        found = self._scan
        if self._tree is not None:
            found = self._unmoved(points, point, count + 1)
            if not self._changed and len(found) <= count:
                return found
            found = np.concatenate([found, self._scan])
        if len(found) <= count:
            return found
        gaps = squared_distances(points.take(found, axis=0), point)
        return found[gaps < np.partition(gaps, count)[count]]

    def _unmoved(self, points: Floats, point: Floats, count: int) -> Ints:
        assert self._tree is not None
        asked = count + min(len(self._changed), count // 8)
        while True:
            rows = np.atleast_1d(self._tree.query(point, min(asked, self._tree.n))[1])
            found: Ints = self._in_tree[rows]
            found = found[found > 0]
            if len(found) >= count or asked >= self._tree.n:
                return found
            asked *= 2

    def _refresh(self, points: Floats) -> None:
        if len(self._changed) > max(_EXACT_BELOW, len(self.members) // 32):
            self._slots = np.array(sorted(self.members), np.int64)
            self._in_tree = self._slots.copy()
            self._tree = cKDTree(points[self._slots], leafsize=64) if self.members else None
            self._changed.clear()
        changed = np.fromiter(self._changed, np.int64, len(self._changed))
        if self._tree is not None:
            rows = self._slots.searchsorted(changed).clip(max=len(self._slots) - 1)
            self._in_tree[rows[self._slots[rows] == changed]] = 0
        self._scan = np.fromiter(self._changed & self.members, np.int64)
