"""The route for recommendations."""

from typing import Any
from urllib.parse import unquote

from fastapi import APIRouter, Request, Response
from pydantic import TypeAdapter

from smartsan.agents.ontology import RECOMMEND, Recommendations
from smartsan.methods.recommend.registry import known_methods
from smartsan.model.base import Id
from smartsan.model.owners import user_owner
from smartsan.model.recommendations import Query, Wish
from smartsan.platform import names
from smartsan.web.front import Caller

router = APIRouter(prefix="/v1", tags=["recommendations"])
_ANY = Wish()


async def advice(caller: Caller, user: str, wish: Wish) -> Response:
    """From the user's recommender, or from their device for the methods that run on devices."""
    caller.must_be(user_owner(user))
    known = known_methods().get(wish.method.casefold()) if wish.method else None
    agent = names.device(user) if known and "contacts" in known.tasks else names.recommender(user)
    query = Query(user=user, **{field: getattr(wish, field) for field in wish.model_fields_set})
    return await caller.relay(agent, RECOMMEND, query)


def _parameters() -> list[dict[str, Any]]:
    fields = Wish.model_json_schema()["properties"]
    user = {"name": "id", "in": "path", "required": True, "schema": TypeAdapter(Id).json_schema()}
    return [user, *({"name": name, "in": "query", "schema": one} for name, one in fields.items())]


@router.get(
    "/users/{id}/recommendations",
    response_model=Recommendations,
    openapi_extra={"parameters": _parameters()},
)
async def recommend(request: Request) -> Response:
    """What a user is recommended, and why."""
    # This is the busiest route, and FastAPI's reading of parameters was half of the front's work.
    wish = (
        Wish.model_validate(dict(request.query_params)) if request.scope["query_string"] else _ANY
    )
    return await advice(request.scope["caller"], unquote(request.path_params["id"]), wish)
