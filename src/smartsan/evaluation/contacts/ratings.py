"""The task of predicting a user's held-out ratings."""

import math
import sys
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from smartsan.evaluation.contacts.task import Metrics, Records, Task, every_pair, places_in
from smartsan.methods.opportunistic.device import Device
from smartsan.methods.opportunistic.facts import Facts, Floats

_UNHEARD_OF = np.array([np.nan])


class Predictions(NamedTuple):
    values: Floats
    covered: NDArray[np.bool_]
    """False where the device fell back on its own user's ratings."""


class RatingsTask(Task[Predictions]):
    """Every method is scored on every held-out row, whether it covers the row or not."""

    def __init__(self, records: Records, rows: str, scale: tuple[float, float]) -> None:
        self.scale = scale
        self.hold_out(records, every_pair(records), rows, most=sys.maxsize)

    def prepare(self, everything: Facts) -> None:
        self._items = places_in(everything.items, self.asked)
        self._truth = {
            user: np.array([record.values[0] for record in items.values()], dtype=float)
            for user, items in self.asked.items()
        }

    def answer(self, device: Device[Any], known: Facts) -> Predictions:
        scores = device.score(known)
        values = np.concatenate((scores.items, _UNHEARD_OF))[self._items[device.name]]
        covered = ~np.isnan(values)
        return Predictions(np.where(covered, values, scores.otherwise), covered)

    def measure(
        self, answers: Mapping[str, Predictions], ideal: Mapping[str, Predictions]
    ) -> Metrics:
        truth, predicted, covered = self._side_by_side(answers)
        errors = predicted - truth
        return {
            "rmse": math.sqrt(np.mean(errors**2)),
            "mae": float(np.mean(np.abs(errors))),
            "coverage": float(covered.mean()),
        }

    def _side_by_side(
        self, answers: Mapping[str, Predictions]
    ) -> tuple[Floats, Floats, NDArray[np.bool_]]:
        predicted, covered = map(np.concatenate, zip(*answers.values(), strict=True))
        truth = np.concatenate([self._truth[user] for user in answers])
        return truth, predicted.clip(*self.scale), covered
