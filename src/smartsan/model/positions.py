"""Where something is, and how far apart two things are."""

import math
from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from smartsan.model.base import Model
from smartsan.model.times import Instant

EARTH_RADIUS_M = 6_371_008.8

Latitude = Annotated[float, Field(ge=-90, le=90)]
Longitude = Annotated[float, Field(ge=-180, le=180)]


class Position(Model):
    lat: Latitude
    lon: Longitude
    time: Instant | None = None


def on_sphere(lat: float, lon: float) -> tuple[float, float, float]:
    """Metres from the Earth's centre. Over 100 km a straight line is 1 m short of the arc."""
    phi, lam = math.radians(lat), math.radians(lon)
    flat = EARTH_RADIUS_M * math.cos(phi)
    return flat * math.cos(lam), flat * math.sin(lam), EARTH_RADIUS_M * math.sin(phi)


def distance_m(lat1: float, lon1: float, lat2: float, lon2: float) -> float:
    """The great-circle distance."""
    return arc_m(on_sphere(lat1, lon1), on_sphere(lat2, lon2))


def arc_m(one: Sequence[float], other: Sequence[float]) -> float:
    """The great-circle distance between two points `on_sphere`."""
    return 2 * EARTH_RADIUS_M * math.asin(min(1.0, math.dist(one, other) / (2 * EARTH_RADIUS_M)))
