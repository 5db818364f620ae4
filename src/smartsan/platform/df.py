"""The Directory Facilitator: the yellow pages of services, and the keeper of devices' reports."""

import secrets
from collections import Counter

from smartsan.model.owners import object_owner, user_owner
from smartsan.model.records import Clock
from smartsan.model.services import CityObject
from smartsan.model.users import Profile, Trust
from smartsan.platform import names, ontology, records, writes
from smartsan.platform.behaviours import Access
from smartsan.platform.fipa import PRINCIPAL, Failure, Nothing, require
from smartsan.platform.keeper import Keeper
from smartsan.platform.ledger import Ledger, Transaction
from smartsan.platform.listings import Listings
from smartsan.platform.ontology import (
    Accepted,
    Feedbacks,
    Found,
    Head,
    Listed,
    Move,
    Named,
    Notes,
    ObjectChange,
    Objects,
    ServiceSearch,
)
from smartsan.platform.records import FEEDBACK, NOTE, USER
from smartsan.platform.spade_internals import Envelope
from smartsan.platform.store import digest

LOGGED_SINGLY = 1000


class DF(Keeper):
    def __init__(self, ledger: Ledger) -> None:
        super().__init__(ledger, names.DF)
        self.listings = Listings(self.view)

    async def setup(self) -> None:
        member = Access.MEMBER
        self.serve(ontology.DF_REGISTER, self.register, member, concurrent=True)
        self.serve(ontology.DF_MODIFY, self.modify, member, concurrent=True)
        self.serve(ontology.DF_DEREGISTER, self.deregister, member, concurrent=True)
        self.serve(ontology.DF_SEARCH, self.search, member)
        self.serve(ontology.PROFILE, self.keep_profile, member, concurrent=True)
        self.serve(ontology.MOVE, self.keep_position, member, concurrent=True)
        self.serve(ontology.TRUST, self.keep_trust, member, concurrent=True)
        self.serve(ontology.FEEDBACK, self.keep_feedback, member, concurrent=True)
        self.serve(ontology.NOTE, self.keep_notes, concurrent=True)
        self.serve(ontology.SET_CLOCK, self.keep_clock)
        self.serve(ontology.HEAD, self.head)
        self.watch_leases(writes.lapse_object)

    async def register(self, body: Objects, request: Envelope) -> Listed:
        things, principal = body.root, request.metadata.get(PRINCIPAL)
        for thing in things:
            require(principal, object_owner(thing.id))
        for name, times in Counter(thing.id for thing in things).most_common(1):
            if times > 1:
                raise Failure("invalid", f"the id {name!r} is given to {times} objects")
        outcomes = await self.ledger.write(
            lambda t: [writes.list_object(t, x, principal) for x in things]
        )
        new = [x for x, outcome in zip(things, outcomes, strict=True) if outcome == "created"]
        for thing in new if len(new) <= LOGGED_SINGLY else ():
            text = f"object {thing.name or thing.id} registered" * (len(new) <= 3)
            self.log("registered", text, kind="object", id=thing.id, object=thing.id)
        if len(new) > 3:
            self.log("injected", f"{len(new):,} objects registered", count=len(new))
        counts = Counter(outcomes)
        return Listed(created=len(new), updated=counts["updated"], unchanged=counts["unchanged"])

    async def modify(self, body: ObjectChange, request: Envelope) -> CityObject:
        require(request.metadata.get(PRINCIPAL), object_owner(body.id))

        def change(transaction: Transaction) -> tuple[CityObject, writes.Outcome]:
            thing = writes.listed_or_lapsed(transaction, body.id)
            thing = thing.model_copy(update=body.model_dump(exclude_none=True))
            return thing, writes.list_object(transaction, thing, request.metadata.get(PRINCIPAL))

        thing, outcome = await self.ledger.write(change)
        if outcome == "created":
            text = f"object {thing.name or thing.id} is back"
            self.log("registered", text, kind="object", id=thing.id, object=thing.id)
        return thing

    async def deregister(self, body: Named, request: Envelope) -> None:
        require(request.metadata.get(PRINCIPAL), object_owner(body.id))
        await self.ledger.write(
            lambda t: writes.withdraw_object(t, writes.listed_or_lapsed(t, body.id).id)
        )

    async def search(self, body: ServiceSearch, request: Envelope) -> Found:
        if body.kind == "user":
            return Found(self.listings.services_of_people(body))
        return Found(self.listings.objects(body))

    async def keep_profile(self, body: Profile, request: Envelope) -> None:
        require(request.metadata.get(PRINCIPAL), user_owner(body.user))

        def change(transaction: Transaction) -> None:
            writes.existing(transaction, USER, body.user)
            transaction.put(records.PROFILE, body)

        await self.ledger.write(change)

    async def keep_position(self, body: Move, request: Envelope) -> None:
        require(request.metadata.get(PRINCIPAL), user_owner(body.user))
        await self.ledger.write(lambda t: writes.move_user(t, body.user, body))

    async def keep_trust(self, body: Trust, request: Envelope) -> None:
        require(request.metadata.get(PRINCIPAL), user_owner(body.user))
        if body.user == body.other:
            raise Failure("invalid", "trust is in someone else")

        def change(transaction: Transaction) -> None:
            writes.existing(transaction, USER, body.user)
            writes.existing(transaction, USER, body.other)
            transaction.put(records.TRUST, body)

        await self.ledger.write(change)

    async def keep_feedback(self, body: Feedbacks, request: Envelope) -> Accepted:
        for user in {one.user for one in body.root}:
            require(request.metadata.get(PRINCIPAL), user_owner(user))

        def change(transaction: Transaction) -> int:
            accepted = 0
            for one in body.root:
                writes.existing(transaction, USER, one.user)
                if one.id is not None and transaction.holds(FEEDBACK, FEEDBACK.key(one)):
                    continue
                if transaction.provider(one.service) is None:
                    raise Failure("not-found", f"there is no service {one.service!r}")
                time = writes.not_later_than_now(transaction, one.time)
                filled = {"id": one.id or secrets.token_hex(10), "time": time}
                transaction.put(FEEDBACK, one.model_copy(update=filled))
                accepted += 1
            return accepted

        named = [digest(FEEDBACK, FEEDBACK.key(one)) for one in body.root if one.id is not None]
        accepted = await self.ledger.write(change, look_for=named)
        return Accepted(accepted=accepted, duplicates=len(body.root) - accepted)

    async def keep_notes(self, body: Notes, request: Envelope) -> None:
        def change(transaction: Transaction) -> None:
            for topic, key in body.drop:
                transaction.remove(NOTE, records.pair(topic, key))
            for note in body.put:
                if all(transaction.get(USER, user) for user in note.users):  # not if erased since
                    transaction.put(NOTE, note)

        await self.ledger.write(change)

    async def keep_clock(self, body: Clock, request: Envelope) -> None:
        await self.ledger.write(lambda transaction: transaction.put(records.CLOCK, body))

    async def head(self, body: Nothing, request: Envelope) -> Head:
        return Head(head=self.view.head)
