"""Matrix factorisation, its social forms, and the factorisation machine, as scorers."""

from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array

from smartsan.methods.city.arrays import Floats, Ints
from smartsan.methods.city.matrices import rating_matrix, trust_matrix
from smartsan.methods.recommend.context import PERIODS, UNKNOWN, periods, utc_offset
from smartsan.methods.recommend.latent import (
    FactorSettings,
    LatentSettings,
    Rank,
    Social,
    Sweeps,
    factorise,
    fit_rows,
    standard,
)
from smartsan.methods.recommend.linked import known
from smartsan.methods.recommend.machine import combine, fit_machine
from smartsan.methods.recommend.ridge import Singles
from smartsan.methods.recommend.scorer import FittedScorer
from smartsan.model.base import Model


class _Latent(FittedScorer):
    """Between fits, a user who has rated since is solved for again, against the fitted rest."""

    _mean: float
    _spread: float
    _users: Singles

    def rest(self, services: Ints, times: Floats) -> Singles:
        """Everything but the user, as one row of factors for each case."""
        raise NotImplementedError

    def fit(self) -> None:
        log = self.city.log
        self._fitted = log.current[: log.size].copy()

    def predict(self, people: Ints, services: Ints, times: Floats | None = None) -> Floats:
        self.refresh()
        log = self.city.log
        users = self._users[known(people, len(self._users))]
        newer = slice(len(self._fitted), log.size)
        for person in np.intersect1d(log.person[newer][log.current[newer]], people).tolist():
            rows = log.rows_by.row(person)
            before = rows[self._fitted[known(rows, len(self._fitted))]]
            # Adding only the change keeps what the user's trust contributed.
            users[people == person] += self._solve(rows[log.current[rows]]) - self._solve(before)
        rest = self.rest(services, np.zeros(len(people)) if times is None else times)
        ratings: Floats = self._mean + self._spread * combine([users, rest])[:, 0].astype(float)
        return np.clip(ratings, 0, 1)

    def _solve(self, rows: Ints) -> Singles:
        log, count = self.city.log, len(rows)
        standardised = (log.rating[rows] - self._mean) / self._spread
        ratings = csr_array((standardised, np.arange(count), np.array([0, count])), (1, count))
        rest = self.rest(log.service[rows], log.time[rows])
        return fit_rows(ratings, rest, self.settings.penalties(np.array([count])))


class Factorisation(_Latent):
    Settings: ClassVar[type[Model]] = FactorSettings

    def fit(self) -> None:
        super().fit()
        trust = None if self.settings.social == "none" else trust_matrix(self.city)
        model = factorise(rating_matrix(self.city), self.settings, trust)
        self._mean, self._spread = model.mean, model.spread
        self._users, self._items = model.users, model.items

    def rest(self, services: Ints, times: Floats) -> Singles:
        return self._items[known(services, len(self._items))]


class SoRec(Factorisation):
    class Settings(FactorSettings):
        social: Social = "sorec"


class SocialMF(Factorisation):
    class Settings(FactorSettings):
        social: Social = "socialmf"


class SocialRegularisation(Factorisation):
    class Settings(FactorSettings):
        social: Social = "regularisation"


class Machine(_Latent):
    """Its fields are the user, the service, the period of the week and the service's category."""

    class Settings(LatentSettings):
        factors: Rank = 8
        sweeps: Sweeps = 8

    def fit(self) -> None:
        super().fit()
        city, log, rows = self.city, self.city.log, self.city.log.rating_rows()
        self._offset = utc_offset(city)
        self._mean, self._spread = standard(log.rating[rows])
        service = log.service[rows]
        period = periods(log.time[rows], self._offset)
        self._users, self._items, self._periods, self._categories = fit_machine(
            [log.person[rows], service, period, city.services.category[service]],
            [city.people.size, city.services.size, len(PERIODS), city.services.categories.size],
            (log.rating[rows] - self._mean) / self._spread,
            self.settings,
        )
        if len(rows) and UNKNOWN not in period:
            self._periods[UNKNOWN] = self._periods[period].mean(axis=0)

    def rest(self, services: Ints, times: Floats) -> Singles:
        category = known(self.city.services.category[services], len(self._categories))
        items = self._items[known(services, len(self._items))]
        period = periods(times, self._offset)
        return combine([items, self._periods[period], self._categories[category]])
