"""The context of a visit or a rating: the part of the day, on a weekday or at the weekend."""

import numpy as np

from smartsan.methods.city import City
from smartsan.methods.city.arrays import Floats, Ints
from smartsan.methods.recommend.registry import make_scorer
from smartsan.methods.recommend.scorer import Scorer
from smartsan.model.base import Model
from smartsan.model.times import DAY, HOUR

PARTS = ("nights", "mornings", "afternoons", "evenings")
PERIODS = (*(f"{days} {part}" for days in ("weekday", "weekend") for part in PARTS), "unknown")
UNKNOWN = len(PERIODS) - 1


def utc_offset(city: City) -> float:
    """The seconds by which the city is ahead of UTC, to the hour, judged by its longitude."""
    x, y, _ = city.services.point[city.services.located].sum(axis=0)
    return HOUR * round(float(np.degrees(np.arctan2(y, x))) / 15)


def periods(times: Floats, offset: float) -> Ints:
    """Positions in `PERIODS`. A part lasts six hours, from midnight. Time 0 is unknown."""
    local = np.nan_to_num(times) + offset
    weekend = (local // DAY + 3) % 7 >= 5
    period = weekend * len(PARTS) + local % DAY // (DAY / len(PARTS))
    return np.where(times > 0, period, UNKNOWN).astype(np.int64)


class Wrapped(Model):
    """The method inside a context filter. The registry fills these in."""

    method: str = ""
    task: str = "places"

    def scorer(self, city: City) -> Scorer:
        return make_scorer(city, self.method or "default", self.task)
