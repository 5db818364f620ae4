"""A position from whatever a feed holds: numbers, a pair in one cell, GeoJSON, WKT, any CRS."""

import math
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from pydantic_core import from_json

from smartsan.formats.cells import parse_number, shown
from smartsan.formats.columns import LAT, LON, locate
from smartsan.model.errors import InputError, missing_extra

Point = tuple[float, float]
"""x and y: longitude and latitude, or easting and northing."""

_DEGREES = re.compile(
    r"(?P<before>[NSEW])?\s*(?P<sign>-)?(?P<d>[\d.,]+)\s*[°º]?"
    r"(?:\s*(?P<m>[\d.,]+)\s*['′’](?:\s*(?P<s>[\d.,]+)\s*(?:[\"″”]|''))?)?\s*(?P<after>[NSEW])?"
)
# WGS 84, and the datums that lie within two metres of it: ETRS89 and NAD83.
_ALREADY_DEGREES = {"4326", "4979", "4258", "4269"}


def coordinate(value: Any, projected: bool = False) -> float:
    """A number, with a decimal point or comma, or degrees such as 47°48'10"N."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError(f"{shown(value)} is not a number")
    try:
        if math.isfinite(number := float(value)):
            return number
    except (ValueError, OverflowError):
        pass
    text = str(value).strip()
    found = _DEGREES.fullmatch(text) if len(text) < 40 else None
    if found and (found["before"] or found["after"] or "°" in text or "º" in text):
        d, m, s = (parse_number(found[part] or "0", ",", 180) for part in "dms")
        if max(m, s) > 60:
            raise ValueError(f"{shown(value)} has more than 60 minutes or seconds")
        negative = found["sign"] or (found["before"] or found["after"]) in ("S", "W")
        return (d + m / 60 + s / 3600) * (-1 if negative else 1)
    return parse_number(text, None, math.inf if projected else 180)


def marked_as_swapped(lon: Any, lat: Any) -> bool:
    """Whether N or S stands with what should be the longitude, and not with the latitude."""
    return _says_latitude(lon) and not _says_latitude(lat)


def _says_latitude(value: Any) -> bool:
    return isinstance(value, str) and ("N" in value or "S" in value)


def point_of(value: Any, heading: str, projected: bool = False) -> Point:
    """The position in one value. `heading`, in plain form, may say which number comes first."""
    if isinstance(value, str) and value.startswith(("{", "[")):
        try:
            value = from_json(value)
        except ValueError:
            raise ValueError(f"{shown(value)} is not a position") from None
    lon_first = heading.startswith(("lon", "lng", "xy"))
    if isinstance(value, str):
        if re.match(r"(?i)(srid=|(multi)?(point|line|polygon)|geometrycollection)", value):
            return _point_of_wkt(value)
        x, y = _halves(value)[:: 1 if lon_first else -1]
        x, y = (y, x) if marked_as_swapped(x, y) else (x, y)
        return coordinate(x, projected), coordinate(y, projected)
    value = _as_geojson(value)
    if isinstance(value, dict):
        if "type" in value and ("coordinates" in value or "geometries" in value):
            return _point_of_geojson(value)
        keys = list(value)
        if len(found := locate((LAT, LON), keys)) == 2:
            return coordinate(value[keys[found["lon"]]]), coordinate(value[keys[found["lat"]]])
        if "x" in value and "y" in value:
            return coordinate(value["x"], projected), coordinate(value["y"], projected)
    if isinstance(value, list) and len(value) in (2, 3):
        first, second = (coordinate(number, projected) for number in value[:2])
        if heading.startswith(("lat", "geopoint")):
            return second, first
        if lon_first or heading == "coordinates" or abs(first) > 90:
            return first, second
        if abs(second) > 90:
            return second, first
        raise ValueError(
            f"{shown(value)} may have latitude or longitude first; "
            f"say which, as in --lat {heading}.0 --lon {heading}.1"
        )
    raise ValueError(f"{shown(value)} is not a position")


def _halves(pair: str) -> list[str]:
    # Some portals put an address above the pair: "1 Main St\n(47.8, 13.04)".
    bare = pair.rpartition("(")[2].strip(" )\n")
    for between in (";", r",\s+", ",", r"(?<=[NSEW])\s+", r"\s+", "/"):
        if len(halves := re.split(between, bare)) == 2:
            return halves
    raise ValueError(f"{shown(pair)} is not a position such as '47.80, 13.04'")


def _as_geojson(geometry: Any) -> Any:
    """Esri and Overpass write areas and lines in ways of their own."""
    match geometry:
        case {"rings": [outline, *_]}:
            return {"type": "Polygon", "coordinates": [outline]}
        case {"paths": paths}:
            return {"type": "MultiLineString", "coordinates": paths}
        case [{"lat": _, "lon": _}, *_] if all(isinstance(node, dict) for node in geometry):
            line = [[node.get("lon"), node.get("lat")] for node in geometry]
            if line[0] == line[-1]:
                return {"type": "Polygon", "coordinates": [line]}
            return {"type": "LineString", "coordinates": line}
    return geometry


def _point_of_geojson(geometry: dict[str, Any]) -> Point:
    numbers = geometry.get("coordinates")
    if geometry["type"] == "Point":
        if not isinstance(numbers, list) or len(numbers) < 2:
            raise ValueError("a Point needs the coordinates [longitude, latitude]")
        return coordinate(numbers[0]), coordinate(numbers[1])
    from shapely.errors import ShapelyError
    from shapely.geometry import shape

    try:
        return _inside(shape(geometry))
    except (ShapelyError, ValueError, TypeError, LookupError, AttributeError, RecursionError):
        raise ValueError(
            f"not a valid GeoJSON geometry of type {shown(geometry['type'])}"
        ) from None


def _point_of_wkt(text: str) -> Point:
    import shapely

    # GEOS reads nested collections by recursion, with no limit of its own.
    nested = text.upper().count("COLLECTION") > 8
    shape = None if nested else shapely.from_wkt(text.rpartition(";")[2], on_invalid="fix")
    if shape is None or shape.is_empty:
        raise ValueError(f"{shown(text)} is not a valid WKT geometry")
    return _inside(shape)


def _inside(shape: Any) -> Point:
    """Halfway along a line; the centre of an area, or a point within it if the centre is not."""
    import shapely

    west, south, east, north = shape.bounds
    across_date_line = -180 <= west < -90 and 90 < east <= 180 and -90 <= south <= north <= 90
    if across_date_line:
        shape = shapely.transform(shape, lambda xy: xy + (xy < 0) * (360, 0))
    if shape.geom_type.endswith("LineString"):
        point = shape.interpolate(0.5, normalized=True)
    else:
        point = shape.centroid if shape.intersects(shape.centroid) else shape.point_on_surface()
    return point.x - 360 * (across_date_line and point.x > 180), point.y


@lru_cache(maxsize=16)
def to_degrees(crs: str) -> Callable[[float, float], Point] | None:
    """The conversion from a named CRS to longitude and latitude, or None if none is needed."""
    found = re.fullmatch(r"(?i)(?:.*EPSG(?:[:/][\d.]*)?[:/])?(\d{4,6})", crs.strip())
    if re.search(r"(?i)(CRS:?84h?|WGS ?84)$", crs) or (found and found[1] in _ALREADY_DEGREES):
        return None
    unknown = InputError(f"the CRS {shown(crs)} is unknown; give one like --crs EPSG:31258")
    if not found:
        raise unknown
    try:
        from pyproj import Transformer
        from pyproj.exceptions import ProjError
    except ImportError:
        raise missing_extra(f"converting from EPSG:{found[1]}", "gis") from None
    try:
        return Transformer.from_crs(f"EPSG:{found[1]}", "EPSG:4326", always_xy=True).transform
    except ProjError:
        raise unknown from None
