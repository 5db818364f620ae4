"""A folder of check-ins: `places.csv`, `visits.csv` and, if there is one, `friends.csv`."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from smartsan.formats.columns import CATEGORY, LAT, LON, PLACE, TIME, USER
from smartsan.formats.ratings import FRIEND, ids_in, instants_in
from smartsan.formats.table import Column, read_table
from smartsan.model.errors import InputError
from smartsan.model.services import CityObject

_PLACE_ID = Column("id", PLACE.spellings)


@dataclass(frozen=True)
class CheckIns:
    places: dict[str, CityObject]
    visits: list[tuple[str, str, float]]
    """User, place and time, in the file's order."""
    friends: list[tuple[str, str]]
    """Each friendship holds both ways, whichever way it is written."""


def read_check_ins(folder: Path, any_order: bool = False) -> CheckIns:
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder that holds places.csv and visits.csv")
    files = {path.name.casefold().removesuffix(".gz"): path for path in sorted(folder.iterdir())}
    places_file = files.get("places.csv", folder / "places.csv")
    places = read_places(places_file)

    table = read_table(files.get("visits.csv", folder / "visits.csv"), [USER, PLACE, TIME])
    visited, times = ids_in(table, "place"), instants_in(table)
    for row, place in enumerate(visited):
        if place not in places:
            raise table.error(row, f"the place {place!r} is not in {places_file.name}")
    if not any_order and np.sign(np.diff(times)).sum() < 0:
        raise InputError(f"{table.source}: the newest visit comes first; sort it oldest first")
    visits = list(zip(ids_in(table, "user"), visited, times.tolist(), strict=True))
    friends = read_friends(files["friends.csv"]) if "friends.csv" in files else []
    return CheckIns(places, visits, friends)


def read_places(path: Path) -> dict[str, CityObject]:
    table = read_table(path, [_PLACE_ID, LAT, LON, CATEGORY.optional()])
    lats, lons = table.numbers("lat", -90, 90).tolist(), table.numbers("lon", -180, 180).tolist()
    rows = zip(ids_in(table, "id"), lats, lons, ids_in(table, "category"), strict=True)
    places: dict[str, CityObject] = {}
    for row, (name, lat, lon, category) in enumerate(rows):
        place = CityObject(id=name, lat=lat, lon=lon, category=category or None)
        if places.setdefault(name, place) != place:
            raise table.error(row, f"the place {name!r} was given before, with other values")
    return places


def read_friends(path: Path) -> list[tuple[str, str]]:
    table = read_table(
        path, [USER, FRIEND], positional=("user", "friend"), any_header=True, allow_empty=True
    )
    return list(zip(ids_in(table, "user"), ids_in(table, "friend"), strict=True))
