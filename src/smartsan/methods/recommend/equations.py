"""Equations 3 and 4 of the SMARTSAN paper, exactly: `smartsan-no-groups` and `smartsan`."""

import numpy as np
from pydantic import Field

from smartsan.methods.city.arrays import Floats, Ints
from smartsan.methods.recommend.mates import weighs_as_mate
from smartsan.methods.recommend.scorer import Ask, Reasons, Scorer, Scores
from smartsan.model.base import Model, Unit
from smartsan.model.owners import user_owner
from smartsan.model.positions import on_sphere


def opinions(about: Ints, ratings: Floats, trust: Floats, size: int) -> Floats:
    """Σ t·rate / Σ t for each of `size` services, and NaN where no trusted rating is `about` it."""
    weight = np.bincount(about, trust, size)
    return np.bincount(about, trust * ratings, size) / np.where(weight > 0, weight, np.nan)


class Equation3(Scorer):
    """r(u,s) = ψ·sim(u,k) + (1 − ψ)·Σ t(u,v)·rate(v,s) / Σ t(u,v)."""

    def score(self, ask: Ask, services: Ints) -> Scores:
        city, psi = self.city, self.city.parameters.ranker.psi
        alike = psi * city.services.similarity(city.features(user_owner(ask.user)), services)
        opinion = self._opinion(ask.person, services)
        unrated = np.isnan(opinion)
        opinion = np.where(unrated, city.measure.of_providers(services), opinion)

        def why(at: int) -> Reasons:
            words = "not yet rated; its provider's reputation is" if unrated[at] else "rated"
            parts = [(f"{words} {opinion[at]:.0%}", (1 - psi) * opinion.item(at))]
            parts += [("matches your interests", alike.item(at))] * bool(alike[at])
            return sorted(parts, key=lambda part: -part[1])

        return Scores(alike + (1 - psi) * opinion, lambda positions: list(map(why, positions)))

    def predict(self, people: Ints, services: Ints, times: Floats | None = None) -> Floats:
        """Where the user or the service has no profile, the opinion stands alone."""
        city, psi = self.city, self.city.parameters.ranker.psi
        ratings = np.empty(len(people))
        order = people.argsort(kind="stable")
        for pairs in np.split(order, np.flatnonzero(np.diff(people[order])) + 1):
            if len(pairs):
                person, asked = people.item(pairs[0]), services[pairs]
                ratings[pairs] = self._opinion(person, asked)
                if features := city.features(user_owner(city.people.ids[person])):
                    described = [bool(city.services.terms_at(slot)) for slot in asked.tolist()]
                    alike = city.services.similarity(features, asked)
                    ratings[pairs] += psi * (alike - ratings[pairs]) * described
        return ratings

    def _opinion(self, person: int, services: Ints) -> Floats:
        log = self.city.log
        rows, counts = log.ratings_of.rows(services.tolist())
        raters, about = log.person[rows], np.arange(len(services)).repeat(counts)
        trust = np.where(raters == person, 0, self._trust(person, raters, about))
        return opinions(about, log.rating[rows], trust, len(services))

    def _trust(self, person: int, raters: Ints, about: Ints) -> Floats:
        """The weight of each rating, given by one of `raters` `about` a service."""
        distinct, which = np.unique(raters, return_inverse=True)
        return self.city.measure.in_people(person, distinct)[which]


class Equation4(Equation3):
    """Equation 3 with t = 1 for the user's groups, and the services near them first."""

    class Settings(Model):
        poor: Unit = Field(0.3, description="Near services below this score get no precedence")

    def shortlist(self, ask: Ask) -> Ints | None:
        city = self.city
        groups = city.groups_of(user_owner(ask.user))
        if not groups:
            return None
        slots = np.flatnonzero(city.services.running & city.services.located)
        centres = np.array([on_sphere(group.lat, group.lon) for group in groups])
        gaps = np.linalg.norm(city.services.point[slots, None] - centres, axis=2).min(axis=1)
        near = slots[gaps <= city.parameters.groups.reach_m]
        return np.asarray(near[self.score(ask, near).values >= self.settings.poor])

    def _trust(self, person: int, raters: Ints, about: Ints) -> Floats:
        city = self.city
        mates = city.group_mates(city.people.ids[person])
        by_friend = np.isin(raters, list(city.people.friends.get(person, ())))
        grouped = weighs_as_mate(city, len(mates), np.isin(raters, mates), by_friend, about)
        return np.where(grouped, 1.0, super()._trust(person, raters, about))
