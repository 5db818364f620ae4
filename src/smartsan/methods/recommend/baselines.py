"""The plain answers that any method should beat."""

import numpy as np

from smartsan.methods.city.arrays import Floats, Ints
from smartsan.methods.city.spatial import squared_distances
from smartsan.methods.recommend.scorer import Ask, Scorer, Scores
from smartsan.model.base import Model
from smartsan.model.times import DAY, Duration


class Popular(Scorer):
    """By the number of people who have been there."""

    def score(self, ask: Ask, services: Ints) -> Scores:
        return Scores(self.city.log.visitors[services], "many have been there")


class Trending(Scorer):
    """By visits, each counting half as much after every half-life."""

    class Settings(Model):
        half_life: Duration = DAY

    def score(self, ask: Ask, services: Ints) -> Scores:
        log = self.city.log
        rows = np.flatnonzero(log.time[: log.size] > ask.time - 20 * self.settings.half_life)
        weights = np.exp2(np.minimum(log.time[rows] - ask.time, 0) / self.settings.half_life)
        trend = np.bincount(log.service[rows], weights, self.city.services.size)
        return Scores(trend[services].astype(float), "much visited lately")


class Nearest(Scorer):
    """By kilometres from the user. What has no distance comes last."""

    def score(self, ask: Ask, services: Ints) -> Scores:
        catalogue, unknown = self.city.services, -20_000.0
        if ask.point is None:
            return Scores(np.full(len(services), unknown), "on offer")
        km = np.sqrt(squared_distances(catalogue.point[services], ask.point)) / 1000
        return Scores(np.where(catalogue.located[services], -km, unknown), "near you")


class Mean(Scorer):
    """The mean of all ratings."""

    def predict(self, people: Ints, services: Ints, times: Floats | None = None) -> Floats:
        ratings = self.city.log.rating[self.city.log.rating_rows()]
        return np.full(len(people), ratings.mean() if len(ratings) else np.nan)


class ItemMean(Scorer):
    """The mean of the service's ratings."""

    def predict(self, people: Ints, services: Ints, times: Floats | None = None) -> Floats:
        log, rows, size = self.city.log, self.city.log.rating_rows(), self.city.services.size
        counts = np.bincount(log.service[rows], None, size)
        totals = np.bincount(log.service[rows], log.rating[rows], size)
        return np.asarray(totals / np.where(counts, counts, np.nan))[services]
