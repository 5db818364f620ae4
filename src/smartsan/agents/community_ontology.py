"""The actions of the communities role, and those between devices that pass events on."""

from typing import Literal

from smartsan.model.base import Id, Model
from smartsan.model.communities import PlaceEvent, Publication
from smartsan.model.times import Instant
from smartsan.platform.fipa import Action, Nothing
from smartsan.platform.ontology import Named, Paging

COMMUNITIES = "communities"
"""The role's name. In the live city a place is an object."""


class CommunitySearch(Paging):
    place: Id | None = None


class Community(Model):
    place: str
    members: list[str]


class Communities(Model):
    total: int
    items: list[Community]
    threshold: float
    link_fraction: float
    updated: Instant


class Pair(Model):
    one: str
    other: str


class Places(Model):
    places: list[str]


class PairAtPlaces(Pair, Places):
    pass


class Publish(Publication):
    place: Id


class Withdraw(Named):
    place: Id


class Events(Model):
    items: list[PlaceEvent]


SEARCH = Action("search", CommunitySearch, Communities, "query-ref")
MET = Action("met", Pair, Nothing, "inform")
TOGETHER = Action("together", PairAtPlaces, Places, "query-ref")
PUBLISH = Action("publish", Publish, PlaceEvent)
WITHDRAW = Action("withdraw", Withdraw, Nothing)
PUBLISHED = Action("published", Named, Events, "query-ref")


class Heading(Model):
    place: Id | None


class Question(Model):
    place: str
    relay: bool


class ViewedEvent(PlaceEvent):
    via: Literal["do-not-miss", "what-is-up"]


class Inbox(Model):
    items: list[ViewedEvent]


KNOWN_PLACES = Action("known-places", Places, Places, "query-ref")
DO_NOT_MISS = Action("do-not-miss", Events, Nothing, "inform")
WHAT_IS_UP = Action("what-is-up", Question, Events, "query-ref")
HEADING = Action("heading", Heading, Nothing, "inform")
INBOX = Action("inbox", Nothing, Inbox, "query-ref")
