"""Every visit and rating, with the indexes that find them by person and by service."""

import math

import numpy as np

from smartsan.methods.city.arrays import NONE, Columns, Counts, Ints, Lists

Logged = tuple[int, int, float, float | None]
"""A person, a service, a time, and a rating or None."""


class Log(Columns):
    """A row for each piece of feedback. Erased rows belong to nobody."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.size = 1
        self.person = np.zeros(1, np.int64)
        self.service = np.zeros(1, np.int64)
        self.time = np.zeros(1)
        self.rating = np.zeros(1)
        """NaN for a visit."""
        self.current = np.zeros(1, bool)
        """True for a rating that no later one has replaced."""

        self.rows_by = Lists()
        self.visited = Lists()
        """Person -> the services that they visited or rated, each once."""
        self.breadth = Counts()
        self.visitors = Counts()
        """How many services each person has been to, and how many people each service has had."""
        self.ratings_by = Lists()
        self.ratings_of = Lists()
        """Person, or service -> the rows of its current ratings."""
        self.latest_visit: dict[int, int] = {}
        """Person -> the row of their latest visit. A rating may be given from anywhere."""
        self.rating_changes = 0
        self._rating_rows: dict[int, dict[int, int]] = {}

    def add(self, person: int, service: int, time: float, rating: float | None) -> int:
        row = self.add_row()
        self.person[row], self.service[row], self.time[row] = person, service, time
        self.rating[row] = math.nan if rating is None else rating
        self.rows_by[person].append(row)
        known = self._rating_rows.setdefault(person, {})
        if service not in known:
            known[service] = NONE
            self.visited[person].append(service)
            self.breadth.add(person, 1)
            self.visitors.add(service, 1)
        earlier = known[service]
        if rating is None and time >= self.time.item(self.latest_visit.get(person, NONE)):
            self.latest_visit[person] = row
        if rating is not None and time >= self.time.item(earlier):
            if earlier:
                self.current[earlier] = False
                self.ratings_by.discard(person, earlier)
                self.ratings_of.discard(service, earlier)
            known[service] = row
            self.current[row] = True
            self.ratings_by[person].append(row)
            self.ratings_of[service].append(row)
            self.rating_changes += 1
        return row

    def has_visited(self, person: int, service: int) -> bool:
        return service in self._rating_rows.get(person, ())

    def rating_row(self, person: int, service: int) -> int:
        """The row of the person's current rating of the service, or NONE."""
        known = self._rating_rows.get(person)
        return known.get(service, NONE) if known else NONE

    def rows(self) -> Ints:
        return np.flatnonzero(self.person[: self.size])

    def entries(self, rows: Ints) -> list[Logged]:
        ratings = [None if math.isnan(rating) else rating for rating in self.rating[rows].tolist()]
        people, services, times = (c[rows].tolist() for c in (self.person, self.service, self.time))
        return list(zip(people, services, times, ratings, strict=True))

    def rating_rows(self) -> Ints:
        return np.flatnonzero(self.current[: self.size])

    def erase(self, person: int) -> None:
        for service, row in self._rating_rows.pop(person, {}).items():
            self.ratings_of.discard(service, row)
            self.breadth.add(person, -1)
            self.visitors.add(service, -1)
        rows = self.rows_by.row(person)
        for column in (self.person, self.service, self.time, self.rating, self.current):
            column[rows] = 0
        for lists in (self.rows_by, self.visited, self.ratings_by, self.latest_visit):
            lists.pop(person, None)
