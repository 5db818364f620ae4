"""Mistakes in a feed that show only beside the other objects."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import median_low

from smartsan.formats.cells import shown
from smartsan.model.positions import distance_m
from smartsan.model.services import CityObject

_CITY_M = 100_000
_SAME_PLACE_M = 200

Findings = Iterator[tuple[str, str]]
"""An object's id, and what is wrong with it."""


def strays(objects: Sequence[CityObject]) -> Findings:
    """Objects at 0, 0 or with latitude and longitude swapped, as the rest of them show."""
    city = _centre(objects)
    for thing in objects:
        if thing.lat == thing.lon == 0 and distance_m(0, 0, *city) > 3 * _CITY_M:
            yield thing.id, "0, 0 is in the ocean, far from the other objects"
        elif _mirrors(thing, city):
            yield thing.id, _swapped(thing.lat, thing.lon)


def clashes(objects: Mapping[str, CityObject], listed: Mapping[str, CityObject]) -> Findings:
    """What a feed would spoil among objects that a society has `listed`."""
    others = [thing for thing in listed.values() if thing.id not in objects]
    city = _centre(others) if others else None
    # Two files that each count their rows from 1 would replace each other's objects.
    numbered = {name for name in objects.keys() & listed.keys() if name.isdecimal()}
    replaced = {name for name in numbered if _is_another(objects[name], listed[name])}
    for thing in list(objects.values()):
        if city and _mirrors(thing, city) and thing.id not in listed:
            cause = f"beside the society's objects, {_swapped(thing.lat, thing.lon)}"
            yield thing.id, f"{cause}, and --force takes them as they are"
        elif thing.id in replaced and 2 * len(replaced) > len(numbered) > 1:
            old = listed[thing.id]
            cause = f"the id {shown(old.id)} belongs to {shown(old.name or old.category)}"
            yield thing.id, f"{cause}; keep both with --prefix, or replace it with --force"


def _is_another(new: CityObject, old: CityObject) -> bool:
    described = (new.name or new.category) != (old.name or old.category)
    return described and distance_m(new.lat, new.lon, old.lat, old.lon) > 20


def _centre(objects: Sequence[CityObject]) -> tuple[float, float]:
    return median_low(thing.lat for thing in objects), median_low(thing.lon for thing in objects)


def _mirrors(thing: CityObject, city: tuple[float, float]) -> bool:
    return (
        abs(thing.lon - city[0]) < 1
        and distance_m(thing.lon, thing.lat, *city) < _CITY_M
        and distance_m(thing.lat, thing.lon, *city) > 3 * _CITY_M
    )


def is_same_place(one: CityObject, other: CityObject) -> bool:
    near = distance_m(one.lat, one.lon, other.lat, other.lon) < _SAME_PLACE_M
    return near and one.name == other.name and bool(one.name or one.category == other.category)


def _swapped(lat: float, lon: float) -> str:
    return f"latitude {lat:g} and longitude {lon:g} look swapped; --swap exchanges them in all rows"


def off_the_map(lat: float, lon: float, crs: str | None) -> str:
    if crs:
        return f"{lon:.10g}, {lat:.10g} lies outside the CRS {shown(crs)}"
    if max(abs(lat), abs(lon)) > 1000:
        return f"{lon:.10g}, {lat:.10g} are not degrees; name their CRS, as in --crs EPSG:3857"
    if abs(lon) <= 90 and abs(lat) <= 180:
        return f"a latitude ends at 90, so {_swapped(lat, lon)}"
    return f"latitude {lat:g} or longitude {lon:g} is out of range"
