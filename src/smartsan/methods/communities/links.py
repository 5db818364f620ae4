"""Weighted links between numbered users, each for one place."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from smartsan.methods.arrays import Floats, Ints, pack, run_starts
from smartsan.model.errors import InputError

_BITS = 21
MAX_NUMBER = (1 << _BITS) - 1
MAX_LINKS = 30_000_000


@dataclass(frozen=True)
class Links:
    """`keys` are (place, source, target), in order and without repeats."""

    keys: Ints
    weights: Floats

    @classmethod
    def of(cls, place: Ints, source: Ints, target: Ints, weights: Floats) -> "Links":
        """Repeats add up."""
        if max(column.max(initial=0) for column in (place, source, target)) > MAX_NUMBER:
            raise InputError(f"communities take at most {MAX_NUMBER + 1:,} users and places each")
        return cls._summed(place << 2 * _BITS | source << _BITS | target, weights)

    @classmethod
    def total(cls, parts: Sequence["Links"]) -> "Links":
        if len(parts) == 1:
            return parts[0]
        keys = np.concatenate([part.keys for part in parts])
        return cls._summed(keys, np.concatenate([part.weights for part in parts]))

    @classmethod
    def _summed(cls, keys: Ints, weights: Floats) -> "Links":
        order = keys.argsort()
        first = run_starts(keys := keys[order])
        if len(first) > MAX_LINKS:
            raise InputError(
                f"the influence graph has over {MAX_LINKS:,} links; "
                "shorten the lifetime, or count first-hand influence only"
            )
        return cls(keys[first], np.add.reduceat(weights[order], first))

    def __len__(self) -> int:
        return len(self.keys)

    def by_place(self) -> Iterator[tuple[int, Ints, Floats]]:
        """Each place, with its (source, target) keys and their weights."""
        place = self.keys >> 2 * _BITS
        pairs = pack(self.keys >> _BITS & MAX_NUMBER, self.keys & MAX_NUMBER)
        for start, stop in pairwise([*run_starts(place).tolist(), len(place)]):
            yield int(place[start]), pairs[start:stop], self.weights[start:stop]

    def one_by_one(self) -> Iterator["Links"]:
        return (Links(self.keys[i : i + 1], self.weights[i : i + 1]) for i in range(len(self)))
