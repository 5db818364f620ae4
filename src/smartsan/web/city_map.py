"""Routes for the map: everything on it once, and from then on only what changed."""

import secrets
from collections import deque
from collections.abc import Callable, Collection
from functools import partial
from itertools import islice
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from smartsan.model.base import Model
from smartsan.model.web import WebSettings
from smartsan.platform.records import GROUP, OBJECT, POSITION, USER, Kind
from smartsan.platform.view import View
from smartsan.web.front import Admin, Anyone

REMEMBERED = 50_000
Row = list[str | float | list[str] | None]

router = APIRouter(prefix="/v1/map", tags=["map"])


class CityMap(Model):
    cursor: str = Field(description="Give it as `since` next time")
    complete: bool = Field(description="Whether this is everything, and not only the changes")
    objects: list[Row] = Field(description="id, lat, lon, name, category, state")
    people: list[Row] = Field(description="id, lat, lon, name")
    groups: list[Row] = Field(description="id, lat, lon, topic, members")
    gone: list[Row] = Field(description="`objects` or `groups`, and the id")


def _object_row(view: View, key: str) -> tuple[Any, ...]:
    thing = view[OBJECT][key]
    return key, thing.lat, thing.lon, thing.name, thing.category, thing.state


def _person_row(view: View, key: str) -> tuple[Any, ...]:
    at = view[POSITION].get(key)
    return key, at and at.lat, at and at.lon, view[USER][key].name


def _group_row(view: View, key: str) -> tuple[Any, ...]:
    group = view[GROUP][key]
    return key, group.lat, group.lon, group.topic, group.members


LAYERS: dict[str, tuple[Kind[Any], Callable[[View, str], tuple[Any, ...]]]] = {
    "objects": (OBJECT, _object_row),
    "people": (USER, _person_row),
    "groups": (GROUP, _group_row),
}


class Journal:
    """Which marks changed lately. A cursor that it cannot follow gets the whole map."""

    def __init__(self, view: View) -> None:
        self.view, self.name, self.count = view, secrets.token_hex(4), 0
        self.recent: deque[tuple[str, str]] = deque(maxlen=REMEMBERED)
        for layer, (kind, _) in (*LAYERS.items(), ("people", (POSITION, None))):
            view.listen(kind, partial(self._note, layer, kind))

    def _note(self, layer: str, kind: Kind[Any], old: Any, new: Any) -> None:
        self.count += 1
        if layer == "people" and new is None:
            self.recent.clear()  # not even the id of an erased user stays behind
        else:
            self.recent.appendleft((layer, kind.key(new or old)))

    def _changed(self, cursor: str) -> dict[str, Collection[str]] | None:
        name, _, count = cursor.partition("-")
        missed = self.count - int(count) if name == self.name and count.isdecimal() else -1
        if not 0 <= missed <= len(self.recent):
            return None
        marks = dict.fromkeys(islice(self.recent, missed))
        return {layer: [key for where, key in marks if where == layer] for layer in LAYERS}

    def since(self, cursor: str) -> dict[str, Any]:
        changed, gone = self._changed(cursor), list[tuple[str, str]]()
        answer = {"cursor": f"{self.name}-{self.count}", "complete": changed is None, "gone": gone}
        for layer, (kind, row) in LAYERS.items():
            table = self.view[kind]
            keys = table if changed is None else changed[layer]
            answer[layer] = [row(self.view, key) for key in keys if key in table]
            gone += [(layer, key) for key in keys if key not in table]
        return answer


@router.get("", response_model=CityMap)
async def city_map(
    request: Request, caller: Admin, since: Annotated[str, Query(max_length=40)] = ""
) -> Response:
    """Objects, people and groups as short rows: all of them, or those that changed."""
    state = request.app.state
    if not hasattr(state, "journal"):  # a society that nobody looks at keeps none
        state.journal = Journal(caller.view)
    body = orjson.dumps(state.journal.since(since))
    return Response(body, headers={"Cache-Control": "no-store"}, media_type="application/json")


@router.get("/tiles")
async def tiles(caller: Anyone) -> WebSettings:
    """Where the pages find map tiles, if anywhere."""
    return caller.front.scenario.web
