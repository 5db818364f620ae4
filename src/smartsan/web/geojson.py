"""Routes that export objects, groups and recommendations as GeoJSON."""

import asyncio
from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from smartsan.agents.ontology import Recommendations
from smartsan.formats.geojson import FeatureCollection, feature_collection
from smartsan.model.recommendations import Wish
from smartsan.platform.records import GROUP, OBJECT
from smartsan.web.front import Admin, Anyone, PathId
from smartsan.web.recommendations import advice

router = APIRouter(prefix="/v1", tags=["GeoJSON"])


@router.get("/objects.geojson", response_model=FeatureCollection)
async def export_objects(caller: Admin) -> Response:
    """Every object, in a form that `smartsan inject` reads back."""
    return await _exported(sorted(caller.view[OBJECT].values(), key=lambda thing: thing.id))


@router.get("/groups.geojson", response_model=FeatureCollection)
async def export_groups(caller: Admin) -> Response:
    """Each group at its centre."""
    return await _exported(sorted(caller.view[GROUP].values(), key=lambda group: group.id))


@router.get("/users/{id}/recommendations.geojson", response_model=FeatureCollection)
async def export_recommendations(
    id: PathId, wish: Annotated[Wish, Query()], caller: Anyone
) -> Response:
    """Best first. A service that a person provides has no geometry."""
    answer = await advice(caller, id, wish)
    return await _exported(Recommendations.model_validate_json(bytes(answer.body)).items)


async def _exported(things: Sequence[BaseModel]) -> Response:
    content = await asyncio.to_thread(lambda: feature_collection(things).model_dump_json())
    return Response(content, media_type="application/json")
