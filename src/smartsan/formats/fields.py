"""An object's fields, from the properties that portals, OpenStreetMap, FIWARE and GBFS use."""

import difflib
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

from smartsan.formats.cells import shown
from smartsan.formats.columns import CATEGORY, LAT, LON, Column, locate, plain
from smartsan.formats.geometry import Point, coordinate, marked_as_swapped, point_of
from smartsan.formats.spreadsheets import is_rounded
from smartsan.model.base import MAX_TAGS
from smartsan.model.times import parse_duration

ROW_NUMBERS = ("fid", "FID", "OBJECTID", "objectid", "ObjectId", "ogc_fid")
"""A GIS numbers the rows of every file from 1, so these cannot be ids in a city."""

POSITION_COLUMNS = (
    LAT,
    LON,
    Column("x", ("easting", "x coord", "x coordinate", "coord x", "point x", "rechtswert")),
    Column("y", ("northing", "y coord", "y coordinate", "coord y", "point y", "hochwert")),
    Column(
        "position",
        (
            *("lat lon", "lat lng", "lat long", "latitude longitude", "lon lat", "lng lat"),
            *("long lat", "longitude latitude", "geo point 2d", "geo point", "geometry", "wkt"),
            *("the geom", "geom", "shape", "geo shape", "coordinates", "coords", "koordinaten"),
            *("position", "geolocation", "gps", "center", "point", "geo", "location"),
        ),
    ),
)
# A vehicle or a sensor may also name the place where it stands, so its own id comes first.
_IDS = ("full id", "id", "bike id", "vehicle id", "sensor id", "device id", "osm id", "place id")
_MORE_IDS = ("poi id", "venue id", "station id", "stop id", "uuid", "global id", "identifier")
_NAMES = ("title", "label", "place name", "venue name", "station name", "stop name", "site name")
_MORE_NAMES = ("facility name", "business name", "bezeichnung", "nom", "nombre", "nome", "naam")
OPTIONAL_COLUMNS = (
    Column("id", (*_IDS, *_MORE_IDS)),
    Column("name", (*_NAMES, *_MORE_NAMES, "name:en", "alt name", "brand")),
    replace(CATEGORY, aliases=CATEGORY.aliases[: CATEGORY.aliases.index("type")]),
    Column("type", CATEGORY.aliases[CATEGORY.aliases.index("type") :]),
    Column("tags", ("keywords", "tag")),
    Column("status", ("device state", "operational status")),
    Column("state"),
    Column("opening_hours", ("station opening hours", "hours", "öffnungszeiten")),
    Column("lease_s", ("lease",)),
    Column("services"),
)
_OSM_KINDS = (
    *("amenity", "tourism", "shop", "leisure", "historic", "craft", "healthcare", "office"),
    *("public_transport", "railway", "natural", "man_made", "highway"),
)
_OSM_DETAILS = ("cuisine", "sport", "artwork_type", "museum", "memorial", "theatre:genre")
_OSM_YES = ("diet:vegan", "diet:vegetarian", "diet:halal", "diet:kosher", "diet:gluten_free")
_OSM_ELEMENTS = {"node", "way", "relation", "multipolygon"}
# A sculpture that one can sit on is a sculpture first.
_FURNITURE = {"bench", "drinking_water", "toilets", "post_box", "waste_basket", "shelter"}
_STATE_WORDS = {
    "open": "open opened ok on online active working operational available free "
    "spacesavailable inservice true",
    "busy": "busy full almostfull occupied crowded",
    "closed": "closed inactive temporarilyclosed permanentlyclosed outofbusiness removed "
    "geschlossen ferme cerrado chiuso",
    "offline": "offline off error fault outofservice outoforder maintenance false "
    "notinservice unavailable endoflife",
}
"""From the best state to the worst."""
STATES = {word: state for state, words in _STATE_WORDS.items() for word in words.split()}
_AVAILABLE = (
    *("num_bikes_available", "num_vehicles_available"),
    *("availableSpotNumber", "availableBikeNumber"),
)


