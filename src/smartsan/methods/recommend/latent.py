"""Biased matrix factorisation by alternating least squares, with three ways to use trust.

A row of factors is a bias and then a vector. Ratings are standardised first, so the same
penalties suit any scale.
"""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from scipy.sparse import csr_array, diags_array, hstack

from smartsan.methods.arrays import Floats
from smartsan.methods.recommend.ridge import Singles, ridge_rows
from smartsan.model.base import Model

Penalty = Annotated[float, Field(ge=0.01, le=1e6)]
Rank = Annotated[int, Field(ge=1, le=128)]
Sweeps = Annotated[int, Field(ge=1, le=200)]
Social = Literal["none", "sorec", "socialmf", "regularisation"]


class LatentSettings(Model):
    factors: Rank = 12
    sweeps: Sweeps = 10
    penalty: Penalty = 11.0
    penalty_per_rating: Annotated[float, Field(ge=0, le=1e3)] = 0.015
    bias_penalty: Penalty = 4.0
    seed: Annotated[int, Field(ge=0)] = 0

    def penalties(self, counts: NDArray[np.integer]) -> Singles:
        """For each factor of rows that have so many ratings."""
        penalty = np.empty((len(counts), 1 + self.factors), dtype=np.float32)
        penalty[:, 0] = self.bias_penalty
        penalty[:, 1:] = self.penalty + self.penalty_per_rating * counts[:, None]
        return penalty

    def start(self, rows: int) -> Singles:
        factors = np.random.default_rng(self.seed).normal(0, 0.1, (rows, 1 + self.factors))
        factors[:, 0] = 0
        return factors.astype(np.float32)


class FactorSettings(LatentSettings):
    social: Social = "none"
    social_weight: Annotated[float, Field(ge=0, le=1e4)] = 0.5


@dataclass(frozen=True)
class Factors:
    mean: float
    spread: float
    users: Singles
    items: Singles

    def predict(self, users: Singles, items: Singles) -> Floats:
        """The ratings for rows of user factors and rows of item factors."""
        inner = np.einsum("...k,...k->...", users[..., 1:], items[..., 1:])
        return np.asarray(self.mean + self.spread * (users[..., 0] + items[..., 0] + inner), float)


def factorise(
    ratings: csr_array, settings: FactorSettings, trust: csr_array | None = None
) -> Factors:
    """Fits users × items ratings. `trust` is users × users, for the social options.

    >>> model = factorise(csr_array([[5.0, 1.0], [4.0, 0.0]]), FactorSettings())
    >>> liked, disliked = model.predict(model.users[1], model.items)
    >>> bool(liked > disliked)
    True
    """
    mean, spread = standard(ratings.data)
    by_user = _like(ratings, (ratings.data - mean) / spread)
    by_item = csr_array(by_user.T)
    if trust is None or settings.social == "none":
        trust = csr_array((ratings.shape[0],) * 2)
    users = settings.start(ratings.shape[0])
    user_penalty = settings.penalties(np.diff(by_user.indptr))
    item_penalty = settings.penalties(np.diff(by_item.indptr))

    if settings.social == "sorec":
        trusted = _sorec_targets(trust)
        by_trustee = csr_array(trusted.T)
        trustee_penalty = settings.penalties(np.diff(by_trustee.indptr))[:, 1:]
        both = csr_array(hstack([by_user, trusted], format="csr"))
        weights = _like(both, np.where(both.indices < ratings.shape[1], 1, settings.social_weight))
        votes = _like(by_trustee, np.full(trusted.nnz, settings.social_weight))
    else:
        coupling = settings.social_weight * _coupling(settings.social, trust, by_user)
        # Each user moves as if the others stood still. Holding them to their last place by this
        # much makes every such sweep lower the loss.
        hold = abs(coupling).sum(axis=1)[:, None].astype(np.float32)
        vector = np.arange(1 + settings.factors) > 0

    for _ in range(settings.sweeps):
        items = fit_rows(by_item, users, item_penalty)
        if settings.social == "sorec":
            trustees = ridge_rows(votes, by_trustee.data, users[:, 1:], trustee_penalty)
            offsets = np.pad(items[:, 0], (0, len(trustees)))
            features = np.vstack([with_intercept(items), np.pad(trustees, ((0, 0), (1, 0)))])
            users = ridge_rows(weights, both.data - offsets[both.indices], features, user_penalty)
        else:
            pull = (hold * users - coupling @ users).astype(np.float32)
            users = fit_rows(by_user, items, user_penalty + hold * vector, pull * vector)
    return Factors(mean, spread, users, items)


def fit_rows(
    ratings: csr_array, others: Singles, penalty: Singles, pull: Singles | float = 0.0
) -> Singles:
    """The best factors for each row of standardised ratings, given those of the columns."""
    targets = ratings.data - others[ratings.indices, 0]
    weights = _like(ratings, np.ones(ratings.nnz))
    return ridge_rows(weights, targets.astype(np.float32), with_intercept(others), penalty, pull)


def standard(ratings: Floats) -> tuple[float, float]:
    """The mean and the spread that standardise these ratings."""
    if not len(ratings):
        return 0.5, 1.0
    return float(ratings.mean()), float(ratings.std()) if np.ptp(ratings) > 1e-9 else 1.0


def _sorec_targets(trust: csr_array) -> csr_array:
    """Trust counts for less from one who trusts many, and for more in one whom many trust."""
    given = np.repeat(np.diff(trust.indptr), np.diff(trust.indptr))
    received = np.bincount(trust.indices, minlength=trust.shape[0])[trust.indices]
    return _like(trust, trust.data * np.sqrt(received / (given + received)))


def _coupling(social: str, trust: csr_array, ratings: csr_array) -> csr_array:
    """The matrix L of the social penalty tr(UᵀLU)."""
    if social == "socialmf":
        given = trust.sum(axis=1)
        gap = diags_array(1.0 * (given > 0)) - diags_array(1 / np.maximum(given, 1e-9)) @ trust
        return csr_array(gap.T @ gap)
    alike = _like(trust, trust.data * (1 + _correlations(trust, ratings)) / 2)
    alike = alike + alike.T
    return csr_array(diags_array(alike.sum(axis=1)) - alike)


def _correlations(trust: csr_array, ratings: csr_array) -> Floats:
    """Pearson's correlation between the ratings at the two ends of each link."""
    counts = np.diff(ratings.indptr)
    centred = _like(ratings, ratings.data - np.repeat(ratings.sum(axis=1) / counts.clip(1), counts))
    one = centred[np.repeat(np.arange(trust.shape[0]), np.diff(trust.indptr))]
    other = centred[trust.indices]
    norms = (one**2 * other.astype(bool)).sum(axis=1) * (other**2 * one.astype(bool)).sum(axis=1)
    return np.asarray((one * other).sum(axis=1) / np.sqrt(norms + 1e-12))


def with_intercept(factors: Singles) -> Singles:
    features = factors.copy()
    features[:, 0] = 1
    return features


def _like(pattern: csr_array, values: NDArray[np.floating]) -> csr_array:
    return csr_array((values.astype(np.float32), pattern.indices, pattern.indptr), pattern.shape)
