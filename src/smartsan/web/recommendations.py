"""The route for recommendations."""

from typing import Annotated

from fastapi import APIRouter, Response
from fastapi import Query as FromQuery

from smartsan.agents.ontology import RECOMMEND, Recommendations
from smartsan.methods.recommend.registry import known_methods
from smartsan.model.owners import user_owner
from smartsan.model.recommendations import Query, Wish
from smartsan.platform import names
from smartsan.web.front import Anyone, PathId

router = APIRouter(prefix="/v1", tags=["recommendations"])


def adviser(user: str, method: str | None) -> str:
    """The agent that answers: the user's device, for the methods that run on devices."""
    known = known_methods().get(method.casefold()) if method else None
    return names.device(user) if known and "contacts" in known.tasks else names.recommender(user)


@router.get("/users/{id}/recommendations", response_model=Recommendations)
async def recommend(id: PathId, wish: Annotated[Wish, FromQuery()], caller: Anyone) -> Response:
    caller.must_be(user_owner(id))
    query = Query.model_construct(wish.model_fields_set | {"user"}, user=id, **wish.__dict__)
    return await caller.relay(adviser(id, wish.method), RECOMMEND, query)
