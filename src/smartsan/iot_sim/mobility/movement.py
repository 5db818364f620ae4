"""What every mobility model gives: a path for each node, and its stays at named places."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Point = tuple[float, float]
WALKING_M_S = (0.8, 1.4)


class Stays(NamedTuple):
    """In order of arrival. `node` and `place` are indices."""

    node: NDArray[np.intp]
    place: NDArray[np.intp]
    enter: NDArray[np.float64]
    leave: NDArray[np.float64]


class Route:
    """One node's path, built leg by leg. Between waypoints it moves straight and evenly."""

    def __init__(self, at: Point) -> None:
        self.at, self.time = at, 0.0
        self.waypoints = [(0.0, *at)]
        self.stays: list[tuple[int, float, float]] = []

    def go(self, to: Point, speed: float) -> None:
        self.time += math.dist(self.at, to) / speed
        self.at = to
        self.waypoints.append((self.time, *to))

    def go_by_streets(self, to: Point, speed: float, block_m: float) -> None:
        """Along a square grid of streets, where travellers come close to one another."""
        x, y = (round(metres / block_m) * block_m for metres in self.at)
        to_x, to_y = (round(metres / block_m) * block_m for metres in to)
        for corner in (x, y), (to_x, y), (to_x, to_y), to:
            self.go(corner, speed)

    def wait(self, seconds: float) -> None:
        self.time += max(seconds, 0.0)
        self.waypoints.append((self.time, *self.at))


@dataclass(frozen=True, eq=False)
class Movement:
    nodes: tuple[str, ...]
    routes: Sequence[Route]
    duration: float
    side_m: float
    places: tuple[str, ...] = ()
    place_xy: NDArray[np.float64] = field(default_factory=lambda: np.empty((0, 2)))

    def positions(self, times: ArrayLike) -> NDArray[np.float64]:
        """Shape (times, nodes, 2)."""
        offsets, clock, xy = self._one_timeline
        at = np.interp(offsets[:, None] + np.clip(times, 0, self.duration), clock, xy).T
        return np.stack([at.real, at.imag], axis=-1)

    @cached_property
    def stays(self) -> Stays:
        rows = sorted(
            (enter, node, place, min(leave, self.duration))
            for node, route in enumerate(self.routes)
            for place, enter, leave in route.stays
            if enter < self.duration
        )
        enter, node, place, leave = np.array(rows).reshape(-1, 4).T
        return Stays(node.astype(np.intp), place.astype(np.intp), enter, leave)

    @cached_property
    def _one_timeline(
        self,
    ) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.complex128]]:
        """All routes end to end, so that one interpolation places everybody."""
        span = math.ceil(max(self.duration, *(route.time for route in self.routes))) + 1.0
        offsets = span * np.arange(len(self.routes), dtype=float)
        paths = [np.array([*route.waypoints, (span - 1, *route.at)]) for route in self.routes]
        time, x, y = np.concatenate(paths).T
        return offsets, time + np.repeat(offsets, [len(path) for path in paths]), x + 1j * y


def numbered(prefix: str, count: int) -> tuple[str, ...]:
    """Ids that sort in the order of their numbers."""
    return tuple(f"{prefix}{n:0{len(str(count - 1))}}" for n in range(count))
