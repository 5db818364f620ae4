"""Routes that suggest people and tags."""

from typing import Annotated

from fastapi import APIRouter, Query

from smartsan.agents.suggestions import SUGGEST_PEOPLE, SUGGEST_TAGS, SUGGESTER
from smartsan.model.suggestions import SuggestedPeople, SuggestedTags, Wish, WishFor
from smartsan.web.front import Anyone, PathId

router = APIRouter(prefix="/v1", tags=["suggestions"])


@router.get("/users/{id}/suggested-people")
async def suggested_people(
    id: PathId, wish: Annotated[Wish, Query()], caller: Anyone
) -> SuggestedPeople:
    """People whom this user might trust, from those who set `suggestible`."""
    return await caller.ask(SUGGESTER, SUGGEST_PEOPLE, WishFor(id=id, **wish.__dict__))


@router.get("/services/{id}/suggested-tags")
async def suggested_tags(
    id: PathId, wish: Annotated[Wish, Query()], caller: Anyone
) -> SuggestedTags:
    """Further tags for a service. Only its provider and the admin may ask."""
    return await caller.ask(SUGGESTER, SUGGEST_TAGS, WishFor(id=id, **wish.__dict__))
