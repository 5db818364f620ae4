"""Takes a feed apart into entries, one for each object, whatever the feed's format."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from pydantic_core import from_json

from smartsan.formats import ngsi
from smartsan.formats.cells import shown
from smartsan.formats.columns import Column
from smartsan.formats.fields import OPTIONAL_COLUMNS, POSITION_COLUMNS, ROW_NUMBERS
from smartsan.formats.table import parse_table
from smartsan.model.errors import InputError

_LISTS = (
    *("features", "data", "stations", "bikes", "vehicles", "elements", "entities", "objects"),
    *("items", "results", "result", "records", "places"),
)
_NESTED_PROPERTIES = ("fields", "attributes", "tags")
_OVERPASS = {"center", "bounds", "nodes", "members"}
"""Its ways and relations have an id and a type, as an NGSI entity has."""
_JSON_LINES = re.compile(r"\s*\{.*[^\s,\[{][^\S\n]*\n\s*\{")
_JSON_START = re.compile(r'[\s\x1e]*(\{|\[\s*([\[\]{"\d]|$))')


@dataclass(frozen=True, slots=True)
class Entry:
    where: str
    """The file, and the line or the place in its list."""
    properties: dict[str, Any]
    crs: str | None = None
    category: str | None = None
    """What the kind of feed implies, for an object that names none."""


Complain = Callable[[str], None]


def entries_of(
    text: str, source: str, named: Mapping[str, str], complain: Complain
) -> Iterator[Entry]:
    """`named` holds the user's own names for fields. `complain` hears of unreadable entries."""
    if not text or text.isspace():
        return
    if text.lstrip().startswith("<"):
        raise InputError(f"{source}: XML or HTML; export the places as GeoJSON or CSV")
    if not _JSON_START.match(text) and not source.lower().endswith(("json", "jsonl", "jsonld")):
        yield from _rows(text, source, named, complain)
        return
    try:
        document = parse_json(text, source)
    except InputError:
        if not _JSON_LINES.match(text):
            raise
        yield from _json_lines(text, source, complain)
    else:
        yield from entries_in(document, source, complain)


def parse_json(text: str, source: str, first_line: int = 1) -> Any:
    """NaN is let through, since pandas writes it for a missing value."""
    try:
        return from_json(text, allow_inf_nan=True)
    except ValueError as error:
        cause, _, place = str(error).partition(" at line ")
        line = first_line + int(place.partition(" ")[0] or 1) - 1
        raise InputError(f"{source}, line {line}: not valid JSON: {cause}") from None


def entries_in(document: Any, where: str, complain: Complain) -> Iterator[Entry]:
    """The entries of parsed JSON: one record, a list, or a list inside the usual wrappers."""
    crs, noun = None, "item"
    while isinstance(document, dict):
        crs = _crs_of(document) or crs
        key = next((key for key in _LISTS if isinstance(document.get(key), list | dict)), None)
        if key is None or not {"lat", "location", "geometry"}.isdisjoint(document):
            yield entry_of(document, where, crs)
            return
        document, noun = (
            document[key],
            {"features": "feature", "stations": "station"}.get(key, noun),
        )
    if not isinstance(document, list):
        complain(f"{where}: expected a JSON object or a list of them")
        return
    for number, record in enumerate(document, 1):
        if isinstance(record, dict):
            yield entry_of(record, f"{where}, {noun} {number}", crs)
        else:
            complain(f"{where}, {noun} {number}: {shown(record)} is not a JSON object")


def _json_lines(text: str, source: str, complain: Complain) -> Iterator[Entry]:
    for number, line in enumerate(text.split("\n"), 1):
        if record := line.strip():
            try:
                document = parse_json(record, source, number)
            except InputError as error:
                complain(str(error))
            else:
                yield from entries_in(document, f"{source}, line {number}", complain)


def _crs_of(document: dict[str, Any]) -> str | None:
    match document:
        case {"crs": {"properties": {"name": name} | {"code": name} | {"href": name}}}:
            return str(name)
        case {"spatialReference": {"latestWkid": name} | {"wkid": name}} | {"crs": str(name)}:
            return str(name)
    return None


def entry_of(record: dict[str, Any], where: str, crs: str | None = None) -> Entry:
    if record.get("type") == "Feature" or ("geometry" in record and "properties" in record):
        return _feature(record, where, crs)
    if ngsi.is_entity(record) and _OVERPASS.isdisjoint(record):
        properties, kind = ngsi.flatten(record)
        return Entry(where, properties, crs, kind)
    bikes = "station_id" in record or "bike_id" in record or "vehicle_id" in record
    return Entry(where, _unnested(record), crs, "bicycle_rental" if bikes else None)


def _feature(feature: dict[str, Any], where: str, crs: str | None) -> Entry:
    given = feature.get("properties")
    given = given if isinstance(given, dict) else {}
    own_id = feature.get("id")
    if str(own_id).startswith("urn:ngsi-ld:") and "type" in given:
        entry = entry_of({**given, "id": own_id}, where, crs)
    else:
        entry = Entry(where, _unnested(given), crs)
        numbers_rows = any(given.get(key) == own_id for key in ROW_NUMBERS)
        if (
            own_id is not None
            and not numbers_rows
            and not {"id", "full_id"} & set(entry.properties)
        ):
            entry.properties["id"] = own_id
    if feature.get("geometry") is not None:
        entry.properties["@geometry"] = feature["geometry"]
    return entry


def _unnested(record: dict[str, Any]) -> dict[str, Any]:
    # NaN is the one value that differs from itself.
    flat = {key: value for key, value in record.items() if value is not None and value == value}
    for key in _NESTED_PROPERTIES:
        if isinstance(flat.get(key), dict):
            flat = flat.pop(key) | flat
    return flat


def _rows(text: str, source: str, named: Mapping[str, str], complain: Complain) -> Iterator[Entry]:
    chosen = [Column(heading, blanks=True) for heading in dict.fromkeys(named.values())]
    usual = [
        replace(column, kind="text", required=False, options="--lat and --lon")
        for column in (*POSITION_COLUMNS, *OPTIONAL_COLUMNS)
        if column.name not in named.values()
    ]
    table = parse_table(
        text,
        source,
        [*chosen, *usual],
        others=True,
        complain=lambda line, cause: complain(f"{source}, line {line}: {cause}"),
    )
    columns = {table.heading(name): table.text(name) for name in table.cells}
    for line, *cells in zip(table.lines.tolist(), *columns.values(), strict=True):
        row = {heading: cell for heading, cell in zip(columns, cells, strict=True) if cell}
        yield Entry(f"{source}, line {line}", row)
