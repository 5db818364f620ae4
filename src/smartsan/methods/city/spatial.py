"""Nearest neighbours among points that come, go and move."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.spatial import cKDTree

from smartsan.methods.city.arrays import Floats, Ints
from smartsan.model.positions import EARTH_RADIUS_M

_SCANNED = 6000
"""Up to so many points, one matrix product finds the nearest sooner than a tree."""
_SUMMING = np.ones(3)


def squared_distances(points: Floats, point: Floats) -> Floats:
    gaps = points - point
    gaps *= gaps
    return gaps @ _SUMMING


def distances_m(points: Floats, point: Floats) -> Floats:
    """Along the Earth's surface."""
    half_chords = np.sqrt(squared_distances(points, point)) / (2 * EARTH_RADIUS_M)
    return 2 * EARTH_RADIUS_M * np.arcsin(np.minimum(half_chords, 1))


class SpatialIndex:
    """A k-d tree, and a table to scan of the points that came or moved since it was built."""

    def __init__(self) -> None:
        self._tree: cKDTree | None = None
        self._in_tree: Ints = np.zeros(0, np.int64)
        self._tree_rows: dict[int, int] = {}
        self._start_table()

    def _start_table(self) -> None:
        self._table = np.zeros((4, 1))
        """A column is a point and its squared length."""
        self._slots: Ints = np.zeros(1, np.int64)
        self._columns: dict[int, int] = {}

    def put(self, slot: int, point: Sequence[float]) -> None:
        self._leave_tree(slot)
        column = self._columns.setdefault(slot, len(self._columns))
        if column == len(self._slots):
            self._table, self._slots = np.tile(self._table, 2), np.tile(self._slots, 2)
        self._table[:, column] = *point, math.hypot(*point) ** 2
        self._slots[column] = slot

    def remove(self, slot: int) -> None:
        self._leave_tree(slot)
        column, last = self._columns.pop(slot, None), len(self._columns)
        if column is not None and column != last:
            self._table[:, column], self._slots[column] = self._table[:, last], self._slots[last]
            self._columns[self._slots.item(column)] = column

    def nearest(self, point: Floats, count: int) -> Ints:
        """The slots clearly nearer than the one after the `count` nearest, in no order.

        Leaving out a tie at the edge makes the answer independent of the order of arrival.
        """
        gone = len(self._in_tree) - len(self._tree_rows)
        if len(self._columns) > _SCANNED or gone > max(_SCANNED, len(self._tree_rows)):
            self._rebuild()
        x, y, z = point.tolist()
        slots = self._slots[: len(self._columns)]
        # Squared distances, less the squared length of `point`.
        gaps = np.array([-2 * x, -2 * y, -2 * z, 1.0]) @ self._table[:, : len(slots)]
        if self._tree_rows:
            metres, found = self._from_tree(point, count + 1)
            gaps = np.concatenate([gaps, metres**2 - (x * x + y * y + z * z)])
            slots = np.concatenate([slots, found])
        if len(slots) <= count:
            return slots.copy()
        return slots.compress(gaps < np.partition(gaps, count)[count] - 0.5)

    def _leave_tree(self, slot: int) -> None:
        row = self._tree_rows.pop(slot, None)
        if row is not None:
            self._in_tree[row] = 0

    def _from_tree(self, point: Floats, count: int) -> tuple[Floats, Ints]:
        assert self._tree is not None
        asked = count * self._tree.n // len(self._tree_rows)
        while True:
            metres, rows = np.atleast_1d(*self._tree.query(point, min(asked, self._tree.n)))
            found = self._in_tree[rows]
            present = found.nonzero()[0]
            if len(present) >= count or asked >= self._tree.n:
                return metres[present], found[present]
            asked *= 2

    def _rebuild(self) -> None:
        used, kept = len(self._columns), self._in_tree > 0
        old = self._tree.data[kept] if self._tree else np.zeros((0, 3))
        self._in_tree = np.concatenate([self._in_tree[kept], self._slots[:used]])
        self._tree = cKDTree(np.concatenate([old, self._table[:3, :used].T]), leafsize=64)
        self._tree_rows = {slot: row for row, slot in enumerate(self._in_tree.tolist())}
        self._start_table()
