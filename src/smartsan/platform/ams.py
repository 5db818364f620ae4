"""The Agent Management System: registers users and objects, issues their tokens, and says where
their agents live."""

from collections.abc import Callable
from functools import partial

from smartsan.model.owners import object_owner, split_owner, user_owner
from smartsan.model.positions import Position
from smartsan.model.records import Registration
from smartsan.model.users import User
from smartsan.platform import names, ontology, writes
from smartsan.platform.behaviours import Access
from smartsan.platform.fipa import ADMIN, PRINCIPAL, RETURN_ADDRESS, Failure, require
from smartsan.platform.keeper import Keeper
from smartsan.platform.ledger import Ledger, Transaction
from smartsan.platform.ontology import (
    Address,
    Addresses,
    AgentSearch,
    Register,
    Registered,
    Token,
    TokenChange,
    UserEntry,
    Whose,
)
from smartsan.platform.records import OBJECT, POSITION, PROFILE, REGISTRATION, USER
from smartsan.platform.spade_internals import Envelope
from smartsan.platform.tokens import new_token, token_hash


class AMS(Keeper):
    def __init__(self, ledger: Ledger, keep_admin_token: Callable[[str], None]) -> None:
        super().__init__(ledger, names.AMS)
        self.keep_admin_token = keep_admin_token

    async def setup(self) -> None:
        self.serve(ontology.AMS_REGISTER, self.register, Access.MEMBER, concurrent=True)
        self.serve(ontology.AMS_MODIFY, self.modify, Access.MEMBER)
        self.serve(ontology.AMS_DEREGISTER, self.deregister, Access.MEMBER, concurrent=True)
        self.serve(ontology.AMS_SEARCH, self.search, Access.MEMBER)
        self.watch_leases(_forget_address)

    async def register(self, body: Register, request: Envelope) -> Registered:
        entry = body.user or body.object
        assert entry is not None
        owner = user_owner(entry.id) if body.user else object_owner(entry.id)
        principal = request.metadata.get(PRINCIPAL)
        require(principal, owner)
        home = request.metadata.get(RETURN_ADDRESS, names.IOT_SIM) if body.here else None
        token = None if principal is None else new_token()

        def change(transaction: Transaction) -> tuple[bool, bool]:
            known = transaction.get(REGISTRATION, owner)
            if known is None and principal == owner:
                raise Failure("unauthorized", "this token's owner was deleted")
            if body.user:
                outcome = _put_user(transaction, body.user, principal)
            elif body.object:
                outcome = writes.list_object(transaction, body.object, principal)
            first = Registration(owner=owner, token_hash=token and token_hash(token))
            registration = known or first
            if home is not None:
                registration = registration.model_copy(update={"home": home})
                writes.set_lease(transaction, "ams", owner, body.lease_s)
            if registration != known:
                transaction.put(REGISTRATION, registration)
            return outcome == "created", known is None

        created, issued = await self.ledger.write(change)
        if created:
            kind = split_owner(owner)[0]
            text = f"{kind} {entry.name or entry.id} registered"
            self.log("registered", text, kind=kind, id=entry.id, **{kind: entry.id})
        answer = Registered(id=entry.id, created=created)
        return answer.model_copy(update={"token": token}) if issued and token else answer

    async def modify(self, body: TokenChange, request: Envelope) -> Token:
        require(request.metadata.get(PRINCIPAL), body.owner)
        token = new_token() if body.token == "rotate" else None
        if body.owner == ADMIN and token is None:
            raise Failure("invalid", "the admin's token can be rotated, but not revoked")
        await self.set_token(body.owner, token)
        if body.owner == ADMIN and token:
            self.keep_admin_token(token)
        return Token(token=token)

    async def set_token(self, owner: str, token: str | None) -> None:
        """Whoever held the old token may have left their address, so that is forgotten too."""

        def change(transaction: Transaction) -> None:
            known = transaction.get(REGISTRATION, owner)
            if known is None and owner != ADMIN:
                writes.existing_owner(transaction, owner)
            home = names.IOT_SIM if known and known.home == names.IOT_SIM else None
            new = Registration(owner=owner, token_hash=token and token_hash(token), home=home)
            if new != known:
                transaction.put(REGISTRATION, new)

        await self.ledger.write(change)

    async def deregister(self, body: Whose, request: Envelope) -> None:
        require(request.metadata.get(PRINCIPAL), body.owner)
        if body.owner == ADMIN:
            raise Failure("invalid", "the admin cannot deregister")
        await self.ledger.write(partial(_deregister, body.owner))
        kind, name = split_owner(body.owner)
        if kind == "user":
            self.log("deregistered", "a user was erased", kind=kind)
        else:
            self.log("deregistered", f"object {name} was removed", kind=kind, id=name)

    async def search(self, body: AgentSearch, request: Envelope) -> Addresses:
        require(request.metadata.get(PRINCIPAL), body.owner)
        if body.owner is None:
            owners = sorted(
                [*map(user_owner, self.view[USER]), *map(object_owner, self.view[OBJECT])]
            )
        else:
            kind, name = split_owner(body.owner)
            known = name in (self.view[USER] if kind == "user" else self.view[OBJECT])
            owners = [body.owner] * known
        items = [
            Address(owner=owner, agents={a: self.host.locate(a) for a in names.agents_of(owner)})
            for owner in owners[body.offset : body.offset + body.limit]
        ]
        return Addresses(total=len(owners), items=items)


def _put_user(transaction: Transaction, entry: UserEntry, principal: str | None) -> writes.Outcome:
    given = {field: getattr(entry, field) for field in entry.model_fields_set - {"lat", "lon"}}
    user = transaction.get(USER, entry.id) or User(id=entry.id)
    if "interests" in given and given["interests"] != user.interests:
        transaction.remove(PROFILE, entry.id)  # it was built from the old interests
    outcome = writes.put_provider(transaction, user.model_copy(update=given), principal)
    if entry.lat is not None and entry.lon is not None:
        writes.move_user(transaction, entry.id, Position(lat=entry.lat, lon=entry.lon))
    return outcome


def _forget_address(transaction: Transaction, owner: str) -> bool:
    writes.set_lease(transaction, "ams", owner, None)
    if registration := transaction.get(REGISTRATION, owner):
        transaction.put(REGISTRATION, registration.model_copy(update={"home": None}))
    return True


def _deregister(owner: str, transaction: Transaction) -> None:
    kind, name = split_owner(owner)
    if kind == "object" and transaction.get(REGISTRATION, owner) is None:
        writes.listed_or_lapsed(transaction, name)
    writes.set_lease(transaction, "ams", owner, None)
    transaction.remove(REGISTRATION, owner)
    if kind == "object":
        writes.withdraw_object(transaction, name)
    else:
        writes.leave_groups(transaction, owner)
        writes.reserve_services(transaction, writes.existing(transaction, USER, name))
        for personal in (PROFILE, POSITION, USER):
            transaction.remove(personal, name)
