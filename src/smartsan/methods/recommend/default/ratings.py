"""The default's predicted ratings: two biases, plus a blend of corrections to them."""

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import lsqr

from smartsan.methods.city import City
from smartsan.methods.city.arrays import Floats, Ints
from smartsan.methods.city.matrices import trust_matrix
from smartsan.methods.recommend.factorisation import Factorisation
from smartsan.methods.recommend.knn import ItemPearson, UserPearson
from smartsan.methods.recommend.latent import standard
from smartsan.methods.recommend.linked import known
from smartsan.methods.recommend.ridge import ridge_rows
from smartsan.methods.recommend.scorer import FittedScorer

# In the order of `_Terms.of`: the user's bias, the service's, its audience, trusted people, the
# user's leanings, similar people, similar services, and factorisation.
_START = np.array([1.0, 0.9, 0.5, 0.3, 0.6, 0.35, 0.4, 0.4])
_CONFIDENCE = 20.0
_HELD_OUT = 8
_BIAS_PENALTY, _BIAS_SWEEPS = 5.0, 10
_TRAITS = 16


class RatingBlend(FittedScorer):
    """The blend's weights are fitted to every eighth rating, as predicted from the others."""

    def fit(self) -> None:
        log, rows = self.city.log, self.city.log.rating_rows()
        held, rest = (
            rows[_HELD_OUT - 1 :: _HELD_OUT],
            np.delete(rows, np.s_[_HELD_OUT - 1 :: _HELD_OUT]),
        )
        self._terms, self._weights = _Terms(self.city), _START
        if len(held):
            twin = self.city.without_feedback()
            twin.load_feedback(log.entries(rest))
            trial = _Terms(twin)
            terms = trial.of(log.person[held], log.service[held])
            left = (log.rating[held] - trial.mean) / trial.spread - _START @ terms
            precision = terms @ terms.T + _CONFIDENCE * np.eye(len(_START))
            self._weights = _START + np.linalg.solve(precision, terms @ left)

    def predict(self, people: Ints, services: Ints, times: Floats | None = None) -> Floats:
        self.refresh()
        terms = self._terms
        ratings: Floats = terms.mean + terms.spread * (self._weights @ terms.of(people, services))
        return ratings.clip(0, 1)


class _Terms:
    """Everything is in standard deviations of the ratings."""

    def __init__(self, city: City) -> None:
        log, rows = city.log, city.log.rating_rows()
        person, service = log.person[rows], log.service[rows]
        self._shape = people, services = city.people.size, city.services.size
        self.mean, self.spread = standard(log.rating[rows])
        rating = (log.rating[rows] - self.mean) / self.spread
        given, received = np.bincount(person, None, people), np.bincount(service, None, services)
        self._lenience = np.zeros(people)
        for _ in range(_BIAS_SWEEPS):
            praise = np.bincount(service, rating - self._lenience[person], services)
            self._quality = praise / (received + _BIAS_PENALTY)
            left = rating - self._quality[service]
            self._lenience = np.bincount(person, left, people) / (given + _BIAS_PENALTY)

        self._rated = csr_array((np.ones(len(rows)), (person, service)), self._shape)
        self._left = csr_array((left - self._lenience[person], (person, service)), self._shape)
        self._trust = trust_matrix(city)
        self._audience = _from_audience(self._rated, praise.astype(float), received)
        self._traits = _traits(self._rated, given, received)
        penalty = np.ones((people, self._traits.shape[1]), np.float32)
        self._leanings = ridge_rows(
            self._rated.astype(np.float32),
            self._left.data.astype(np.float32),
            self._traits.astype(np.float32),
            penalty,
        )
        self._models = UserPearson(city), ItemPearson(city), Factorisation(city)

    def of(self, people: Ints, services: Ints) -> Floats:
        predicted = np.array([model.predict(people, services) for model in self._models])
        people, services = known(people, self._shape[0]), known(services, self._shape[1])
        biases = self._lenience[people], self._quality[services]
        # Equation 3 on what the biases leave, with a constant in the divisor.
        trust = self._trust[people]
        total, weight = (
            trust.multiply(m.T.tocsr()[services]).sum(axis=1) for m in (self._left, self._rated)
        )
        leaning = np.einsum("ij,ij->i", self._leanings[people], self._traits[services])
        corrections = (predicted - self.mean) / self.spread - sum(biases)
        return np.vstack(
            [*biases, self._audience[services], total / (weight + 2), leaning, corrections]
        )


def _from_audience(rated: csr_array, praise: Floats, received: Ints) -> Floats:
    """For a service with few ratings: how good the others are that its raters chose to rate."""
    count = np.maximum(received, 1)
    audience = diags_array(count**-0.5) @ rated.T
    sure = np.sqrt(received / (received + _BIAS_PENALTY))
    taste = lsqr(diags_array(sure) @ audience, sure * praise / count, damp=2)[0]
    return np.asarray(audience @ taste * _BIAS_PENALTY / (received + _BIAS_PENALTY))


def _traits(rated: csr_array, given: Ints, received: Ints) -> Floats:
    """Each service's fame, and its place among the main patterns in who rates what."""
    links = diags_array((given + _BIAS_PENALTY) ** -0.5) @ rated
    patterns = np.random.default_rng(0).normal(size=(rated.shape[0], _TRAITS))
    for _ in range(4):
        patterns = np.linalg.qr(links @ (links.T @ patterns))[0]
    places = links.T @ patterns
    places /= np.linalg.norm(places, axis=1, keepdims=True) + 0.05
    fame = np.log1p(received)
    fame = (fame - fame @ received / max(1, received.sum())) * 0.2
    return np.column_stack([fame, places * 0.45])
