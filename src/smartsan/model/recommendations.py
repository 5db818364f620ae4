"""A request for recommendations, and what comes back."""

from typing import Annotated

from pydantic import Field

from smartsan.model.base import Id, Model, Tag
from smartsan.model.positions import Latitude, Longitude
from smartsan.model.times import Instant

MAX_RESULTS = 1000


class Wish(Model):
    """`lat` and `lon` stand in for the user's own position."""

    n: Annotated[int, Field(ge=1, le=MAX_RESULTS)] = 10
    offset: Annotated[int, Field(ge=0, le=100_000)] = 0
    lat: Latitude | None = None
    lon: Longitude | None = None
    category: Tag | None = None
    method: Tag | None = None
    include_visited: bool = False


class Query(Wish):
    user: Id
    time: Instant | None = None


class Recommendation(Model):
    id: str
    name: str
    score: float
    distance_m: float | None
    reasons: tuple[str, ...]
    """In plain words, the weightiest first."""
    contributions: tuple[float, ...] = ()
    """What each reason adds to the score, in the same order."""
    category: str | None = None
    lat: float | None = None
    lon: float | None = None
    """Absent for a service that a person provides: their position is private."""
