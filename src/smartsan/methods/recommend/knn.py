"""User- and item-based collaborative filtering (the survey's equations 7 to 10)."""

from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array

from smartsan.methods.city.arrays import Floats, Ints
from smartsan.methods.city.matrices import rating_matrix
from smartsan.methods.recommend.latent import Penalty, standard
from smartsan.methods.recommend.linked import LinkScorer, known, similar_peoples_places
from smartsan.methods.recommend.neighbours import neighbour_sums
from smartsan.methods.recommend.scorer import FittedScorer
from smartsan.model.base import Model

_BIAS_SWEEPS = 10


class UserPearson(FittedScorer):
    """r̂ = b + Σ sim·(r − b) / (Σ sim + damping) over the k nearest, where b is the two biases.

    Neighbours are as of the last fit. The asker's own ratings are always current.
    """

    class Settings(Model):
        k: Annotated[int, Field(ge=1)] = 40
        shrinkage: Annotated[float, Field(ge=0)] = 100.0
        damping: Annotated[float, Field(ge=0)] = 0.25
        bias_penalty: Penalty = 5.0

    by_item: ClassVar[bool] = False
    centred: ClassVar[bool] = True

    def fit(self) -> None:
        ratings = rating_matrix(self.city)
        self._mean = standard(ratings.data)[0]
        people, services = ratings.tocoo().coords
        counts = np.bincount(services, minlength=ratings.shape[1]) + self.settings.bias_penalty
        bias = np.zeros(ratings.shape[0])
        for _ in range(_BIAS_SWEEPS):
            left = ratings.data - self._mean - bias[people]
            self._item_bias = np.bincount(services, left, len(counts)) / counts
            bias, residuals = self._centre(ratings)
        compared = residuals if self.centred else ratings
        self._compared = csr_array(compared.T) if self.by_item else compared
        self._by_service = csr_array(residuals.T)

    def predict(self, people: Ints, services: Ints, times: Floats | None = None) -> Floats:
        self.refresh()
        askers, asker = np.unique(people, return_inverse=True)
        services = known(services, len(self._item_bias))
        ratings = self._current_ratings(askers)
        bias, residuals = self._centre(ratings)
        k, shrinkage = self.settings.k, self.settings.shrinkage
        if self.by_item:
            total, weight = neighbour_sums(self._compared, residuals, services, asker, k, shrinkage)
        else:
            own = residuals if self.centred else ratings
            total, weight = neighbour_sums(
                self._compared, self._by_service, asker, services, k, shrinkage, own
            )
        deviation = total / np.maximum(weight + self.settings.damping, 1e-12)
        predicted: Floats = self._mean + bias[asker] + self._item_bias[services] + deviation
        return predicted.clip(0, 1)

    def _current_ratings(self, people: Ints) -> csr_array:
        log, width = self.city.log, len(self._item_bias)
        rows, counts = log.ratings_by.rows(people.tolist())
        fitted = log.service[rows] < width
        cells = np.arange(len(people)).repeat(counts)[fitted], log.service[rows[fitted]]
        return csr_array((log.rating[rows[fitted]], cells), (len(people), width))

    def _centre(self, ratings: csr_array) -> tuple[Floats, csr_array]:
        """Each person's bias, and what the biases leave of their ratings."""
        residuals, counts = ratings.copy(), np.diff(ratings.indptr)
        residuals.data -= self._mean + self._item_bias[ratings.indices]
        bias = residuals.sum(axis=1) / (counts + self.settings.bias_penalty)
        residuals.data -= bias.repeat(counts)
        return bias, residuals


class ItemPearson(UserPearson):
    by_item = True


class UserCosine(LinkScorer, UserPearson):
    """Ratings as above, by the cosine of raw ratings. Places by the cosine of sets of places."""

    centred = False
    reason = "people with places like yours go there"

    def fit(self) -> None:
        LinkScorer.fit(self)
        UserPearson.fit(self)

    def spread(self, links: csr_array, held: Floats, person: int) -> Floats:
        return similar_peoples_places(links, held, person, self.settings.k)


class ItemCosine(UserCosine):
    by_item = True
    reason = "it shares visitors with your places"

    def spread(self, links: csr_array, held: Floats, person: int) -> Floats:
        """Σ cosine with each of the user's places."""
        length = np.sqrt(np.maximum(links.sum(axis=0), 1))
        return np.asarray((links @ (held / length)) @ links / length)
