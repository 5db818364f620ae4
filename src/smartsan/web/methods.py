"""The route that lists the methods."""

from fastapi import APIRouter

from smartsan.methods.recommend.registry import known_methods
from smartsan.model.base import Model
from smartsan.web.front import Anyone

router = APIRouter(prefix="/v1", tags=["recommendations"])


class ListedMethod(Model):
    name: str
    tasks: tuple[str, ...]
    source: str


class Methods(Model):
    default: str
    items: list[ListedMethod]


@router.get("/methods")
async def methods(caller: Anyone) -> Methods:
    """Each method with its tasks and source, and the one that this society uses unless asked."""
    settings = caller.front.scenario.ranker
    known = known_methods(settings).values()
    items = [ListedMethod(name=one.name, tasks=one.tasks, source=one.source) for one in known]
    return Methods(default=settings.method, items=items)
