"""The route that lists the methods."""

from typing import get_args

from fastapi import APIRouter
from pydantic import Field

from smartsan.methods.catalogue import Method
from smartsan.methods.recommend.registry import known_methods
from smartsan.model.base import Model
from smartsan.model.devices import LiveMethod
from smartsan.web.front import Anyone

router = APIRouter(prefix="/v1", tags=["recommendations"])


class ListedMethod(Model):
    name: str
    tasks: tuple[str, ...]
    source: str
    live: bool = Field(description="Whether a user can ask for recommendations by this name")


class Methods(Model):
    default: str
    items: list[ListedMethod]


def _listed(method: Method) -> ListedMethod:
    name, tasks = method.name, method.tasks
    live = name in get_args(LiveMethod) or ("places" in tasks and not name.endswith(":"))
    return ListedMethod(name=name, tasks=tasks, source=method.source, live=live)


@router.get("/methods")
async def methods(caller: Anyone) -> Methods:
    """Each method with its tasks and source, and the one that this society uses unless asked."""
    settings = caller.front.scenario.ranker
    items = list(map(_listed, known_methods(settings).values()))
    return Methods(default=settings.method, items=items)
