"""The kinds of record that make up a society's state, and the changes to them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import orjson
from pydantic import BaseModel

from smartsan.model.feedback import Feedback
from smartsan.model.groups import Group
from smartsan.model.owners import split_owner
from smartsan.model.records import Claim, Clock, Lease, Note, Registration, Whereabouts
from smartsan.model.services import CityObject
from smartsan.model.users import Profile, Trust, User

R = TypeVar("R", bound=BaseModel)


@dataclass(frozen=True, eq=False)
class Kind(Generic[R]):
    name: str
    model: type[R]
    key: Callable[[R], str]
    users: Callable[[R], tuple[str, ...]] = lambda record: ()
    """The people whose erasure removes the record."""
    held: bool = True
    """Whether every view holds these records, or only passes them to its listeners."""


def pair(first: str, second: str | None) -> str:
    return orjson.dumps((first, second)).decode()


def _if_user(owner: str) -> tuple[str, ...]:
    kind, name = split_owner(owner)
    return (name,) if kind == "user" else ()


CLOCK = Kind("clock", Clock, lambda _: "")
REGISTRATION = Kind("registration", Registration, lambda r: r.owner, lambda r: _if_user(r.owner))
LEASE = Kind("lease", Lease, lambda r: pair(r.holder, r.owner), lambda r: _if_user(r.owner))
CLAIM = Kind("claim", Claim, lambda r: r.service)
OBJECT = Kind("object", CityObject, lambda r: r.id)
LAPSED = Kind("lapsed", CityObject, lambda r: r.id)
"""An object whose lease ran out, as it was listed, so that a sign of life can bring it back."""
USER = Kind("user", User, lambda r: r.id, lambda r: (r.id,))
PROFILE = Kind("profile", Profile, lambda r: r.user, lambda r: (r.user,))
POSITION = Kind("position", Whereabouts, lambda r: r.user, lambda r: (r.user,))
TRUST = Kind("trust", Trust, lambda r: pair(r.user, r.other), lambda r: (r.user, r.other), False)
GROUP = Kind("group", Group, lambda r: r.id)
FEEDBACK = Kind("feedback", Feedback, lambda r: pair(r.user, r.id), lambda r: (r.user,), False)
NOTE = Kind("note", Note, lambda r: pair(r.topic, r.key), lambda r: r.users, False)

KINDS: dict[str, Kind[Any]] = {
    kind.name: kind
    for kind in (
        CLOCK,
        REGISTRATION,
        LEASE,
        CLAIM,
        OBJECT,
        LAPSED,
        USER,
        PROFILE,
        POSITION,
        TRUST,
        GROUP,
        FEEDBACK,
        NOTE,
    )
}
"""In the order of loading: a record only refers to kinds before its own."""


class Change(NamedTuple):
    kind: Kind[Any]
    key: str
    record: Any
    """None when the record is removed."""
    body: str | None
    """The record as JSON."""


class Commit(NamedTuple):
    """The numbered changes after `previous`, up to `head`, as they travel to the other hosts."""

    previous: int
    head: int
    changes: list[tuple[str, str, str | None]]
