"""The feedback that speaks for a service, and how loudly each person's counts for strangers."""

import math
from array import array
from collections import deque

import numpy as np

from smartsan.methods.city.arrays import NONE, Columns, Ints, Lists
from smartsan.methods.city.log import Log
from smartsan.methods.city.moves import Moves
from smartsan.methods.city.services import Services
from smartsan.methods.city.tallies import Entry, Tallies
from smartsan.methods.city.voices import Voices
from smartsan.model.times import HOUR

NEUTRAL = 0.5
"""Someone who rates a service below this takes back their visits to it."""
_POPULAR, _RECENT = 96, 32
_LOOK_BACK = (1, 2, 4, 8)
_OUTING = 6 * HOUR


class Footfall(Columns):
    """Its rows are the log's. They hold what each added to the tallies, so it can be undone."""

    def __init__(self, log: Log, services: Services, voices: Voices) -> None:
        self.voice = np.zeros(1)
        self._first = np.zeros(1, bool)
        self._travel = np.zeros(1)
        self._category = np.zeros(1, np.int64)

        self.tallies = Tallies()
        self.moves = Moves()
        self.trail = Lists()
        self.firsts = Lists()
        """Person -> the rows that count as visits, and the first of them at each service."""
        self.visitors = Lists()
        """Service -> the people whose visits count."""
        self.recent: deque[int] = deque(maxlen=_RECENT)
        self._log, self._services, self.voices = log, services, voices
        self._popular: Ints = np.zeros(0, np.int64)
        self._popular_at = 0

    def add(self, person: int, service: int, time: float, rating: float | None) -> None:
        log = self._log
        known, earlier = log.has_visited(person, service), log.rating_row(person, service)
        voice = self.voices.take(person, service, time)
        row = log.add(person, service, time, rating)
        self.add_row()
        self.voice[row] = voice
        self._category[row] = self._services.category.item(service)
        current = log.rating_row(person, service)
        if current == row:
            if earlier:
                self._tally_rating(earlier, -1)
            self._tally_rating(row, 1)
        counted = known and not self._is_low(earlier)
        if self._is_low(current):
            if counted:
                rows = self.trail.row(person)
                self._take_back(person, rows[log.service[rows] == service])
        elif rating is None or not counted:
            self._count(row, person, service, first=not counted)

    def erase(self, person: int) -> None:
        """Call this while the log still holds the person's rows."""
        rows = self._log.rows_by.row(person)
        self._take_back(person, self.trail.row(person))
        for row in self._log.ratings_by.row(person).tolist():
            self._tally_rating(row, -1)
        for column in (self.voice, self._first, self._travel, self._category):
            column[rows] = 0
        del self.trail[person], self.firsts[person]
        self.voices.erase(person)
        self.tallies.settle()
        self.recent.clear()
        self._popular_at = 0

    def popular(self) -> Ints:
        """The services most visited of late. `recent` covers what came since it was drawn up."""
        if not self._popular_at or self.size - self._popular_at > _RECENT:
            lately = self.tallies.lately()
            cut = np.partition(lately, -_POPULAR)[-_POPULAR] if len(lately) > _POPULAR else 0
            self._popular, self._popular_at = np.flatnonzero(lately > max(cut, 1e-9)), self.size
        return self._popular

    def _is_low(self, row: int) -> bool:
        return row != NONE and self._log.rating.item(row) < NEUTRAL

    def _count(self, row: int, person: int, service: int, first: bool) -> None:
        if first:
            self._first[row], self._travel[row] = True, self._travel_to(person, service)
            if self.voice.item(row) == 1:
                self.moves.add(person, self._stops_before(person, row), service)
            self.firsts[person].append(row)
            self.visitors[service].append(person)
        self.trail[person].append(row)
        self.recent.append(service)
        self._tally_visit(row, 1)

    def _stops_before(self, person: int, row: int) -> set[int]:
        """The last stop, and the two before it if they were on the same outing."""
        log, rows = self._log, self.trail[person][-3:]
        since = log.time.item(row) - _OUTING
        return {log.service.item(r) for r in rows if r == rows[-1] or log.time.item(r) > since}

    def _travel_to(self, person: int, service: int) -> float:
        """How far the service is from the person's earlier stops: the mean of log(km + 0.3)."""
        sites, trail = self._services.sites, self.trail[person]
        stops = [self._log.service.item(trail[-back]) for back in _LOOK_BACK if back <= len(trail)]
        points = [self._services.point[stop].tolist() for stop in stops if stop in sites]
        if not points or service not in sites:
            return 0.0
        here = self._services.point[service].tolist()
        logs = [math.log(min(math.dist(here, point), 30_000) / 1000 + 0.3) for point in points]
        return sum(logs) / len(logs) - 1

    def _take_back(self, person: int, rows: Ints) -> None:
        gone = set(rows.tolist())
        self.moves.take_back(person, set(self._log.service[rows].tolist()))
        for row in gone:
            self._tally_visit(row, -1)
            if self._first[row]:
                self.visitors.discard(self._log.service.item(row), person)
        for lists in (self.trail, self.firsts):
            lists[person] = array("q", [row for row in lists[person] if row not in gone])

    def _tally_visit(self, row: int, sign: int) -> None:
        voice = sign * self.voice.item(row)
        first = voice * self._first.item(row)
        self.tallies.add(Entry(*self._about(row), voice, first, first * self._travel.item(row)))

    def _tally_rating(self, row: int, sign: int) -> None:
        voice = sign * self.voice.item(row)
        liking = voice * (self._log.rating.item(row) - NEUTRAL)
        self.tallies.add(Entry(*self._about(row), raters=voice, liking=liking))

    def _about(self, row: int) -> tuple[int, int, float]:
        return self._log.service.item(row), self._category.item(row), self._log.time.item(row)
