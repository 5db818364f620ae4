"""Who counts as a group's people, who is within its reach, and where its centre lies."""

import math
from collections.abc import Iterable, Sequence

from smartsan.model.groups import Group
from smartsan.model.owners import USER_PREFIX
from smartsan.model.positions import EARTH_RADIUS_M, Position, distance_m, on_sphere

STAYING = 1.25
"""Members may stray this many times the reach, so that nobody flickers at the edge."""


def is_user(owner: str) -> bool:
    return owner.startswith(USER_PREFIX)


def users_among(owners: Iterable[str]) -> list[str]:
    return [owner for owner in owners if owner.startswith(USER_PREFIX)]


def within(position: Position | None, group: Group, metres: float) -> bool:
    return position is not None and (
        distance_m(position.lat, position.lon, group.lat, group.lon) <= metres
    )


def centre(positions: Sequence[Position], reach_m: float) -> tuple[float, float]:
    """The mean position, on a grid a quarter of the reach wide: it gives nobody's own away."""
    points = [on_sphere(position.lat, position.lon) for position in positions]
    x, y, z = map(math.fsum, zip(*points, strict=True))
    step = math.degrees(min(reach_m / 4, 10_000) / EARTH_RADIUS_M)
    lat, lon = math.degrees(math.atan2(z, math.hypot(x, y))), math.degrees(math.atan2(y, x))
    return (
        min(90.0, max(-90.0, round(round(lat / step) * step, 7))),
        min(180.0, max(-180.0, round(round(lon / step) * step, 7))),
    )
