"""The four messages of an exchange. What a contact costs is the length of their JSON.

Each author has a log of facts that only grows, and a device holds the start of some logs. So one
number an author says exactly what a device has.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate, takewhile

import orjson
from pydantic import ConfigDict, NonNegativeInt, RootModel

Fact = tuple[str, int | float | str]
"""(item, rating), (kind of place and time, 1 to share or 0), or (item, tag)."""
Log = tuple[Fact, ...]
BLANK: Fact = ("", 0)


@dataclass
class Ask:
    """What has changed on your side since your clock read `since`?"""

    since: NonNegativeInt


@dataclass
class Offer:
    """The length of each log that changed up to `until`. With `more`, later changes did not fit."""

    until: NonNegativeInt
    logs: dict[str, NonNegativeInt]
    more: bool


@dataclass
class Want:
    """The logs to send, the most wanted first, each with the length that the asker has."""

    want: dict[str, NonNegativeInt]


@dataclass
class Parcel:
    """For each author, a place in the log and the facts from there. No facts: none to give."""

    give: dict[str, tuple[NonNegativeInt, Log]]

    def first(self, room: int) -> "Parcel":
        """The whole facts within the first `room` bytes."""
        kept = {}
        room -= size(Parcel({})) - 1
        for author, (start, facts) in self.give.items():
            needs = size({author: (start, facts)}) - 1
            if needs > room:
                room -= size({author: (start, ())}) - 2
                if fit := fitting(facts, room):
                    kept[author] = start, facts[:fit]
                break
            kept[author] = start, facts
            room -= needs
        return Parcel(kept)


Message = Ask | Offer | Want | Parcel


class Messages(RootModel[list[Message]]):
    """What one side says in one turn."""

    model_config = ConfigDict(defer_build=True)


def standing(log: Log) -> Log:
    """What a log says in the end: no blanks, no repeats, and the last rating of each item."""
    latest = {fact if isinstance(fact[1], str) else fact[0]: fact for fact in log if fact[0]}
    return tuple(latest.values())


def size(value: object) -> int:
    return len(orjson.dumps(value))


def fitting(entries: Iterable[object], room: int) -> int:
    """How many of the first entries fit in `room` bytes, each with its comma."""
    ends = accumulate(size(entry) + 1 for entry in entries)
    return sum(1 for _ in takewhile(lambda end: end <= room, ends))
