"""Equations 1 and 2 of the SMARTSAN paper, on arrays. NaN stands for the paper's NULL."""

import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float64]


def agreement(rating: _Floats, other: _Floats) -> _Floats:
    """1 for equal ratings, falling to 0 when they are half the scale apart."""
    return np.asarray(np.maximum(1 - 2 * np.abs(rating - other), 0))


def reputation(total: _Floats, count: _Floats, prior: float, prior_weight: float) -> _Floats:
    """Equation 1: the mean of `count` pieces of feedback that sum to `total`, and of the prior.

    >>> reputation(np.array([0.0, 3.0]), np.array([0.0, 3.0]), 0.5, 3)
    array([0.5 , 0.75])
    """
    mean = (total + prior * prior_weight) / np.maximum(count + prior_weight, 1e-12)
    return np.where(count > 0, mean, prior)


def reliability(
    declared: _Floats, total: _Floats, count: _Floats, expected: _Floats, prior_weight: float
) -> _Floats:
    """Declared trust where there is some, else the mean of the pair's experience, else NULL.

    The mean starts from what is `expected`, so that one disagreement ends no acquaintance.
    """
    mean = (total + expected * prior_weight) / np.maximum(count + prior_weight, 1e-12)
    return np.where(np.isnan(declared), np.where(count > 0, mean, np.nan), declared)


def trust(omega: _Floats | float, reliability: _Floats, reputation: _Floats) -> _Floats:
    """Equation 2: ω·reliability + (1 − ω)·reputation, or the reputation with no reliability.

    >>> trust(0.75, np.array([1.0, np.nan]), np.array([0.6, 0.6]))
    array([0.9, 0.6])
    """
    mixed = omega * reliability + (1 - omega) * reputation
    return np.where(np.isnan(reliability), reputation, mixed)
