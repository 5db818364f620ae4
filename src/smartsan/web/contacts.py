"""Routes for contacts between devices."""

from typing import Annotated, Self

from fastapi import APIRouter, Body
from pydantic import model_validator

from smartsan.agents.contacts import MEET, Seconds, Sighting
from smartsan.agents.gossip import agent_of
from smartsan.agents.repertoire import KNOWLEDGE, Knowledge
from smartsan.model.base import Id, Model
from smartsan.model.owners import object_owner, split_owner, user_owner
from smartsan.platform import names
from smartsan.platform.fipa import ADMIN, NOTHING, Failure
from smartsan.platform.records import OBJECT, USER
from smartsan.web.front import Admin, Anyone, PathId

router = APIRouter(prefix="/v1", tags=["contacts"])

MOST_CONTACTS = 200


class Contact(Model):
    """A user was near `other`, who is a user, or near `object`."""

    user: Id
    other: Id | None = None
    object: Id | None = None
    seconds: Seconds = 20

    @model_validator(mode="after")
    def _two(self) -> Self:
        if (self.other is None) == (self.object is None) or self.other == self.user:
            raise ValueError("give either another user as other, or an object")
        return self

    def owners(self) -> list[str]:
        peer = user_owner(self.other) if self.other else object_owner(self.object or "")
        return [user_owner(self.user), peer]


@router.post("/contacts", status_code=204)
async def post_contacts(
    contacts: Annotated[list[Contact], Body(max_length=MOST_CONTACTS)], caller: Anyone
) -> None:
    """The devices exchange, one contact after another. The admin's report is enough; otherwise
    both owners must report within five minutes, and neither is told whether the other did."""
    reports = []
    for contact in contacts:
        me, peer = sorted(contact.owners(), key=lambda owner: owner != caller.principal)
        caller.must_be(me)
        reports.append((agent_of(me), Sighting(peer=peer, seconds=contact.seconds)))
        for kind, name in map(split_owner, (me, peer) if caller.principal == ADMIN else ()):
            if name not in (caller.view[USER] if kind == "user" else caller.view[OBJECT]):
                raise Failure("not-found", f"there is no {kind} {name!r}")
    for agent, sighting in reports:
        if "@" not in caller.front.host.locate(agent):  # one with its own login runs no methods
            await caller.ask(agent, MEET, sighting)


@router.get("/users/{id}/device")
async def device_knowledge(id: PathId, caller: Admin) -> Knowledge:
    """Whose data a device holds. That tells who has met whom, so it is for the admin alone."""
    return await caller.ask(names.device(id), KNOWLEDGE, NOTHING)
