"""Carries a feed of any size to a society, over its HTTP API."""

from collections.abc import Iterator, Sequence

from smartsan.client import Client
from smartsan.formats.objects import CITY_SAMPLE, Feed
from smartsan.model.base import MAX_BATCH
from smartsan.model.errors import SocietyError
from smartsan.model.services import CityObject

_FEW = 20
_BATCH_BYTES = 24_000_000


def listed_for(feed: Feed, client: Client) -> list[CityObject]:
    """The society's objects that `Feed.finish` needs."""
    wanted = feed.ids_to_look_up()
    page = client.objects(limit=CITY_SAMPLE)
    items = page["items"]
    while len(wanted) > _FEW and page["items"] and len(items) < page["total"]:
        page = client.objects(limit=MAX_BATCH // 2, offset=len(items))
        items = [*items, *page["items"]]
    listed = [
        CityObject(**{field: item[field] for field in item.keys() & CityObject.model_fields})
        for number, item in enumerate(items)
        if number < CITY_SAMPLE or item["id"] in wanted
    ]
    for name in sorted(wanted) if len(items) < page["total"] else ():
        try:
            listed.append(client.get_object(name))
        except SocietyError as error:
            if error.status not in (403, 404):
                raise
    return listed


def send(objects: Sequence[CityObject], client: Client) -> dict[str, int]:
    """Counts the created, updated and unchanged. Each batch is all or nothing."""
    counts = dict.fromkeys(("created", "updated", "unchanged"), 0)
    for batch in _batches(objects):
        try:
            answer = client.request("POST", "/v1/objects", b"[%s]" % b",".join(batch))
        except SocietyError as error:
            if done := sum(counts.values()):
                cause = f"{error}; the first {done:,} objects went in, and may be injected again"
                raise SocietyError(error.status, cause) from None
            raise
        counts = {outcome: count + answer[outcome] for outcome, count in counts.items()}
    return counts


def _batches(objects: Sequence[CityObject]) -> Iterator[list[bytes]]:
    batch: list[bytes] = []
    size = 0
    for thing in objects:
        encoded = thing.model_dump_json(exclude_defaults=True).encode()
        if len(batch) == MAX_BATCH or size + len(encoded) > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(encoded)
        size += len(encoded)
    yield batch
