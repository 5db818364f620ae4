"""The actions of the AMS, the DF and the group repository, with their bodies."""

from typing import Annotated, Literal, Self

from pydantic import Field, RootModel, model_validator

from smartsan.model.base import MAX_BATCH, Id, Model, Tag, Text
from smartsan.model.feedback import Feedback
from smartsan.model.groups import Group
from smartsan.model.positions import Latitude, Longitude, Position
from smartsan.model.records import Clock, Note
from smartsan.model.services import CityObject, Lease, ObjectFields, Service, State
from smartsan.model.users import Profile, Trust, UserFields
from smartsan.platform.fipa import Action, Nothing

Owner = Annotated[str, Field(pattern=r"(?s)^(admin$|user:.|object:.)", max_length=300)]


class Whose(Model):
    owner: Owner


class _MayHavePosition(Model):
    lat: Latitude | None = None
    lon: Longitude | None = None

    @model_validator(mode="after")
    def _both_or_neither(self) -> Self:
        if (self.lat is None) != (self.lon is None):
            raise ValueError("lat and lon go together")
        return self


class UserUpdate(UserFields, _MayHavePosition):
    """Fields that are left out keep their values."""


class UserEntry(UserUpdate):
    id: Id


class Register(Model):
    user: UserEntry | None = None
    object: CityObject | None = None
    here: bool = Field(False, description="The sender is this owner's device or object agent")
    lease_s: Lease | None = Field(None, description="How long the AMS keeps the sender's address")

    @model_validator(mode="after")
    def _one(self) -> Self:
        if (self.user is None) == (self.object is None):
            raise ValueError("give either user or object")
        return self


class Registered(Model):
    id: str
    created: bool
    token: str | None = None


class TokenChange(Whose):
    token: Literal["rotate", "revoke"]


class Token(Model):
    token: str | None


class Paging(Model):
    limit: Annotated[int, Field(ge=0, le=MAX_BATCH)] = 100
    offset: Annotated[int, Field(ge=0, le=10**9)] = 0


class AgentSearch(Paging):
    owner: Owner | None = None


class Address(Model):
    owner: str
    agents: dict[str, str]
    """The account of each agent's host, or the agent's own JID."""


class Addresses(Model):
    total: int
    items: list[Address]


AMS_REGISTER = Action("register", Register, Registered)
AMS_MODIFY = Action("modify", TokenChange, Token)
AMS_DEREGISTER = Action("deregister", Whose, Nothing)
AMS_SEARCH = Action("search", AgentSearch, Addresses)


class Objects(RootModel[Annotated[list[CityObject], Field(max_length=MAX_BATCH)]]):
    pass


class Listed(Model):
    created: int
    updated: int
    unchanged: int


class ObjectPatch(_MayHavePosition):
    """Fields that are left out keep their values. Any patch renews the lease."""

    name: Text | None = None
    state: State | None = None
    lease_s: Lease | None = None


class ObjectChange(ObjectPatch):
    id: Id


class Named(Model):
    id: Id


class Search(Paging, _MayHavePosition):
    radius_m: Annotated[float, Field(ge=0)] | None = None
    category: Tag | None = None
    tag: Tag | None = None

    @model_validator(mode="after")
    def _radius_has_centre(self) -> Self:
        if self.radius_m is not None and self.lat is None:
            raise ValueError("radius_m needs lat and lon")
        return self


class ServiceSearch(Search):
    kind: Literal["object", "user"] = Field("object", description="Who provides the services")


class FoundObject(ObjectFields):
    id: str
    distance_m: float | None = None


class FoundObjects(Model):
    total: int
    items: list[FoundObject]


class FoundServices(Model):
    total: int
    items: list[Service]


class Found(RootModel[FoundObjects | FoundServices]):
    pass


class Move(Position):
    user: Id


class Feedbacks(RootModel[Annotated[list[Feedback], Field(max_length=MAX_BATCH)]]):
    pass


class Accepted(Model):
    accepted: int
    duplicates: int


class Notes(Model):
    put: list[Note] = []
    drop: list[tuple[str, str]] = []
    """Topics and keys. Listeners are not told."""


class Head(Model):
    head: int


DF_REGISTER = Action("register", Objects, Listed)
DF_MODIFY = Action("modify", ObjectChange, CityObject)
DF_DEREGISTER = Action("deregister", Named, Nothing)
DF_SEARCH = Action("search", ServiceSearch, Found)
PROFILE = Action("profile", Profile, Nothing, "inform")
MOVE = Action("move", Move, Nothing, "inform")
TRUST = Action("trust", Trust, Nothing, "inform")
FEEDBACK = Action("feedback", Feedbacks, Accepted, "inform")
NOTE = Action("note", Notes, Nothing)
SET_CLOCK = Action("set-clock", Clock, Nothing)
HEAD = Action("head", Nothing, Head, "query-ref")


class Near(Model):
    lat: Latitude
    lon: Longitude
    radius_m: float
    limit: int


class GroupIds(Model):
    ids: list[str]


class Founding(Model):
    group: Group
    most_groups: int


class Regrouping(Model):
    """The repository refuses it if `before` are no longer the members."""

    group: Group
    before: tuple[str, ...]
    vacated: str | None = None
    """A group that the newcomer leaves in the same commit, so that no limit is ever passed."""
    most_groups: int


GROUPS_SEARCH = Action("search", Near, GroupIds, "query-ref")
GROUPS_REGISTER = Action("register", Founding, Group)
GROUPS_MODIFY = Action("modify", Regrouping, Group)
