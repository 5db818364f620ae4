"""The settings of context-aware communities, and the events that objects publish."""

from typing import Annotated, Literal

from pydantic import Field

from smartsan.model.base import MAX_TEXT, Id, Model, Unit
from smartsan.model.times import DAY, HOUR, Duration, Instant

MAX_K = 10_000


class CommunitySettings(Model):
    k: Annotated[int, Field(ge=2, le=MAX_K, description="Size of the cliques that percolate")] = 3
    threshold: Annotated[float, Field(ge=0)] | None = Field(
        None, description="A fixed weight from which a link is strong; by default automatic"
    )
    fraction: Annotated[float, Field(ge=0.5, le=1)] | None = Field(
        None, description="The share of strong links to hold; by default that of the first update"
    )
    tolerance: Unit = Field(0.05, description="How far that share may drift")
    lifetime: Duration = Field(5 * HOUR, description="How long a user passes on what they learn")
    lifetimes: dict[Id, Duration] = Field({}, description="The lifetimes of particular users")
    stay: Duration = Field(HOUR, description="How long a check-in lasts")
    first_hand: bool = Field(False, description="Only a user's own visits give influence")

    def lifetime_of(self, user: str) -> float:
        return self.lifetimes.get(user, self.lifetime)


class LiveCommunitySettings(CommunitySettings):
    """A scenario's `[communities]`. Durations are the city's time."""

    first_hand: bool = True
    fraction: Annotated[float, Field(ge=0.5, le=1)] = 0.5
    period: Annotated[Duration, Field(ge=1)] = Field(HOUR, description="Between updates")
    memory: Annotated[int, Field(ge=1)] = Field(200_000, description="Visits and contacts kept")
    audience: Literal["visitors", "context-aware", "everybody", "nobody"] = Field(
        "visitors", description="Whom a device forwards events and requests to"
    )
    strangers: bool = Field(
        False, description="Pass events between people with no mutual tie, which shows their visits"
    )


class Publication(Model):
    text: Annotated[str, Field(min_length=1, max_length=MAX_TEXT)]
    lasts: Annotated[Duration, Field(le=30 * DAY)] = DAY


class PlaceEvent(Model):
    id: str
    place: Id
    text: str
    start: Instant
    end: Instant
