"""Finds in the city's records the evidence that reliability, reputation and trust are made of."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from smartsan.methods.city.arrays import NONE, Floats, Ints
from smartsan.methods.city.log import Log
from smartsan.methods.city.people import People
from smartsan.methods.city.services import Services
from smartsan.methods.trust.frontier import trust_around
from smartsan.methods.trust.measures import agreement, reliability, reputation, trust
from smartsan.methods.trust.mole import mole_trust
from smartsan.methods.trust.tidal import tidal_trust
from smartsan.model.owners import split_owner, user_owner
from smartsan.model.parameters import TrustSettings
from smartsan.model.users import User

_HORIZON = 2
_RENEW_AFTER = 0.005
"""Reputations take one pass over all ratings, so they are renewed when this share is new."""


class TrustMeasure:
    def __init__(
        self,
        settings: TrustSettings,
        users: Mapping[str, User],
        people: People,
        services: Services,
        log: Log,
    ) -> None:
        self._settings, self._users = settings, users
        self._people, self._services, self._log = people, services, log
        self.reset()

    def reset(self) -> None:
        self._counted = 0
        self._opinions = np.zeros((2, 1))
        self._received = np.zeros((2, 1))

    def between(self, owners: Sequence[str], others: Sequence[str]) -> Floats:
        return self._trust(self._persons(owners), self._persons(others), self._providers(others))

    def in_people(self, person: int, others: Ints) -> Floats:
        """How far a person trusts each of `others`. All are slots."""
        if self._services.unlocated:
            providers = self._providers([user_owner(self._people.ids[p]) for p in others.tolist()])
        else:
            providers = np.zeros_like(others)
        trusts: Floats = self._trust(np.array([person]), others, providers)[0]
        return trusts

    def reputations(self, owners: Sequence[str]) -> Floats:
        return self._reputations(self._persons(owners), self._providers(owners))

    def of_providers(self, services: Ints) -> Floats:
        """The reputation that the provider of each service has earned by its services."""
        return self._reputations(np.zeros_like(services), self._services.provider[services])

    def _trust(self, persons: Ints, others: Ints, providers: Ints) -> Floats:
        declared = np.full((len(persons), len(others)), np.nan)
        omega = np.full((len(persons), 1), self._settings.omega)
        columns = others.tolist()
        for row, person in enumerate(persons.tolist()):
            stated = self._people.trusts.get(person)
            if stated and not stated.keys().isdisjoint(columns):
                declared[row] = [stated.get(other, math.nan) for other in columns]
            user = self._users.get(self._people.ids[person])
            if user and user.omega is not None:
                omega[row] = user.omega
        fame = self._reputations(others, providers)
        total, count = self._experience(persons, others, providers)
        known = reliability(declared, total, count, fame, self._settings.prior_weight)
        if self._settings.propagation != "none":
            inferred = np.array([self._inferred(person, columns) for person in persons.tolist()])
            known = np.where(np.isnan(known), inferred.reshape(known.shape), known)
        return trust(omega, known, fame)

    def _inferred(self, person: int, others: list[int]) -> list[float]:
        people, statements = trust_around(self._people.trusts, person, _HORIZON)
        infer = tidal_trust if self._settings.propagation == "tidal" else mole_trust
        found = dict(zip(people.tolist(), infer(statements, 0, _HORIZON).tolist(), strict=True))
        return [found.get(other, np.nan) for other in others]

    def _experience(self, persons: Ints, others: Ints, providers: Ints) -> tuple[Floats, Floats]:
        """Each pair's past: agreement on what both rated, and ratings of the other's services."""
        log = self._log
        rows, counts = log.ratings_by.rows(persons.tolist())
        shape = len(persons), len(others)
        if not len(rows):
            return np.zeros(shape), np.zeros(shape)
        # Each service takes the column of the last entry about it; column 0 is for the rest.
        services, column_of = log.service[rows], self._services.scratch
        column_of[services] = np.arange(1, len(services) + 1)
        mine = np.full((len(persons), len(services) + 1), np.nan)
        mine[np.arange(len(persons)).repeat(counts), column_of[services]] = log.rating[rows]

        rows, counts = log.ratings_by.rows(others.tolist())
        columns = column_of[log.service[rows]]
        column_of[services] = 0
        shared = columns.nonzero()[0]
        scores = agreement(mine[:, columns[shared]], log.rating[rows[shared]])
        about = np.arange(len(others)).repeat(counts)[shared]
        if providers.any():
            provider = self._services.provider[services]
            other, column = np.nonzero((providers[:, None] == provider) & (provider != NONE))
            scores, about = np.hstack([scores, mine[:, column + 1]]), np.concatenate([about, other])

        row, entry = np.nonzero(~np.isnan(scores))
        pairs, size = row * len(others) + about[entry], len(persons) * len(others)
        total = np.bincount(pairs, scores[row, entry], size).astype(float)
        return total.reshape(shape), np.bincount(pairs, None, size).reshape(shape).astype(float)

    def _reputations(self, persons: Ints, providers: Ints) -> Floats:
        if self._log.rating_changes > self._counted * (1 + _RENEW_AFTER):
            self._renew()
        # The last column is empty, and stands for everyone who came after the renewal.
        total, count = self._opinions.take(persons, 1, mode="clip") + self._received.take(
            providers, 1, mode="clip"
        )
        return reputation(total, count, self._settings.prior, self._settings.prior_weight)

    def _renew(self) -> None:
        log, rows = self._log, self._log.rating_rows()
        person, service, rating = log.person[rows], log.service[rows], log.rating[rows]
        others = np.bincount(service)[service] - 1
        their_mean = (np.bincount(service, rating)[service] - rating) / np.maximum(others, 1)
        judged = others > 0
        self._opinions = _sums(person[judged], agreement(rating, their_mean)[judged])

        provider = self._services.provider[service]
        own = np.zeros(self._services.providers.size, np.int64)
        for slot in self._services.unlocated:
            owner = self._services.providers.ids[self._services.provider[slot]]
            own[self._services.provider[slot]] = self._people.find(split_owner(owner)[1])
        fair = (provider != NONE) & (own[provider] != person)
        self._received = _sums(provider[fair], rating[fair])
        self._counted = log.rating_changes

    def _persons(self, owners: Sequence[str]) -> Ints:
        return np.array(self._people.of_owners(owners), np.int64)

    def _providers(self, owners: Sequence[str]) -> Ints:
        find = self._services.providers.slots.get
        return np.array([find(owner, NONE) for owner in owners], np.int64)


def _sums(slots: Ints, values: Floats) -> Floats:
    size = slots.max(initial=0) + 2
    return np.array([np.bincount(slots, values, size), np.bincount(slots, None, size)], float)
