"""Contextual post-filtering, around any method (Panniello et al., 2009)."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from smartsan.methods.city import City
from smartsan.methods.city.arrays import Floats, Ints
from smartsan.methods.recommend.context import PERIODS, UNKNOWN, Wrapped, periods, utc_offset
from smartsan.methods.recommend.linked import known
from smartsan.methods.recommend.scorer import Ask, FittedScorer, Reasons, Scorer, Scores
from smartsan.model.base import Model

_CROWD = 5
"""With fewer visitors, a place's busy hours would tell when one of them was there."""


class Postfilter(FittedScorer):
    """Runs the method on everything, then adjusts its answer to the period.

    A score is weighed by the service's lift: the period's share of its feedback, against that
    share in the whole city. A rating moves by how the service's ratings differ in the period.
    """

    class Settings(Wrapped):
        prior: Annotated[float, Field(gt=0, description="Average feedback mixed in")] = 10.0
        strength: Annotated[float, Field(ge=0, le=10, description="Power of the lift")] = 1.0
        least_lift: Annotated[float, Field(ge=0, description="Below it, a service is dropped")] = 0

    def __init__(self, city: City, settings: Model | None = None) -> None:
        super().__init__(city, settings)
        self._method: Scorer = self.settings.scorer(city)

    def fit(self) -> None:
        log, prior, size = self.city.log, self.settings.prior, self.city.services.size
        self._offset = utc_offset(self.city)

        def by_period(rows: Ints, weights: Floats | None = None) -> Floats:
            cells = log.service[rows] * len(PERIODS) + periods(log.time[rows], self._offset)
            sums = np.bincount(cells, weights, size * len(PERIODS)).reshape(size, -1).astype(float)
            sums[:, UNKNOWN] = 0
            return sums

        rows = log.rows()
        counts = by_period(rows) * (log.visitors[np.arange(size)] >= _CROWD)[:, None]
        usual = (counts.sum(axis=0) + 1) / (counts.sum() + len(PERIODS))
        self._lift = (counts / usual + prior) / (counts.sum(axis=1, keepdims=True) + prior)
        self._lift[:, UNKNOWN] = 1

        rows = log.rating_rows()
        counts, sums = by_period(rows), by_period(rows, log.rating[rows])
        means = sums.sum(axis=1, keepdims=True) / counts.sum(axis=1, keepdims=True).clip(1)
        self._shift = (sums - counts * means) / (counts + prior)

    def score(self, ask: Ask, services: Ints) -> Scores:
        self.refresh()
        period = periods(np.array([ask.time]), self._offset).item()
        lift = self._lift[known(services, len(self._lift)), period]
        plain = self._method.score(ask, services)
        # Dividing a negative score keeps a busy service ahead, whatever the method's scale.
        values = plain.values * lift ** (self.settings.strength * np.sign(plain.values))
        values[lift < self.settings.least_lift] = -np.inf

        def why(positions: list[int]) -> list[Reasons]:
            found: list[Reasons] = []
            for at, reasons in zip(positions, plain.reasons(positions), strict=True):
                change = values.item(at) - plain.values.item(at)
                words = f"{'busier' if change > 0 else 'quieter'} than most on {PERIODS[period]}"
                found.append(sorted([*reasons, *[(words, change)] * bool(change)], key=_by_weight))
            return found

        return Scores(values, why)

    def predict(self, people: Ints, services: Ints, times: Floats | None = None) -> Floats:
        self.refresh()
        ratings = self._method.predict(people, services, times)
        if times is None:
            return ratings
        period = periods(times, self._offset)
        shift: Floats = self._shift[known(services, len(self._shift)), period]
        return np.clip(ratings + shift, 0, 1)

    def shortlist(self, ask: Ask) -> Ints | None:
        return self._method.shortlist(ask)

    def learn(self, ask: Ask, chosen: int, allowed: Callable[[Ints | None], Ints]) -> None:
        self._method.learn(ask, chosen, allowed)

    def learned(self) -> dict[str, Any]:
        return self._method.learned()

    def restore(self, learned: Mapping[str, Any]) -> None:
        self._method.restore(learned)


def _by_weight(reason: tuple[str, float]) -> float:
    return -reason[1]
