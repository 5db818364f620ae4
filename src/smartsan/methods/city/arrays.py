"""Arrays that grow: numbered ids, columns, and a list of numbers for each slot."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]

NONE = 0
"""The slot of nobody and nothing. An unknown id reads as it, and it stays empty."""


def with_room(table: Floats, row: int) -> Floats:
    """`table`, grown to hold `row`. Its last row stays empty, for `take(mode="clip")` to find."""
    if row + 1 < len(table):
        return table
    return np.concatenate([table, np.zeros((row + 2 + row // 2 - len(table), *table.shape[1:]))])


class Counts:
    """A count for each slot, which is 0 until something is added."""

    def __init__(self) -> None:
        self._counts = array("d", [0])

    def add(self, slot: int, amount: float) -> None:
        while slot + 1 >= len(self._counts):  # the last stays 0, for every slot beyond
            self._counts.append(0)
        self._counts[slot] += amount

    def __getitem__(self, slots: Ints) -> Floats:
        return np.frombuffer(self._counts).take(slots, mode="clip")


class Columns:
    """Each array attribute has a row per slot, and zeros in the rows not yet used."""

    size = 1

    def add_row(self) -> int:
        row = self.size
        self.size += 1
        # Columns start with one row and double, so they are full at every power of two.
        if row & (row - 1) == 0:
            for name, column in vars(self).items():
                if isinstance(column, np.ndarray):
                    setattr(self, name, np.concatenate([column, np.zeros_like(column)]))
        return row


class Slots(Columns):
    """Numbers ids from 1 in order of arrival."""

    def __init__(self) -> None:
        self.ids = [""]
        self.slots: dict[str, int] = {}

    def find(self, key: str) -> int:
        return self.slots.get(key, NONE)

    def add(self, key: str) -> int:
        slot = self.slots.get(key)
        if slot is None:
            slot = self.slots[key] = self.add_row()
            self.ids.append(key)
        return slot

    def forget(self, key: str) -> int:
        slot = self.slots.pop(key, NONE)
        self.ids[slot] = ""
        return slot


_EMPTY = array("q")


class Lists(defaultdict[int, "array[int]"]):
    """A sparse matrix whose rows take an `append` in constant time."""

    def __init__(self, *_: Any) -> None:
        super().__init__(partial(array, "q"))

    def row(self, slot: int, last: int = 0) -> Ints:
        """One list, or its `last` entries."""
        return np.frombuffer(self.get(slot, _EMPTY)[-last:], np.int64)

    def rows(self, slots: Iterable[int], last: int = 0) -> tuple[Ints, Ints]:
        """Several lists end to end, and their lengths."""
        get = self.get
        lists = [get(slot, _EMPTY) for slot in slots]
        lengths = list(map(len, lists))
        if last and lists and max(lengths) > last:
            lists = [each[-last:] for each in lists]
            lengths = list(map(len, lists))
        return np.frombuffer(b"".join(lists), np.int64), np.array(lengths, np.int64)

    def discard(self, slot: int, value: int) -> None:
        if value in self.get(slot, _EMPTY):
            self[slot].remove(value)
            if not self[slot]:
                del self[slot]
