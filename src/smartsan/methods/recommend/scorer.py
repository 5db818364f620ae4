"""The protocol that every method follows, ours and yours."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

import numpy as np

from smartsan.methods.city import City
from smartsan.methods.city.arrays import Floats, Ints
from smartsan.model.base import Model

Reasons = Sequence[tuple[str, float]]
"""Plain words, each with what it adds to the score."""


class Hint(NamedTuple):
    """Evidence from outside the ranker, for one user about one service."""

    strength: float
    reason: str
    until: float
    pin: bool = False


@dataclass(slots=True)
class Ask:
    """Who asks, when and where."""

    user: str
    person: int
    """The user's slot in `city.people`; 0 for a stranger."""
    time: float
    point: Floats | None = None
    """Where the user is, in the coordinates of `city.services.point`."""
    age: float = float("inf")
    """Seconds since they were seen there."""
    category: str | None = None
    hints: Mapping[int, Hint] = field(default_factory=dict)
    memo: Any = None
    """For a scorer to carry work from `shortlist` to `score`."""


@dataclass(slots=True)
class Scores:
    values: Floats
    """One for each service, the higher the better. NaN or -inf leaves a service out."""
    why: str | Callable[[list[int]], Sequence[Reasons]] = "suits you"
    """One reason for all, or a function from positions in `values` to the reasons of each."""

    def reasons(self, positions: list[int]) -> Sequence[Reasons]:
        if isinstance(self.why, str):
            return [[(self.why, float(self.values[at]))] for at in positions]
        return self.why(positions) if positions else []


class Scorer:
    """A method. Override `score` to rank places, `predict` to predict ratings, or both.

    People and services are slots: rows of `city.people` and `city.services`. A scorer reads the
    city and never changes it.
    """

    Settings: ClassVar[type[Model]] = Model
    settings: Any

    def __init__(self, city: City, settings: Model | None = None) -> None:
        self.city = city
        self.settings = settings or self.Settings()

    def score(self, ask: Ask, services: Ints) -> Scores:
        """Score services that are open and allowed. By default, by the predicted rating."""
        count = len(services)
        ratings = self.predict(np.full(count, ask.person), services, np.full(count, ask.time))
        return Scores(np.nan_to_num(ratings, nan=0.0), "you are likely to rate it well")

    def predict(self, people: Ints, services: Ints, times: Floats | None = None) -> Floats:
        """The rating, from 0 to 1, of each pair. NaN where the method cannot tell."""
        raise NotImplementedError(f"{type(self).__name__} predicts no ratings")

    def shortlist(self, ask: Ask) -> Ints | None:
        """Services to rank ahead of the rest of the city, repeats allowed. None means all."""
        return None

    def learn(self, ask: Ask, chosen: int, allowed: Callable[[Ints | None], Ints]) -> None:
        """The user is about to visit `chosen` for the first time.

        `allowed` turns a shortlist into the services that could have been recommended.
        """

    def learned(self) -> dict[str, Any]:
        """What `learn` found, as small JSON with no personal data."""
        return {}

    def restore(self, learned: Mapping[str, Any]) -> None:
        """Take back what `learned` gave."""


class FittedScorer(Scorer):
    """A method that is fitted in one go, and again whenever the city has grown by 2%."""

    _fitted_at: tuple[int, int, int] | None = None

    def fit(self) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        """Call this first in `score` and `predict`. Slots newer than the fit are unknown to it."""
        city = self.city
        now = city.log.size, city.people.trust_changes, city.services.changes
        if self._fitted_at is None or any(
            count > 1.02 * then for count, then in zip(now, self._fitted_at, strict=True)
        ):
            self.fit()
            self._fitted_at = now
