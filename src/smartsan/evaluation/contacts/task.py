"""What the four tasks share: users' records, the held-out rows, and the shape of a task."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Mapping
from hashlib import blake2b
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from smartsan.methods.opportunistic.device import Device
from smartsan.methods.opportunistic.facts import Facts, Indices

Answer = TypeVar("Answer")
Pair = tuple[str, str]
Metrics = dict[str, float | None]


class Record(NamedTuple):
    """What one user said of one item: a rating, a preference, or some tags."""

    time: float
    values: tuple[float | str, ...]


Records = dict[str, dict[str, Record]]
"""By user and then by item."""


class Task(ABC, Generic[Answer]):
    """`records` are what devices may learn. `asked` has the items held out from each user."""

    records: Records
    asked: Records
    scale = (0.0, 1.0)

    @abstractmethod
    def prepare(self, everything: Facts) -> None:
        """Called once, with all that will ever be published."""

    @abstractmethod
    def answer(self, device: Device[Any], known: Facts) -> Answer: ...

    @abstractmethod
    def measure(self, answers: Mapping[str, Answer], ideal: Mapping[str, Answer]) -> Metrics:
        """`ideal` has the answers that full knowledge gives."""

    def hold_out(self, records: Records, pairs: Iterable[Pair], rows: str, most: int) -> None:
        """Up to `most` of each user's `pairs` are test rows, and as many are validation rows.

        A hash of the pair decides, a fifth for each, so no seed makes a test row a validation row.
        Judged on validation rows, a method never sees the test rows at all.
        """
        drawn = sorted((draw(*pair), pair) for pair in pairs)
        self.records = {user: dict(items) for user, items in records.items()}
        for fold in range(1 + (rows == "validation")):
            self.asked = {}
            taken: Counter[str] = Counter()
            chosen = [pair for number, pair in drawn if number % 5 == fold]
            for user, item in chosen or [pair for _, pair in drawn[fold : fold + 1]]:
                if taken[user] < most and item in self.records[user]:
                    taken[user] += 1
                    self.asked.setdefault(user, {})[item] = self.records[user].pop(item)


def draw(*words: str) -> int:
    """A number that looks random and depends on nothing but the words."""
    return int.from_bytes(blake2b("\0".join(words).encode(), digest_size=4).digest())


def every_pair(records: Records) -> list[Pair]:
    return [(user, item) for user, items in records.items() for item in items]


def places_in(ids: list[str], wanted: Mapping[str, Iterable[str]]) -> dict[str, Indices]:
    """Each list of names as indices into `ids`, with -1 for a name that is not there."""
    number = {name: index for index, name in enumerate(ids)}
    return {
        key: np.array([number.get(name, -1) for name in names], dtype=np.intp)
        for key, names in wanted.items()
    }


def share(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None
