"""Routes for IoT objects."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from smartsan.agents.ontology import STANDING, Standing
from smartsan.model.owners import object_owner
from smartsan.model.services import CityObject, ObjectFields
from smartsan.platform import names, ontology
from smartsan.platform.fipa import NOTHING, Failure
from smartsan.platform.ontology import (
    FoundObjects,
    Listed,
    ObjectChange,
    ObjectPatch,
    Objects,
    Register,
    Registered,
    Search,
    ServiceSearch,
    Whose,
)
from smartsan.platform.records import OBJECT
from smartsan.web.front import Admin, Anyone, PathId

router = APIRouter(prefix="/v1/objects", tags=["objects"])


class ObjectBody(ObjectFields):
    id: str | None = None
    """So that what GET gave can be PUT again."""


@router.post("")
async def inject(objects: Objects, caller: Admin) -> Listed:
    """Add or replace many objects, all or nothing. They get no tokens until one is asked for."""
    return await caller.ask(names.DF, ontology.DF_REGISTER, objects)


@router.get("", response_model=FoundObjects)
async def search(search: Annotated[Search, Query()], caller: Anyone) -> Response:
    """Nearest first, or by id when no `lat` and `lon` are given."""
    return await caller.relay(names.DF, ontology.DF_SEARCH, ServiceSearch(**search.__dict__))


@router.put("/{id}", response_model_exclude_unset=True, responses={201: {"model": Registered}})
async def put_object(
    id: PathId, body: ObjectBody, caller: Anyone, response: Response
) -> Registered:
    """Add or replace an object, and renew its lease. The first answer holds its token."""
    if body.id not in (None, id):
        raise Failure("invalid", "the id in the body is not the one in the path")
    thing = CityObject(**body.model_dump(exclude_unset=True) | {"id": id})
    answer = await caller.ask(names.AMS, ontology.AMS_REGISTER, Register(object=thing))
    response.status_code = 201 if answer.created else 200
    return answer


@router.patch("/{id}")
async def patch_object(id: PathId, body: ObjectPatch, caller: Anyone) -> CityObject:
    """Change an object's position, state or name, and renew its lease."""
    return await caller.ask(names.DF, ontology.DF_MODIFY, ObjectChange(id=id, **body.__dict__))


@router.get("/{id}")
async def get_object(id: PathId, caller: Anyone) -> CityObject:
    caller.must_be(object_owner(id))
    if id not in caller.view[OBJECT]:
        raise Failure("not-found", f"there is no object {id!r}")
    return caller.view[OBJECT][id]


@router.delete("/{id}", status_code=204)
async def delete_object(id: PathId, caller: Anyone) -> None:
    """Withdraw an object, and revoke its token."""
    await caller.ask(names.AMS, ontology.AMS_DEREGISTER, Whose(owner=object_owner(id)))


@router.get("/{id}/standing")
async def object_standing(id: PathId, caller: Anyone) -> Standing:
    """Its reputation, and the ratings of its services."""
    caller.must_be(object_owner(id))
    return await caller.ask(names.social(object_owner(id)), STANDING, NOTHING)
