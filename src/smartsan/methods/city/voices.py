"""How much one person's feedback on a service counts for strangers. Fake profiles get little.

People are not independent witnesses if they form a *circle*, all reaching each other by declared
trust, or an *intake*, all new in the same month. The n-th of them to come to a service has the
voice 1/n, unless they are most of the city.
"""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from smartsan.methods.city.log import Log
from smartsan.methods.city.people import TRUSTING, People
from smartsan.model.times import DAY

_MONTH = 30 * DAY
_RENEW_AFTER = 0.02


@dataclass(slots=True)
class _Bloc:
    active: int = 0
    """Its members who have given feedback."""
    been: Counter[int] = field(default_factory=Counter)
    """How many of them each service has had."""


class Voices:
    def __init__(self, people: People, log: Log) -> None:
        self._people, self._log = people, log
        self._month = 0
        """The city's own clock: backdating one's feedback does not make one older."""
        self._intakes = _Bloc(), _Bloc()
        """Last month's and this month's. After that, people are established."""
        self._joined: dict[int, int] = {}
        self._circles: dict[int, _Bloc] = {}
        self._counted = 0

    def of(self, person: int, service: int) -> float:
        new = not self._log.has_visited(person, service)
        most, ahead = len(self._joined) / 2, 1
        circle, intake = self._blocs(person)
        if circle and circle.active <= most:
            ahead = max(ahead, circle.been.get(service, 0) + new)
        if intake and self._intakes[0].active + self._intakes[1].active <= most:
            ahead = max(ahead, intake.been.get(service, 0) + new)
        return 1 / ahead

    def take(self, person: int, service: int, time: float) -> float:
        """Count feedback that the log is about to take, and give its voice."""
        month = int(time // _MONTH)
        if month > self._month:
            last = self._intakes[1] if month == self._month + 1 else _Bloc()
            self._month, self._intakes = month, (last, _Bloc())
        voice, first = self.of(person, service), person not in self._joined
        self._joined.setdefault(person, self._month)
        if not self._log.has_visited(person, service):
            for bloc in self._blocs(person):
                if bloc:
                    bloc.active += first
                    bloc.been[service] = bloc.been.get(service, 0) + 1
        return voice

    def erase(self, person: int) -> None:
        """Call this while the log still holds the person's rows."""
        intake = self._blocs(person)[1]
        if self._joined.pop(person, None) is not None and intake:
            intake.active -= 1
            intake.been -= Counter(self._log.visited.row(person).tolist())
        self._circles, self._counted = {}, 0

    def _blocs(self, person: int) -> tuple[_Bloc | None, _Bloc | None]:
        if self._people.trust_changes > self._counted * (1 + _RENEW_AFTER):
            self._find_circles()
        months = self._month - self._joined.get(person, self._month)
        return self._circles.get(person), self._intakes[1 - months] if months < 2 else None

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
        sizes = np.bincount(labels)
        circles = {label: _Bloc() for label in np.flatnonzero(sizes > 1).tolist()}
        self._circles, self._counted = {}, people.trust_changes
        for person in np.flatnonzero(sizes[labels] > 1).tolist():
            circle = self._circles[person] = circles[labels.item(person)]
            circle.active += person in self._joined
            circle.been.update(self._log.visited.get(person, ()))
