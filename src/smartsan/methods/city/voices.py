"""How much one person's feedback on a service counts for strangers. Fake profiles get little.

A circle is a set of people who all reach each other by declared trust. Unless it holds most of
the city, its members do not count as independent: the n-th to a service has the voice 1/n.
"""

from collections import Counter

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from smartsan.methods.city.log import Log
from smartsan.methods.city.people import TRUSTING, People
from smartsan.model.times import DAY

_SEASONED_DAYS = 4
"""A newcomer's voice grows with each day on which they give feedback, and is full after these."""
_RENEW_AFTER = 0.02


class Voices:
    def __init__(self, people: People, log: Log) -> None:
        self._people, self._log = people, log
        self._days: dict[int, set[int]] = {}
        self._circles: dict[int, int] = {}
        self._sizes: Counter[int] = Counter()
        self._been: dict[int, Counter[int]] = {}
        self._counted = 0

    def of(self, person: int, service: int, time: float) -> float:
        if self._people.trust_changes > self._counted * (1 + _RENEW_AFTER):
            self._find_circles()
        days = self._days.get(person, ())
        voice = min(1.0, (len(days) + (int(time // DAY) not in days)) / _SEASONED_DAYS)
        circle = self._circles.get(person)
        if circle is None or 2 * self._sizes[circle] > len(self._days):
            return voice
        new = not self._log.has_visited(person, service)
        return voice / max(1, self._been_from(circle)[service] + new)

    def note(self, person: int, service: int, time: float) -> None:
        """Call this before the log takes the feedback."""
        days = self._days.setdefault(person, set())
        circle = self._circles.get(person)
        if circle is not None:
            self._sizes[circle] += not days
            if circle in self._been and not self._log.has_visited(person, service):
                self._been[circle][service] += 1
        if len(days) < _SEASONED_DAYS:
            days.add(int(time // DAY))

    def erase(self, person: int) -> None:
        self._days.pop(person, None)
        self._circles, self._been, self._counted = {}, {}, 0

    def _been_from(self, circle: int) -> Counter[int]:
        if circle not in self._been:
            services, _ = self._log.visited.rows(self._members[circle])
            self._been[circle] = Counter(services.tolist())
        return self._been[circle]

    def _find_circles(self) -> None:
        people = self._people
        ties = [
            (person, other)
            for person, others in people.trusts.items()
            for other, value in others.items()
            if value > TRUSTING
        ]
        ends = np.array(ties, np.int64).reshape(-1, 2).T
        graph = csr_array((np.ones(len(ties)), (ends[0], ends[1])), (people.size, people.size))
        _, labels = connected_components(graph, connection="strong")
        tied = np.flatnonzero(np.bincount(labels)[labels] > 1)
        self._circles = dict(zip(tied.tolist(), labels[tied].tolist(), strict=True))
        self._members: dict[int, list[int]] = {}
        for person, circle in self._circles.items():
            self._members.setdefault(circle, []).append(person)
        self._sizes = Counter(self._circles[p] for p in self._circles.keys() & self._days.keys())
        self._been, self._counted = {}, people.trust_changes
