"""Routes for communities per place, and for the events that devices pass on."""

from typing import Annotated

from fastapi import APIRouter, Query

from smartsan.agents import community_ontology as said
from smartsan.agents.community_ontology import COMMUNITIES, Communities, Events, Heading, Inbox
from smartsan.model.communities import PlaceEvent, Publication
from smartsan.model.owners import user_owner
from smartsan.platform import names
from smartsan.platform.fipa import NOTHING
from smartsan.platform.ontology import Named, Paging
from smartsan.web.front import Admin, Anyone, PathId

router = APIRouter(prefix="/v1", tags=["communities"])
Page = Annotated[Paging, Query()]


@router.get("/communities")
async def list_communities(page: Page, caller: Admin) -> Communities:
    """The communities of all places, the largest first."""
    return await caller.ask(COMMUNITIES, said.SEARCH, said.CommunitySearch(**dict(page)))


@router.get("/objects/{id}/communities")
async def object_communities(id: PathId, page: Page, caller: Admin) -> Communities:
    """The groups of people within which news of this place moves."""
    return await caller.ask(COMMUNITIES, said.SEARCH, said.CommunitySearch(place=id, **dict(page)))


@router.post("/objects/{id}/events", status_code=201)
async def publish_event(id: PathId, body: Publication, caller: Anyone) -> PlaceEvent:
    """Visitors' devices pick it up and pass it on. The same text again is the same event."""
    return await caller.ask(COMMUNITIES, said.PUBLISH, said.Publish(place=id, **dict(body)))


@router.get("/objects/{id}/events")
async def object_events(id: PathId, caller: Anyone) -> Events:
    return await caller.ask(COMMUNITIES, said.PUBLISHED, Named(id=id))


@router.delete("/objects/{id}/events/{event}", status_code=204)
async def withdraw_event(id: PathId, event: PathId, caller: Anyone) -> None:
    await caller.ask(COMMUNITIES, said.WITHDRAW, said.Withdraw(place=id, id=event))


@router.put("/users/{id}/heading", status_code=204)
async def put_heading(id: PathId, body: Heading, caller: Anyone) -> None:
    """The object that the user is going to, or null. Their device asks others what is up there."""
    caller.must_be(user_owner(id))
    await caller.ask(names.device(id), said.HEADING, body)


@router.get("/users/{id}/events")
async def user_events(id: PathId, caller: Anyone) -> Inbox:
    """The current events that other devices passed to this user's, the newest first."""
    caller.must_be(user_owner(id))
    return await caller.ask(names.device(id), said.INBOX, NOTHING)
