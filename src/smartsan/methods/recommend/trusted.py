"""Ratings from the people whom a user trusts: directly, or by TidalTrust or MoleTrust."""

from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array

from smartsan.methods.city.arrays import Floats, Ints
from smartsan.methods.city.people import TRUSTING
from smartsan.methods.recommend.equations import opinions
from smartsan.methods.recommend.scorer import Ask, Reasons, Scorer, Scores
from smartsan.methods.trust.frontier import trust_around
from smartsan.methods.trust.mole import mole_trust
from smartsan.methods.trust.tidal import tidal_trust
from smartsan.model.base import Model, Unit


class FriendsAverage(Scorer):
    """The plain mean of the ratings of those whom the user trusts. Where none rated, no answer."""

    centred: ClassVar[bool] = False
    """Whether a rating counts as a deviation from its giver's mean."""

    def advisers(self, person: int) -> tuple[Ints, Floats]:
        """People, and the weight of each."""
        declared = self.city.people.trusts.get(person, {})
        friends = sorted(other for other, value in declared.items() if value > TRUSTING)
        return np.array(friends, np.int64), np.ones(len(friends))

    def predict(self, people: Ints, services: Ints, times: Floats | None = None) -> Floats:
        ratings = np.full(len(people), np.nan)
        order = people.argsort(kind="stable")
        askers, starts = np.unique(people[order], return_index=True)
        for person, pairs in zip(askers.tolist(), np.split(order, starts)[1:], strict=True):
            if person in self.city.people.trusts:
                ratings[pairs] = self._advice(person)[services[pairs]]
        return ratings.clip(0, 1)

    def score(self, ask: Ask, services: Ints) -> Scores:
        advice = self._advice(ask.person)[services].clip(0, 1)
        values = np.nan_to_num(advice, nan=0.5)

        def why(at: int) -> Reasons:
            if np.isnan(advice[at]):
                return [("nobody in your web of trust has rated it", values.item(at))]
            return [(f"your web of trust puts it at {advice[at]:.0%}", values.item(at))]

        return Scores(values, lambda positions: list(map(why, positions)))

    def _advice(self, person: int) -> Floats:
        log = self.city.log
        advisers, weights = self.advisers(person)
        rows, counts = log.ratings_by.rows(advisers.tolist())
        ratings, adviser = log.rating[rows], np.arange(len(advisers)).repeat(counts)
        if self.centred and len(own := log.ratings_by.row(person)):
            means = np.bincount(adviser, ratings)[adviser] / counts[adviser]
            ratings += log.rating[own].mean() - means
        return opinions(log.service[rows], ratings, weights[adviser], self.city.services.size)


class _Propagated(FriendsAverage):
    class Settings(Model):
        horizon: Annotated[int, Field(ge=1, le=10, description="The longest chain of trust")] = 3
        threshold: Unit = Field(0.5, description="The least trust that gives someone a say")

    def infer(self, trust: csr_array) -> Floats:
        """The trust of the first person in each."""
        raise NotImplementedError

    def advisers(self, person: int) -> tuple[Ints, Floats]:
        people, trust = trust_around(self.city.people.trusts, person, self.settings.horizon)
        inferred = self.infer(trust)
        heard = inferred >= self.settings.threshold
        return people[heard], inferred[heard]


class TidalTrust(_Propagated):
    """Σ t·r / Σ t."""

    def infer(self, trust: csr_array) -> Floats:
        return tidal_trust(trust, 0, self.settings.horizon)


class MoleTrust(_Propagated):
    """The user's mean + Σ t·(r − the rater's mean) / Σ t."""

    centred = True

    def infer(self, trust: csr_array) -> Floats:
        return mole_trust(trust, 0, self.settings.horizon, self.settings.threshold)
