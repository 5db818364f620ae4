"""The route that lists the methods."""

from fastapi import APIRouter
from pydantic import Field

from smartsan.agents.opportunistic import usual_methods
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
    on_devices: tuple[str, ...] = Field(description="Unless a user sets `device_methods`")
    items: list[ListedMethod]


@router.get("/methods")
async def methods(caller: Anyone) -> Methods:
    """Each method with its tasks and source, and those that this society uses unless asked."""
    scenario = caller.front.scenario
    known = known_methods(scenario.ranker).values()
    items = [ListedMethod(name=one.name, tasks=one.tasks, source=one.source) for one in known]
    return Methods(default=scenario.ranker.method, on_devices=usual_methods(scenario), items=items)
