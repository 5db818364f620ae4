"""An announcement, who has it, and how far it went."""

from typing import Annotated, Literal

from pydantic import Field

from smartsan.model.base import Id, Model, Tags, Unit
from smartsan.model.influence import MAX_SEEDS
from smartsan.model.times import DAY, Duration, Instant


class AnnouncementFields(Model):
    id: Id | None = Field(None, description="Your own id makes it safe to send twice")
    service: Id
    text: Annotated[str, Field(min_length=1, max_length=280)]
    tags: Tags = Field((), description="Aims it at people with these interests")
    lasts: Annotated[Duration, Field(le=90 * DAY)] = DAY
    top: int | None = Field(None, ge=1, le=MAX_SEEDS, description="K; for the admin only")
    rat1: Unit | None = Field(None, description="For the admin only")
    rat2: Unit | None = Field(None, description="For the admin only")


class Reach(Model):
    reached: int
    interested: int
    """Of those reached, how many have one of the tags among their interests or in their profile."""
    messages: int


class Announcement(Model):
    id: str
    by: str
    """`admin`, or the owner who provides the service."""
    service: str
    person: str | None = None
    """The user who provides the service, if one does. It is erased with them."""
    text: str
    tags: tuple[str, ...]
    """The interests that it concerns: those given, or else the service's category and tags."""
    targeted: bool
    """Whether they were given."""
    time: Instant
    until: Instant
    top: int
    rat1: float
    rat2: float
    people: int
    interested: int
    """In the whole city, when it was announced."""
    flooding: Reach
    """What the same seeds would achieve over the same ties, if everybody passed it on."""


class Progress(Model):
    id: str
    state: Literal["spreading", "done", "withdrawn"] = "spreading"
    step: int = 1
    messages: int = 0


class Receipt(Model):
    id: str
    user: str
    step: int
    probability: float
    interested: bool


class Report(Announcement):
    state: Literal["spreading", "done", "withdrawn"]
    diffusion: Reach
    by_step: list[int]
    """How many got it at each step. The first are the seeds."""


class Reports(Model):
    items: list[Report]


class Received(Model):
    """As its receiver sees it: nothing here tells who passed it on, or how alike the two are."""

    id: str
    service: str
    text: str
    time: Instant
    until: Instant


class Inbox(Model):
    items: list[Received]
