"""Communities of a running city, from check-ins and contacts that arrive in any order."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from operator import itemgetter

import numpy as np

from smartsan.methods.arrays import Floats
from smartsan.methods.communities.changes import Change
from smartsan.methods.communities.influence_graph import InfluenceGraph
from smartsan.methods.communities.links import Links
from smartsan.methods.communities.percolation import Members
from smartsan.methods.communities.profiles import Profiles, mobility_profiles, overlaps
from smartsan.methods.communities.tracking import Tracker
from smartsan.model.communities import CommunitySettings
from smartsan.model.contacts import merge_sightings
from smartsan.model.errors import InputError
from smartsan.model.stays import StayLog, check_in_ends

_ROWS_AT_ONCE = 2_000
_Row = tuple[float, bool, int, int]
"""The time, whether it is a contact, the user, and the place or the other user."""
_time = itemgetter(0)


def _without(user: int, rows: Iterable[_Row]) -> list[_Row]:
    return [row for row in rows if row[2] != user and row[1::2] != (True, user)]


class _Names:
    def __init__(self) -> None:
        self.names: list[str] = []
        self.numbers: dict[str, int] = {}

    def number(self, name: str) -> int:
        if name not in self.numbers:
            self.numbers[name] = len(self.names)
            self.names.append(name)
        return self.numbers[name]


class Census:
    """It keeps the newest `memory` rows. People whose check-ins overlap have met, too."""

    def __init__(self, settings: CommunitySettings, memory: int) -> None:
        self.settings, self.memory = settings, memory
        self._users, self._places = _Names(), _Names()
        self._rows: list[_Row] = []
        self._arrived: dict[_Row, None] = {}
        self.on_trim: Callable[[Iterable[tuple[str, str, float]]], None] = lambda contacts: None
        """Is told of the contacts that are no longer among the newest rows."""
        self.overflows = 0
        """How often a crowd passed a limit, so that the older half of the rows was dropped."""
        self._start_again(0)

    def visit(self, user: str, place: str, time: float) -> None:
        self._arrived[time, False, self._users.number(user), self._places.number(place)] = None

    def contact(self, one: str, other: str, time: float) -> None:
        self._arrived[time, True, self._users.number(one), self._users.number(other)] = None

    def has_contact(self, one: str, other: str, time: float) -> bool:
        row = time, True, self._users.numbers.get(one, -1), self._users.numbers.get(other, -1)
        at = bisect_left(self._rows, row)
        return row in self._arrived or row in self._rows[at : at + 1]

    def communities(self, place: str) -> list[frozenset[str]]:
        return list(self._named(self.tracker.communities(self._places.numbers.get(place, -1))))

    def structure(self) -> dict[str, list[frozenset[str]]]:
        found = self.tracker.structure().items()
        return {self._places.names[place]: list(self._named(sets)) for place, sets in found}

    def forget(self, user: str) -> None:
        """Their name, rows and links go at once."""
        if (gone := self._users.numbers.pop(user, None)) is not None:
            self._users.names[gone] = f"\0{gone}"
            self._rows[:] = _without(gone, self._rows)
            self._arrived = dict.fromkeys(_without(gone, self._arrived))
            self._graph.forget(gone)
            self.tracker.forget(gone)

    def update(self, now: float) -> Iterator[list[Change[str]]]:
        """Takes in what happened before `now`, in short steps, and yields each step's changes.

        A late row, too many rows, or a clock that went back make it start again from the first
        row that it keeps.
        """
        if now < self._until:
            self._start_again(len(self._rows))
        told = self._until
        late = any(row[0] < told for row in self._arrived)
        self._rows += self._arrived
        self._rows.sort()
        self._arrived = {}
        if late or len(self._rows) > 1.25 * self.memory:
            self._start_again(self.memory)
        while self._until < now:
            try:
                gains = self._advance(told if self._until < told else now)
                for changes in self.tracker.update_by_place(gains):
                    yield [self._with_names(change) for change in changes if self._until > told]
            except InputError:
                self.overflows += 1
                self._start_again(len(self._rows) // 2)
            yield []
        self._graph.expire(now)

    def _start_again(self, rows: int) -> None:
        names, old = self._users.names, self._rows[: max(0, len(self._rows) - rows)]
        del self._rows[: len(old)]
        self.on_trim((names[one], names[other], time) for time, met, one, other in old if met)
        self._until = -math.inf
        self._graph = InfluenceGraph(self._users.names, self.settings)
        self.tracker = Tracker(self.settings)

    def _advance(self, latest: float) -> Links:
        rows, since, stay = self._rows, self._until, self.settings.stay
        ahead = bisect_left(rows, since, key=_time) + _ROWS_AT_ONCE
        until = min(latest, max(rows[ahead][0], since + stay)) if ahead < len(rows) else latest
        # Stays that began a little earlier may still end, or overlap another, in this step.
        first, last = (bisect_left(rows, time, key=_time) for time in (since - stay - 1, until))
        profiles = self._profiles(np.array(rows[first:last]).reshape(-1, 4))
        gains = self._graph.follow(profiles[(profiles.time >= since) & (profiles.time < until)])
        self._until = until
        return gains

    def _profiles(self, rows: Floats) -> Profiles:
        time, met, (user, other) = rows[:, 0], rows[:, 1] > 0, rows[:, 2:].astype(np.int64).T
        ends = check_in_ends(user[~met], time[~met], self.settings.stay)
        users, places = self._users.names, self._places.names
        stays = StayLog(users, places, user[~met], other[~met], time[~met], ends)
        near = overlaps(stays)
        a, b = np.r_[near.a, user[met]], np.r_[near.b, other[met]]
        start, end = np.r_[near.start, time[met]], np.r_[near.end, time[met]]
        return mobility_profiles(stays, merge_sightings(users, a, b, start, end))

    def _named(self, communities: Iterable[Members]) -> tuple[frozenset[str], ...]:
        return tuple(frozenset(map(self._users.names.__getitem__, c)) for c in communities)

    def _with_names(self, change: Change[int]) -> Change[str]:
        place = self._places.names[change.place]
        return Change(change.kind, place, self._named(change.before), self._named(change.after))
