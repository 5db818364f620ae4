"""The actions of the users', objects' and groups' agents, with their bodies."""

from typing import Annotated

from pydantic import Field

from smartsan.model.base import MAX_BATCH, Model
from smartsan.model.feedback import Feedback
from smartsan.model.groups import Group
from smartsan.model.recommendations import Query, Recommendation
from smartsan.model.services import CityObject
from smartsan.platform.fipa import Action, Nothing


class Recommendations(Model):
    items: list[Recommendation]


class Advice(Recommendations):
    user: str
    method: str


RECOMMEND = Action("recommend", Query, Recommendations)
RECOMMENDATION = Action("recommendation", Advice, Nothing, "inform")
REFRESH_PROFILE = Action("refresh-profile", Nothing, Nothing)
DESCRIBE_OBJECT = Action("describe", Nothing, CityObject, "query-ref")


class Application(Model):
    instead_of: str | None = None


class Decision(Model):
    admitted: bool
    reason: str


class Dismissal(Model):
    group: str
    reason: str


DESCRIBE_GROUP = Action("describe", Nothing, Group, "query-ref")
JOIN = Action("join", Application, Decision)
LEAVE = Action("leave", Nothing, Nothing)
DISMISS = Action("dismiss", Dismissal, Nothing, "inform")


class Tie(Model):
    user: str
    declared: float
    trust: float
    """The declared trust, mixed with the rest of the evidence."""


class Standing(Model):
    reputation: float
    trusts: list[Tie]
    ratings: dict[str, dict[str, float]]
    """By service that the owner provides, and then by rater."""


class Latest(Model):
    limit: Annotated[int, Field(ge=1, le=MAX_BATCH)] = 100


class History(Model):
    items: list[Feedback]


STANDING = Action("standing", Nothing, Standing, "query-ref")
HISTORY = Action("history", Latest, History, "query-ref")
