"""`default`: shortlist, measure the evidence, weigh it, and learn from each first visit."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from pydantic import Field, field_validator

from smartsan.methods.city import City
from smartsan.methods.city.arrays import Floats, Ints
from smartsan.methods.recommend.default.choice import ChoiceModel, blend
from smartsan.methods.recommend.default.company import Companies, Company
from smartsan.methods.recommend.default.evidence import measure
from smartsan.methods.recommend.default.features import BY_THEME, FEATURES, THEMES
from smartsan.methods.recommend.default.reasons import explain
from smartsan.methods.recommend.default.surroundings import Surroundings
from smartsan.methods.recommend.scorer import Ask, Scorer, Scores
from smartsan.model.base import Model
from smartsan.model.times import DAY

_SMALL_CITY, _BEST_RATED = 400, 64


class Default(Scorer):
    class Settings(Model):
        learn: bool = Field(True, description="Adapt the weights to this city's visits")
        without: tuple[str, ...] = Field((), description="Themes of evidence to leave out")

        @field_validator("without")
        @classmethod
        def _known(cls, themes: tuple[str, ...]) -> tuple[str, ...]:
            if not set(themes) <= set(THEMES):
                raise ValueError(f"choose from {', '.join(THEMES)}")
            return themes

    def __init__(self, city: City, settings: Model | None = None) -> None:
        super().__init__(city, settings)
        self._model = ChoiceModel()
        self._companies = Companies(city)
        self._surroundings = Surroundings(city)
        self._left_out = [n for n, f in enumerate(FEATURES) if f.theme in self.settings.without]
        self._ratings: Scorer | None = None

    def shortlist(self, ask: Ask) -> Ints | None:
        """What is near, of interest, popular, or pointed to by the user's company."""
        city, services = self.city, self.city.services
        if len(services.details) <= _SMALL_CITY:
            return None
        popular, point = city.footfall.popular(), ask.point
        if point is None:
            if not len(popular):
                return None
            point = services.point[popular[services.located[popular].argmax()]]
        singles = [*city.footfall.recent, *services.arrivals, *services.unlocated, *ask.hints]
        found: list[Any] = [self._surroundings.of(ask, point), popular, np.array(singles, int)]
        company = self._company(ask)
        if company.friends:
            found.append(company.friends.services[company.friends.values < DAY])
        if company.ratings:
            (rated, liking), trust = company.ratings
            praise = liking * trust
            cut = (
                np.partition(praise, -_BEST_RATED)[-_BEST_RATED] if len(praise) > _BEST_RATED else 0
            )
            found.append(rated[praise >= max(cut, 0.05)])
        return np.concatenate(found)

    def score(self, ask: Ask, services: Ints) -> Scores:
        evidence, weights = self._evidence(ask, services), blend(ask.age) @ self._model.weights
        return Scores(
            weights @ evidence,
            lambda at: explain(
                self.city, ask, services[at], evidence.T[at] @ (BY_THEME * weights).T
            ),
        )

    def learn(self, ask: Ask, chosen: int, allowed: Callable[[Ints | None], Ints]) -> None:
        """A choice from outside the shortlist says nothing about the order within it."""
        if not self.settings.learn:
            return
        services = allowed(self.shortlist(ask))
        for column in (services == chosen).nonzero()[0].tolist():
            voice = self.city.footfall.voices.of(ask.person, chosen)
            self._model.observe(self._evidence(ask, services), column, blend(ask.age), voice)

    def learned(self) -> dict[str, Any]:
        return self._model.learned()

    def restore(self, learned: Mapping[str, Any]) -> None:
        self._model.restore(learned)

    def predict(self, people: Ints, services: Ints, times: Floats | None = None) -> Floats:
        from smartsan.methods.recommend.default.ratings import RatingBlend

        self._ratings = self._ratings or RatingBlend(self.city)
        return self._ratings.predict(people, services, times)

    def _company(self, ask: Ask) -> Company:
        if not isinstance(ask.memo, Company):
            ask.memo = self._companies.of(ask.user, ask.person, ask.time)
        return ask.memo

    def _evidence(self, ask: Ask, services: Ints) -> Floats:
        evidence = measure(self.city, ask, self._company(ask), services)
        if self._left_out:
            evidence[self._left_out] = 0
        return evidence
