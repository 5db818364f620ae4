"""The influence graph (section 4.2), built while the mobility profiles go by.

At a contact, for each place p that neither is inside, the link u→v gains the number of u's exits
from p, plus the number of u's contacts that carried p to u, within u's lifetime.
"""

from array import array
from collections import Counter, defaultdict, deque
from collections.abc import Sequence

import numpy as np

from smartsan.methods.communities.links import Links
from smartsan.methods.communities.profiles import ENTER, MEET, Profiles
from smartsan.model.communities import CommunitySettings

_GAINS_AT_ONCE = 2_000_000


class _Exposure:
    """The places that one user left or heard of lately, and those that they are inside."""

    __slots__ = ("counts", "inside", "log", "newest")

    def __init__(self) -> None:
        self.inside: list[int] = []
        self.log: deque[tuple[float, list[int]]] = deque()
        self.counts: Counter[int] = Counter()
        self.newest: deque[tuple[float, list[int]]] = deque()
        """Not counted yet, because a contact uses the state before its instant."""

    def within(self, since: float, before: float) -> dict[int, int]:
        log, counts, newest = self.log, self.counts, self.newest
        if log and log[-1][0] < since:
            log.clear()
            counts.clear()
        while log and log[0][0] < since:
            for place in log.popleft()[1]:
                if left := counts[place] - 1:
                    counts[place] = left
                else:
                    counts.pop(place)
        while newest and newest[0][0] < before:
            if (entry := newest.popleft())[0] >= since:
                log.append(entry)
                counts.update(entry[1])
        return counts


class InfluenceGraph:
    """Takes events in order of time, and hands over the weight that links gained."""

    def __init__(self, users: Sequence[str], settings: CommunitySettings) -> None:
        self._users, self._settings = users, settings
        self._exposure: defaultdict[int, _Exposure] = defaultdict(_Exposure)
        self._places, self._weights, self._contacts = array("q"), array("q"), array("q")
        self._gained: list[Links] = []

    def enter(self, user: int, place: int) -> None:
        self._exposure[user].inside.append(place)

    def exit(self, user: int, place: int, time: float) -> None:
        self._exposure[user].inside.remove(place)
        self._exposure[user].newest.append((time, [place]))

    def meet(self, one: int, other: int, time: float) -> None:
        exposure = self._exposure
        inside = exposure[one].inside + exposure[other].inside
        for source, target in (one, other), (other, one):
            since = time - self._settings.lifetime_of(self._users[source])
            carried = dict(exposure[source].within(since, time))
            for place in inside:
                carried.pop(place, None)
            if carried:
                places = list(carried)
                if not self._settings.first_hand:
                    exposure[target].newest.append((time, places))
                self._places.fromlist(places)
                self._weights.fromlist(list(carried.values()))
                self._contacts.fromlist([source, target, len(places)])
        if len(self._places) > _GAINS_AT_ONCE:
            self._gather()

    def follow(self, profiles: Profiles) -> Links:
        """What the links gain from these events."""
        for time, kind, user, other in profiles:
            if kind == MEET:
                self.meet(user, other, time)
            elif kind == ENTER:
                self.enter(user, other)
            else:
                self.exit(user, other, time)
        return self.gains()

    def gains(self) -> Links:
        """What the links gained since the last call."""
        self._gather()
        gained, self._gained = self._gained, []
        return Links.total(gained)

    def expire(self, time: float) -> None:
        """Drops what nobody may pass on any more."""
        for user, exposure in list(self._exposure.items()):
            carried = exposure.within(time - self._settings.lifetime_of(self._users[user]), time)
            if not (carried or exposure.inside or exposure.newest):
                del self._exposure[user]

    def forget(self, user: int) -> None:
        self._exposure.pop(user, None)

    def _gather(self) -> None:
        source, target, count = np.array(self._contacts, np.int64).reshape(-1, 3).T
        place, weights = np.array(self._places, np.int64), np.array(self._weights, np.float64)
        self._gained.append(Links.of(place, source.repeat(count), target.repeat(count), weights))
        del self._places[:], self._weights[:], self._contacts[:]
        if sum(map(len, self._gained[1:])) > len(self._gained[0]):
            self._gained = [Links.total(self._gained)]
