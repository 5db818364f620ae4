"""People to trust, and tags for a service."""

from typing import Annotated

from pydantic import Field

from smartsan.model.base import Id, Model, Tag
from smartsan.model.recommendations import MAX_RESULTS


class SuggestedPerson(Model):
    id: str
    name: str | None
    score: float
    reasons: tuple[str, ...]


class SuggestedTag(Model):
    tag: str
    score: float


class SuggestedPeople(Model):
    items: list[SuggestedPerson]


class SuggestedTags(Model):
    items: list[SuggestedTag]


class Wish(Model):
    n: Annotated[int, Field(ge=1, le=MAX_RESULTS)] = 10
    method: Tag | None = None


class WishFor(Wish):
    id: Id
    """The user, or the service."""
