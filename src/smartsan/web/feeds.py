"""Routes that take objects from feeds: whole documents, and Orion's notifications."""

import asyncio
from collections import ChainMap
from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import ConfigDict, Field

from smartsan.formats.objects import CITY_SAMPLE, Feed, FeedOptions
from smartsan.formats.text import text_of
from smartsan.model.base import MAX_BATCH, Model, Tag
from smartsan.model.services import Lease
from smartsan.platform import names, ontology
from smartsan.platform.fipa import Failure
from smartsan.platform.ontology import Listed, Objects
from smartsan.platform.records import LAPSED, OBJECT
from smartsan.web.front import Admin, Caller
from smartsan.web.guard import ADMIN_BODY

router = APIRouter(prefix="/v1", tags=["feeds"])

_MOST_NAMED = 1000
# An update is read, merged and written, so two at once for one object would lose a field.
_one_at_a_time = asyncio.Lock()


class Defaults(Model):
    prefix: Annotated[str, Field(max_length=64)] = ""
    category: Tag | None = None
    lease_s: Lease | None = None


class Notifying(Defaults):
    model_config = ConfigDict(extra="ignore")  # NGSI-LD brokers add ?subscriptionId=


class Reading(Defaults):
    """The options of `smartsan inject`."""

    id_column: Tag | None = None
    name_column: Tag | None = None
    lat_column: Tag | None = None
    lon_column: Tag | None = None
    position_column: Tag | None = None
    category_column: Tag | None = None
    tags_column: Tag | None = None
    crs: Tag | None = None
    swap: bool = False
    skip_bad: bool = False
    force: bool = False


class Injected(Listed):
    skipped: list[str]
    """Each entry that was left out, with the cause."""
    notes: list[str]


def _body(*kinds: str, schema: dict[str, object]) -> dict[str, object]:
    content = {kind: {"schema": schema} for kind in kinds}
    return {"requestBody": {"required": True, "content": content}}


@router.post("/feeds", openapi_extra=_body("text/plain", "text/csv", schema={"type": "string"}))
async def post_feed(
    reading: Annotated[Reading, Query()], request: Request, caller: Admin
) -> Injected:
    """Add or replace the objects in a CSV, GeoJSON, JSON, JSON Lines, NGSI or GBFS document."""
    named = {
        key.removesuffix("_column"): value
        for key, value in reading
        if key.endswith("_column") and value
    }
    defaults = reading.model_dump(include={*Defaults.model_fields, "crs", "swap"})
    feed = Feed(FeedOptions(named=named, **defaults))
    await asyncio.to_thread(feed.read, await _text(request), "body")
    return await _store(feed, caller, reading.skip_bad, reading.force)


_NOTIFICATION: dict[str, object] = {
    "type": "object",
    "required": ["data"],
    "properties": {"data": {"type": "array", "items": {"type": "object"}}},
}


@router.post(
    "/ngsi/notify",
    openapi_extra=_body("application/json", "application/ld+json", schema=_NOTIFICATION),
)
async def notify(
    request: Request, caller: Admin, defaults: Annotated[Notifying, Query()]
) -> Injected:
    """A subscription's notification, NGSI v2 or NGSI-LD. Attributes left out keep their values."""
    feed = Feed(FeedOptions(**dict(defaults)))
    await asyncio.to_thread(feed.read, await _text(request), "body", partial=True)
    # Orion does not send a notification twice, so one bad entity must not cost the others.
    return await _store(feed, caller, skip_bad=True, force=True)


async def _text(request: Request) -> str:
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise Failure("invalid", "send the file itself as the body, as curl --data-binary does")
    return await asyncio.to_thread(text_of, await request.body(), "body", ADMIN_BODY)


async def _store(feed: Feed, caller: Caller, skip_bad: bool, force: bool) -> Injected:
    async with _one_at_a_time:
        listed = caller.view[OBJECT]
        kept = ChainMap(listed, caller.view[LAPSED])
        known = [kept[name] for name in feed.ids_to_look_up() if name in kept]
        feed.finish([*known, *islice(listed.values(), CITY_SAMPLE)], force)
        if feed.problems and not (skip_bad and feed.objects):
            raise feed.refusal()
        if len(feed.objects) > MAX_BATCH:
            raise Failure("too-large", f"a feed may hold {MAX_BATCH:,} objects; send it in parts")
        objects = Objects(list(feed.objects.values()))
        counts = await caller.ask(names.DF, ontology.DF_REGISTER, objects)
    return Injected(
        **dict(counts), skipped=feed.problems[:_MOST_NAMED], notes=feed.notes[:_MOST_NAMED]
    )
