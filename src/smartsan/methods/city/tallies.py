"""Running sums over feedback, for each service and category: counts, trends and rhythms.

Every sum is linear, so feedback may come in any order, and is taken back by adding its negative.
"""

import math
from typing import NamedTuple

import numpy as np

from smartsan.methods.city.arrays import Floats, Ints, with_room
from smartsan.model.times import DAY, HOUR


class Entry(NamedTuple):
    service: int
    category: int
    time: float
    visits: float = 0.0
    visitors: float = 0.0
    travel: float = 0.0
    raters: float = 0.0
    liking: float = 0.0


# What `read` gives, row by row. The first five are the sums of the entries' fields.
VISITS, VISITORS, TRAVEL, RATERS, LIKING, THIS_HOUR, TODAY, WEEK, SEASON, HOUR_OF_DAY, WEEKDAY = (
    range(11)
)

_DECAY = math.log(2) / np.array([HOUR, 12 * HOUR, 7 * DAY, 60 * DAY])
_TRENDS = slice(THIS_HOUR, SEASON + 1)
# A rhythm is kept as a few Fourier coefficients. Read through Fejér's kernel, which is never
# negative and has the mean 1, they give the visits "around this hour" and "around this weekday".
_HARMONICS = np.array([1, 2, 3, 4])
_TURNS = np.tile(2 * np.pi * np.concatenate([_HARMONICS / DAY, _HARMONICS / (7 * DAY)]), 2)
_SHIFTS = np.repeat([0, np.pi / 2], len(_TURNS) // 2)
_FEJER = np.tile(np.kron(np.eye(2), 2 * (1 - _HARMONICS / (len(_HARMONICS) + 1))), 2)
_WAVES = slice(SEASON + 1, None)
_WIDTH = SEASON + 1 + len(_TURNS)
_TREND_CELLS = np.arange(THIS_HOUR, SEASON + 1) * (_WIDTH + 1)
_BATCH = 4096


class Tallies:
    def __init__(self) -> None:
        self.latest = 0.0
        self._pending: list[Entry] = []
        self._services = np.zeros((1, _WIDTH))
        self._categories = np.zeros((1, _WIDTH))
        self._epoch = 0.0
        self._reader = np.eye(WEEKDAY + 1, _WIDTH)
        self._reader[HOUR_OF_DAY:] = 0
        self._reader[HOUR_OF_DAY:, VISITS] = 1
        self._read_at = math.nan

    def add(self, entry: Entry) -> None:
        self._pending.append(entry)
        self.latest = max(self.latest, entry.time)
        if len(self._pending) >= _BATCH:
            self.settle()

    def read(self, services: Ints, time: float) -> tuple[Floats, Floats]:
        """The sums as of `time`: a column for each of `services`, and one for every category."""
        self.settle()
        time_since = max(time, self.latest) - self._epoch
        if time != self._read_at:
            self._reader.put(_TREND_CELLS, np.exp(-time_since * _DECAY))
            self._reader[HOUR_OF_DAY:, _WAVES] = _FEJER * np.cos(time * _TURNS - _SHIFTS)
            self._read_at = time
        # The last row is never used, so it stands for whatever has had no feedback.
        rows = self._services.take(services, axis=0, mode="clip")
        return self._reader @ rows.T, self._reader @ self._categories.T

    def lately(self) -> Floats:
        """For every service that has had feedback, a number that grows with its recent visitors."""
        self.settle()
        return self._services[:, SEASON]

    def settle(self) -> None:
        if not self._pending:
            return
        entries = np.array(self._pending)
        services, categories = entries[:, :2].astype(np.int64).T
        self._services = with_room(self._services, max(self._pending).service)
        self._categories = with_room(self._categories, max(e.category for e in self._pending))
        self._pending.clear()
        self._read_at = math.nan
        # A trend is kept as Σ exp(+decay·(time − epoch)); the epoch moves before that overflows.
        if self.latest - self._epoch > 10 * DAY:
            for table in (self._services, self._categories):
                table[:, _TRENDS] *= np.exp((self._epoch - self.latest) * _DECAY)
            self._epoch = self.latest
        times, amounts = entries[:, 2:3], entries[:, 3:]
        trends = np.exp((times - self._epoch) * _DECAY) * amounts[:, VISITORS, None]
        waves = np.cos(times * _TURNS - _SHIFTS) * amounts[:, :1]
        rows = np.concatenate([amounts, trends, waves], axis=1)
        np.add.at(self._services, services, rows)
        np.add.at(self._categories, categories, rows)
