"""A softmax choice among services, fitted by online Newton steps."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from smartsan.methods.city.arrays import Floats
from smartsan.methods.recommend.default.features import FEATURES, FRESHNESS

_KNOTS = [math.log(age) for age in FRESHNESS]
_BATCH = 16
_MEMORY = 3000
"""Old choices fade over this many new ones, so the weights follow a city that changes."""
_CONFIDENCE = 30.0
# Weights for different ages of the position are believed to move together.
_PRIOR = _CONFIDENCE * np.kron(np.linalg.inv(np.eye(len(_KNOTS)) + 1) * 2, np.eye(len(FEATURES)))
_START = np.array([feature.start for feature in FEATURES]).T
_LEAST = np.tile([feature.least for feature in FEATURES], len(_KNOTS))
_MOST = np.tile([feature.most for feature in FEATURES], len(_KNOTS))


def blend(age: float) -> Floats:
    """The share of each set of weights for a position this many seconds old."""
    at = math.log(age + 30)
    young, middle, old = _KNOTS
    first = min(1.0, max(0.0, (middle - at) / (middle - young)))
    last = min(1.0, max(0.0, (at - middle) / (old - middle)))
    return np.array([first, 1 - first - last, last])


class ChoiceModel:
    def __init__(self) -> None:
        self.weights = _START.copy()
        self._curvature = np.zeros_like(_PRIOR)
        self._waiting: list[tuple[Floats, Floats, Floats]] = []
        self._choices = 0

    def observe(self, evidence: Floats, chosen: int, shares: Floats, weight: float) -> None:
        """Of the services in the columns of `evidence`, somebody picked `chosen`."""
        scores = shares @ self.weights @ evidence
        chances = np.exp(scores - scores.max())
        chances /= chances.sum()
        spread = evidence - (evidence @ chances)[:, None]
        surprise = spread[:, chosen]
        # A choice that the model thought impossible adds curvature too, which bounds its step.
        chances[chosen] += 0.1
        self._waiting.append((shares, weight * surprise, weight * ((spread * chances) @ spread.T)))
        self._choices += 1
        if len(self._waiting) >= _BATCH:
            self._step()

    def _step(self) -> None:
        shares, surprises, spreads = map(np.array, zip(*self._waiting, strict=True))
        self._waiting.clear()
        pairs = shares[:, :, None] * shares[:, None, :]
        added = np.tensordot(pairs, spreads, (0, 0)).transpose(0, 2, 1, 3).reshape(_PRIOR.shape)
        self._curvature = self._curvature * (1 - _BATCH / _MEMORY) + added
        slope, now = (shares.T @ surprises).ravel(), self.weights.ravel()
        precision = self._curvature + _PRIOR
        step = np.linalg.solve(precision, slope)
        # Weights that would cross a bound stop there, and the others make up for it.
        free = np.ones(len(now), bool)
        while (crossing := free & ((now + step < _LEAST) | (now + step > _MOST))).any():
            free &= ~crossing
            step = np.where(free, 0, (now + step).clip(_LEAST, _MOST) - now)
            rest = (slope - precision @ step)[free]
            step[free] = np.linalg.solve(precision[free][:, free], rest)
        self.weights = (now + step).clip(_LEAST, _MOST).reshape(_START.shape)

    def learned(self) -> dict[str, Any]:
        names = [feature.name for feature in FEATURES]
        certainty = self._curvature.diagonal().reshape(_START.shape)
        return {
            "choices": self._choices,
            "weights": dict(zip(names, self.weights.T.tolist(), strict=True)),
            "certainty": dict(zip(names, certainty.T.round(2).tolist(), strict=True)),
        }

    def restore(self, learned: Mapping[str, Any]) -> None:
        """Features that `learned` does not name keep their starting weights."""
        weights, certainty = learned.get("weights", {}), learned.get("certainty", {})
        self.weights = np.array([weights.get(f.name, f.start) for f in FEATURES], float).T.copy()
        unknown = [0.0] * len(_KNOTS)
        diagonal = np.array([certainty.get(f.name, unknown) for f in FEATURES], float).T
        self._curvature, self._choices = np.diag(diagonal.ravel()), learned.get("choices", 0)