class Properties:
    """One entry's values, by the field that each feeds. `named` holds the user's own choices."""

    def __init__(self, values: dict[str, Any], named: Mapping[str, str]) -> None:
        self._values = values
        self._keys = _keys_for(tuple(values))
        self._chosen = named.keys()
        found = {field: values[key] for field, key in self._keys.items()}
        found |= {field: follow(values, path) for field, path in named.items()}
        self.get = {
            f: (v.strip() or None) if isinstance(v, str) else v for f, v in found.items()
        }.get

    def point(self, projected: bool) -> Point | None:
        if "@geometry" in self._values and not self._chosen & {"lat", "lon", "position"}:
            return point_of(self._values["@geometry"], "coordinates", projected)
        pairs = [("x", "y"), ("lon", "lat")] if projected else [("lon", "lat"), ("x", "y")]
        if self._chosen & {"lat", "lon", "position"}:
            pairs = [] if "position" in self._chosen else [("lon", "lat")]
        for x, y in pairs:
            if self.get(x) is not None and self.get(y) is not None:
                x, y = (y, x) if marked_as_swapped(self.get(x), self.get(y)) else (x, y)
                point = self._coordinate(x, projected), self._coordinate(y, projected)
                if not projected and max(map(abs, point)) > 180 and "position" in self._keys:
                    with suppress(ValueError):  # a portal's own grid, beside degrees
                        return self._position(projected) or point
                return point
        for x, y in pairs[:1]:
            if (self.get(x) is None) != (self.get(y) is None):
                raise ValueError(f"no value for {x if self.get(x) is None else y}")
        return self._position(projected)

    def _position(self, projected: bool) -> Point | None:
        if self.get("position") is None:
            return None
        return point_of(self.get("position"), plain(self._keys.get("position", "")), projected)

    def fields(self) -> dict[str, Any]:
        """Everything but the position, and only what the entry gives."""
        kinds, details = self._kinds()
        tags = [*kinds[1:], *_words(self.get("tags"), "[;,|]"), *details]
        lease, hours = self.get("lease_s"), self.get("opening_hours")
        services = self.get("services")
        found = {
            "id": self._id(),
            "name": _in_one_language(self.get("name")),
            "category": kinds[0] if kinds else None,
            "tags": [tag for tag in dict.fromkeys(tags) if tag not in kinds[:1]][:MAX_TAGS] or None,
            "state": self._state(),
            "opening_hours": "; ".join(map(str, hours)) if isinstance(hours, list) else hours,
            "lease_s": parse_duration(lease) if isinstance(lease, str) else lease,
            "services": services if _holds_services(services) else None,
        }
        return {field: value for field, value in found.items() if value is not None}

    def _coordinate(self, field: str, projected: bool) -> float:
        try:
            return coordinate(self.get(field), projected)
        except ValueError as error:
            raise ValueError(f"{field}: {error}") from None

    def _id(self) -> Any:
        given = self.get("id")
        given = int(given) if isinstance(given, float) and given.is_integer() else given
        # A node and a way may have the same number.
        element = self._values.get("osm_type", self.get("type"))
        if "id" not in self._chosen and str(given).isdigit() and str(element) in _OSM_ELEMENTS:
            return f"{str(element)[0]}{given}"
        if isinstance(given, str) and is_rounded(given):
            raise ValueError(f"a spreadsheet rounded the id {shown(given)}; format ids as text")
        return given

    def _kinds(self) -> tuple[list[str], list[str]]:
        values = self._values
        between = "[;,|]" if plain(self._keys.get("category", "")) == "categories" else "[;|]"
        kinds = _words(self.get("category"), between)
        mapped = [
            key if word == "yes" else word
            for key in _OSM_KINDS
            if key in values
            for word in _words(values[key], ";")
            if word != "no"
        ]
        kinds += sorted(mapped, key=_FURNITURE.__contains__)
        kinds = kinds or [
            word for word in _words(self.get("type"), ";") if word not in _OSM_ELEMENTS
        ]
        details = [
            word for key in _OSM_DETAILS if key in values for word in _words(values[key], "[;,]")
        ]
        details += [key[5:] for key in _OSM_YES if values.get(key) in ("yes", "only")]
        return kinds, details

    def _state(self) -> str | None:
        """The worst that any value says: an "active" station may not be renting."""
        return max(filter(None, self._states()), key=list(_STATE_WORDS).index, default=None)

    def _states(self) -> Iterator[str | None]:
        values = self._values
        # `state` is as often part of an address, so a word that is like no state is passed over.
        for field in ("status", "state"):
            yield from map(_state_named, _words(self.get(field), ";"))
        if values.get("is_installed") in (0, "false") or values.get("is_disabled") in (1, "true"):
            yield "offline"
        if values.get("is_renting") in (0, "false"):
            yield "closed"
        if values.get("is_reserved") in (1, "true"):
            yield "busy"
        left = next((values[key] for key in _AVAILABLE if key in values), None)
        left = int(left) if isinstance(left, str) and re.fullmatch(r"\d{1,9}", left) else left
        used, room = values.get("occupancy"), values.get("capacity")
        if isinstance(used, int) and isinstance(room, int):
            left = room - used
        if isinstance(left, int | float):
            yield "open" if left > 0 else "busy"


@lru_cache(maxsize=1024)
def _keys_for(keys: tuple[str, ...]) -> dict[str, str]:
    found = locate((*POSITION_COLUMNS, *OPTIONAL_COLUMNS), keys)
    return {field: keys[index] for field, index in found.items()}


@lru_cache(maxsize=1024)
def _state_named(word: str) -> str | None:
    if plain(word) in STATES:
        return STATES[plain(word)]
    if plain(word).startswith("closed"):  # "Closed for renovation"
        return "closed"
    if close := difflib.get_close_matches(word.lower()[:20], _STATE_WORDS, 1, 0.8):
        raise ValueError(f"state: {shown(word)} is not known; is it {close[0]!r}?")
    return None


def follow(values: dict[str, Any], path: str) -> Any:
    """The value under a heading, or under a path such as `address.geo.0`."""
    if path in values:
        return values[path]
    found: Any = values
    for step in [path] if plain(path) in map(plain, values) else path.split("."):
        if isinstance(found, list) and step.isdecimal() and int(step) < len(found):
            found = found[int(step)]
        elif isinstance(found, dict):
            found = next((value for key, value in found.items() if plain(key) == plain(step)), None)
        else:
            return None
    return found


def _words(value: Any, between: str) -> list[str]:
    if value is None:
        return []
    if isinstance(value, list):
        words = [str(part) for part in value if isinstance(part, str | int)]
    else:
        words = [] if isinstance(value, dict) else re.split(between, str(value))
    return list(filter(None, map(str.strip, words)))


def _in_one_language(name: Any) -> Any:
    """GBFS 3 lists translations of a name, and NGSI-LD maps languages to them."""
    if isinstance(name, list) and name:
        name = name[0].get("text") if isinstance(name[0], dict) else name[0]
    return next(iter(name.values()), None) if isinstance(name, dict) else name


def _holds_services(value: Any) -> bool:
    """Portals use the same key for a list of words."""
    return isinstance(value, list) and all(isinstance(service, dict) for service in value)
