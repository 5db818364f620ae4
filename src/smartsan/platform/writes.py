"""The changes that both the AMS and the DF make, as steps of a transaction."""

from collections.abc import Collection
from typing import Any, Literal

from smartsan.model.owners import USER_PREFIX, object_owner, split_owner
from smartsan.model.positions import Position
from smartsan.model.records import Claim, Lease, Whereabouts
from smartsan.model.services import CityObject
from smartsan.model.times import DAY
from smartsan.model.users import User
from smartsan.platform.fipa import ADMIN, Failure
from smartsan.platform.ledger import Transaction
from smartsan.platform.records import (
    CLAIM,
    GROUP,
    KINDS,
    LAPSED,
    LEASE,
    OBJECT,
    POSITION,
    USER,
    Kind,
    R,
    pair,
)
from smartsan.platform.store import digest
from smartsan.platform.view import provided

Outcome = Literal["created", "updated", "unchanged"]
LAPSED_KEPT = 30 * DAY


def existing(transaction: Transaction, kind: Kind[R], key: str) -> R:
    record = transaction.get(kind, key)
    if record is None:
        raise Failure("not-found", f"there is no {kind.name} {key!r}")
    return record


def existing_owner(transaction: Transaction, owner: str) -> None:
    kind, name = split_owner(owner)
    existing(transaction, KINDS[kind], name)


def listed_or_lapsed(transaction: Transaction, thing: str) -> CityObject:
    return transaction.get(LAPSED, thing) or existing(transaction, OBJECT, thing)


def put_provider(
    transaction: Transaction, record: User | CityObject, principal: str | None
) -> Outcome:
    """Only the admin can hand a service's id, and with it the ratings, to another provider."""
    kind: Kind[Any] = USER if isinstance(record, User) else OBJECT
    old = transaction.get(kind, record.id)
    if old == record:
        return "unchanged"
    owner, services = provided(record)
    if len(set(services)) < len(services):
        raise Failure("invalid", f"{kind.name} {record.id!r} lists a service twice")
    for service in services:
        provider = transaction.provider(service)
        claim = transaction.get(CLAIM, digest(CLAIM, service)) if provider is None else None
        trusted = principal in (None, ADMIN)
        if provider not in (None, owner):
            other = provider if trusted else "another provider"
            raise Failure("conflict", f"the service id {service!r} belongs to {other}")
        if claim and claim.owner != digest(CLAIM, owner) and not trusted:
            raise Failure("conflict", f"the service id {service!r} belongs to another provider")
        if claim:
            transaction.remove(CLAIM, claim.service)
    if old is not None:
        reserve_services(transaction, old, but=services)
    transaction.put(kind, record)
    return "created" if old is None else "updated"


def reserve_services(
    transaction: Transaction, record: User | CityObject, but: Collection[str] = ()
) -> None:
    owner, services = provided(record)
    for service in services:
        if service not in but:
            transaction.put(
                CLAIM, Claim(service=digest(CLAIM, service), owner=digest(CLAIM, owner))
            )


def list_object(transaction: Transaction, thing: CityObject, principal: str | None) -> Outcome:
    outcome = put_provider(transaction, thing, principal)
    transaction.remove(LAPSED, thing.id)
    set_lease(transaction, "df", object_owner(thing.id), thing.lease_s)
    return outcome


def withdraw_object(transaction: Transaction, thing: str) -> None:
    leave_groups(transaction, object_owner(thing))
    set_lease(transaction, "df", object_owner(thing), None)
    if listed := transaction.get(OBJECT, thing):
        reserve_services(transaction, listed)
    transaction.remove(OBJECT, thing)
    transaction.remove(LAPSED, thing)


def lapse_object(transaction: Transaction, owner: str) -> bool:
    """Withdraw it and keep its fields, for a lease of their own. Says whether it was listed."""
    thing = split_owner(owner)[1]
    listed = transaction.get(OBJECT, thing)
    withdraw_object(transaction, thing)
    if listed:
        transaction.put(LAPSED, listed)
        set_lease(transaction, "df", owner, LAPSED_KEPT)
    return listed is not None


def set_lease(
    transaction: Transaction, holder: Literal["ams", "df"], owner: str, seconds: float | None
) -> None:
    if seconds is None:
        transaction.remove(LEASE, pair(holder, owner))
    else:
        expires = transaction.view.wall() + seconds
        transaction.put(LEASE, Lease(holder=holder, owner=owner, expires=expires, seconds=seconds))


def not_later_than_now(transaction: Transaction, time: float | None) -> float:
    """A device whose clock is ahead must not make its news look fresh for longer."""
    now = round(transaction.view.now(), 3)
    return now if time is None else min(round(time, 6), now)


def move_user(transaction: Transaction, user: str, to: Position) -> None:
    existing(transaction, USER, user)
    time, known = not_later_than_now(transaction, to.time), transaction.get(POSITION, user)
    if known is not None and time < known.time:
        if to.time is not None:
            return
        time = known.time
    transaction.put(POSITION, Whereabouts(user=user, lat=to.lat, lon=to.lon, time=time))


def leave_groups(transaction: Transaction, owner: str, only: str | None = None) -> None:
    """A group that is left with no user dissolves."""
    for group in transaction.groups_of(owner):
        if only not in (None, group.id):
            continue
        members = tuple(member for member in group.members if member != owner)
        if any(member.startswith(USER_PREFIX) for member in members):
            transaction.put(GROUP, group.model_copy(update={"members": members}))
        else:
            transaction.remove(GROUP, group.id)
