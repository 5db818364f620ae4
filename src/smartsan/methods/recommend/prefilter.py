"""Contextual pre-filtering with generalisation, around any method (Adomavicius et al., 2005)."""

from collections.abc import Callable
from typing import Annotated

import numpy as np
from pydantic import Field

from smartsan.methods.city import City
from smartsan.methods.city.arrays import Floats, Ints
from smartsan.methods.recommend.context import PARTS, UNKNOWN, Wrapped, periods, utc_offset
from smartsan.methods.recommend.scorer import Ask, Scorer, Scores
from smartsan.model.base import Model


class _Slice:
    """The method on a city that has only the feedback of some periods."""

    def __init__(self, city: City, method: Wrapped, within: tuple[int, ...], offset: float) -> None:
        self._whole, self._within, self._offset, self._read = city.log, within, offset, 1
        self.city = city.without_feedback()
        self.scorer = method.scorer(self.city)

    def catch_up(self) -> None:
        log, rows = self._whole, np.arange(self._read, self._whole.size)
        self._read = log.size
        rows = rows[np.isin(periods(log.time[rows], self._offset), self._within)]
        self.city.load_feedback(log.entries(rows[log.person[rows] > 0]))


class Prefilter(Scorer):
    """Runs the method on the narrowest context with enough feedback, from the city and the user.

    The contexts widen from "weekend evenings" to "evenings" to all times.
    """

    class Settings(Wrapped):
        least_rows: Annotated[int, Field(ge=1, description="Feedback that a context needs")] = 500
        least_own: Annotated[int, Field(ge=0, description="How much must be the user's")] = 20

    def __init__(self, city: City, settings: Model | None = None) -> None:
        super().__init__(city, settings)
        self._whole: Scorer = self.settings.scorer(city)
        self._slices: dict[tuple[int, ...], _Slice] = {}
        self._offset = 0.0
        self._services_seen = -1

    def shortlist(self, ask: Ask) -> Ints | None:
        return self._for(ask).shortlist(ask)

    def score(self, ask: Ask, services: Ints) -> Scores:
        return self._for(ask).score(ask, services)

    def learn(self, ask: Ask, chosen: int, allowed: Callable[[Ints | None], Ints]) -> None:
        self._for(ask).learn(ask, chosen, allowed)

    def predict(self, people: Ints, services: Ints, times: Floats | None = None) -> Floats:
        """Where a context gives no answer, the next wider one is asked."""
        times = np.zeros(len(people)) if times is None else times
        ratings, period = np.full(len(people), np.nan), self._periods(times)
        log, rows = self.city.log, self.city.log.rows()
        logged = self._periods(log.time[rows])
        for each in np.unique(period).tolist():
            for within in _ladder(each):
                givers = log.person[rows[np.isin(logged, within)]]
                own = np.bincount(givers, minlength=self.city.people.size)[people]
                at = (period == each) & np.isnan(ratings) & (own >= self.settings.least_own)
                if at.any() and (scorer := self._within(within)):
                    ratings[at] = scorer.predict(people[at], services[at], times[at])
        at = np.isnan(ratings)
        ratings[at] = self._whole.predict(people[at], services[at], times[at])
        return ratings

    def _for(self, ask: Ask) -> Scorer:
        log = self.city.log
        now, *own = self._periods(np.r_[ask.time, log.time[log.rows_by.row(ask.person)]]).tolist()
        for within in _ladder(now):
            enough = sum(map(own.count, within)) >= self.settings.least_own
            if enough and (scorer := self._within(within)):
                return scorer
        return self._whole

    def _periods(self, times: Floats) -> Ints:
        if self._services_seen != self.city.services.changes:
            self._services_seen = self.city.services.changes
            if (offset := utc_offset(self.city)) != self._offset:
                self._offset, self._slices = offset, {}
        return periods(times, self._offset)

    def _within(self, within: tuple[int, ...]) -> Scorer | None:
        if within not in self._slices:
            self._slices[within] = _Slice(self.city, self.settings, within, self._offset)
        part = self._slices[within]
        part.catch_up()
        return part.scorer if part.city.log.size > self.settings.least_rows else None


def _ladder(period: int) -> list[tuple[int, ...]]:
    part = period % len(PARTS)
    return [] if period == UNKNOWN else [(period,), (part, part + len(PARTS))]
