"""What the platform keeps besides people, objects and their feedback."""

from typing import Annotated, Literal

from pydantic import Field, JsonValue

from smartsan.model.base import Id, Model
from smartsan.model.positions import Latitude, Longitude
from smartsan.model.times import Instant


class Registration(Model):
    """The AMS's entry for an owner, or for the admin."""

    owner: str
    token_hash: str | None = None
    home: str | None = None
    """Where its device or object agent lives, if not on an agents host: an account, or a JID."""


class Lease(Model):
    """When the DF's listing of an object, or the AMS's address of an outside agent, runs out."""

    holder: Literal["ams", "df"]
    owner: str
    expires: Instant
    seconds: float


class Claim(Model):
    """Who last provided a service that is gone, so that nobody else inherits its ratings. Both
    are digests, since this outlives its owner."""

    service: str
    owner: str


class Whereabouts(Model):
    user: Id
    lat: Latitude
    lon: Longitude
    time: Instant


class Clock(Model):
    """A simulated city's time: it was `city` at the real time `wall`, and runs at `speed`."""

    city: Instant
    wall: Instant
    speed: Annotated[float, Field(ge=0, le=3600)]


class Note(Model):
    """What a role wants to survive a restart. It is erased with either of the `users` it names."""

    topic: str
    key: str
    users: Annotated[tuple[Id, ...], Field(max_length=2)] = ()
    value: JsonValue = None
