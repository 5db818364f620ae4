"""A city's objects, from CSV, GeoJSON, JSON, JSON Lines, NGSI or GBFS."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from smartsan.formats.cells import shown
from smartsan.formats.entries import Entry, entries_of
from smartsan.formats.fields import Properties, follow
from smartsan.formats.geometry import to_degrees
from smartsan.formats.hours import readable_hours
from smartsan.formats.plausibility import clashes, is_same_place, off_the_map, strays
from smartsan.formats.text import read_text
from smartsan.model.errors import InputError, explain
from smartsan.model.services import CityObject

CITY_SAMPLE = 200
"""So many of a society's objects show `Feed.finish` where the city is."""
_NAMED_PROBLEMS = 5


@dataclass(frozen=True)
class FeedOptions:
    named: Mapping[str, str] = field(default_factory=dict)
    """The column or key for `id`, `name`, `lat`, `lon`, `position`, `category` or `tags`."""
    crs: str | None = None
    swap: bool = False
    at: tuple[float, float] | None = None
    """The latitude and longitude of objects that have none."""
    category: str | None = None
    """For objects that have none."""
    prefix: str = ""
    lease_s: float | None = None


@dataclass
class Feed:
    """The objects read so far, and what stood in the way of the others."""

    options: FeedOptions = field(default_factory=FeedOptions)
    objects: dict[str, CityObject] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    """One for each entry that was left out."""
    notes: list[str] = field(default_factory=list)
    """About entries that were taken."""
    origins: dict[str, str] = field(default_factory=dict)
    _waiting: list[tuple[Entry, dict[str, Any]]] = field(default_factory=list)

    def read(self, text: str, source: str, partial: bool = False) -> None:
        before = len(self.problems)
        named = self.options.named
        entries = list(entries_of(text, source, named, self.problems.append))
        if not entries and len(self.problems) == before:
            raise InputError(f"{source}: holds no objects")
        for path in named.values() if entries else ():
            if all(follow(entry.properties, path) is None for entry in entries):
                raise InputError(f"{source}: no object has a value for {shown(path)}")
        self.add(entries, partial)

    def add(self, entries: Iterable[Entry], partial: bool = False) -> None:
        """An entry with no position, or any `partial` one, waits for `finish` as an update."""
        for entry in entries:
            if crs := self.options.crs or entry.crs:
                _check_crs(crs, entry)
            try:
                fields = self.fields_of(entry)
                if "id" in fields and (partial or "lat" not in fields):
                    self._waiting.append((entry, fields))
                else:
                    self._keep(entry, self._new(entry, fields), named="id" in fields)
            except ValueError as error:
                self._refuse(entry, error)

    @property
    def has_updates(self) -> bool:
        return bool(self._waiting)

    def ids_to_look_up(self) -> set[str]:
        """The society's objects that `finish` needs, beside a few that show where the city is."""
        updated = {fields["id"] for _, fields in self._waiting} - self.objects.keys()
        return updated | set(filter(str.isdecimal, self.objects))

    def finish(self, known: Iterable[CityObject] = (), force: bool = False) -> None:
        """Apply the updates to `known` objects, and leave out what is implausible."""
        before = {thing.id: thing for thing in known}
        for entry, fields in self._waiting:
            old = self.objects.get(fields["id"]) or before.get(fields["id"])
            try:
                thing = CityObject(**dict(old) | fields) if old else self._new(entry, fields)
                self.objects[thing.id] = thing
                self.origins.setdefault(thing.id, entry.where)
            except ValueError as error:
                self._refuse(entry, error)
        self._waiting.clear()
        if not force:
            for name, cause in clashes(self.objects, before):
                self.leave_out(name, cause)
        if not force and len(self.objects) >= 3:
            for name, cause in strays(list(self.objects.values())):
                self.leave_out(name, cause)

    def leave_out(self, name: str, cause: str) -> None:
        self.problems.append(f"{self.origins[name]}: {cause}")
        del self.objects[name]

    def refusal(self) -> InputError:
        more = len(self.problems) - _NAMED_PROBLEMS
        named = [*self.problems[:_NAMED_PROBLEMS], *[f"and {more} more"] * (more > 0)]
        return InputError("; ".join(named))

    def fields_of(self, entry: Entry) -> dict[str, Any]:
        """The fields of an object that this entry gives."""
        crs = self.options.crs or entry.crs
        properties = Properties(entry.properties, self.options.named)
        fields = properties.fields()
        if "id" in fields:
            if not isinstance(fields["id"], str | int | float):
                raise ValueError(f"id: {shown(fields['id'])} is not text or a number")
            fields["id"] = f"{self.options.prefix}{fields['id']}"
        elif "id" in self.options.named:
            raise ValueError(f"no value for {self.options.named['id']}")
        convert = to_degrees(crs) if crs else None
        if point := properties.point(projected=convert is not None):
            x, y = point[::-1] if self.options.swap else point
            lon, lat = convert(x, y) if convert else (x, y)
            if abs(lat) > 90 or abs(lon) > 180:
                raise ValueError(off_the_map(y, x, crs if convert else None))
            fields["lat"], fields["lon"] = lat, lon
        if hours := fields.get("opening_hours"):
            fields["opening_hours"] = readable_hours(str(hours))
            if fields["opening_hours"] is None:
                self.notes.append(
                    f"{entry.where}: cannot read the opening hours {shown(hours)}, "
                    "so it counts as always open"
                )
        if "state" not in fields and (status := properties.get("status")):
            self.notes.append(f"{entry.where}: the status {shown(status)} is unknown, and not used")
        if self.options.lease_s:
            fields.setdefault("lease_s", self.options.lease_s)
        return fields

    def _new(self, entry: Entry, fields: dict[str, Any]) -> CityObject:
        if "lat" not in fields:
            if not self.options.at:
                keys = ", ".join(map(shown, list(entry.properties)[:8])) or "its values"
                raise ValueError(
                    f"no location among {keys}; name the columns with --lat and --lon, "
                    "or give a place with --at"
                )
            fields = fields | {"lat": self.options.at[0], "lon": self.options.at[1]}
        if "id" not in fields:
            fields = fields | {"id": self.options.prefix + _made_id(fields)}
        return CityObject(**{"category": self.options.category or entry.category} | fields)

    def _keep(self, entry: Entry, thing: CityObject, named: bool) -> None:
        stem, count = thing.id, 1
        while (old := self.objects.get(thing.id)) is not None:
            earlier = self.origins[thing.id]
            if old == thing or (named and is_same_place(old, thing)):
                self.notes.append(f"{entry.where}: repeats {earlier}, and counts once")
                break
            if named:
                raise ValueError(
                    f"{earlier} has the id {shown(thing.id)} too; choose another column with --id, "
                    "or inject each file with a --prefix of its own"
                )
            count += 1
            content = hashlib.sha256(thing.model_dump_json().encode()).hexdigest()
            thing = thing.model_copy(update={"id": f"{stem}-{content[: 2 + 2 * count]}"})
        self.objects[thing.id] = thing
        self.origins[thing.id] = entry.where

    def _refuse(self, entry: Entry, error: ValueError) -> None:
        cause = explain(error) if isinstance(error, ValidationError) else error
        self.problems.append(f"{entry.where}: {cause}")


def read_feed(paths: Sequence[Path], options: FeedOptions | None = None) -> Feed:
    """Every file's entries. The caller looks up `ids_to_look_up` if it can, and calls `finish`."""
    feed = Feed(options or FeedOptions())
    for path in paths:
        feed.read(read_text(path), str(path))
    return feed


def read_objects(paths: Sequence[Path], options: FeedOptions | None = None) -> list[CityObject]:
    """The objects in these files, or an error that names the bad entries."""
    feed = read_feed(paths, options)
    feed.finish()
    if feed.problems:
        raise feed.refusal()
    return list(feed.objects.values())


def _check_crs(crs: str, entry: Entry) -> None:
    """A CRS that cannot be used is a fault of the file, and is said once."""
    try:
        to_degrees(crs)
    except InputError as error:
        raise InputError(f"{entry.where}: {error}") from None


def _made_id(fields: dict[str, Any]) -> str:
    """From the name and the position, so that it survives sorting and new rows."""
    label = str(fields.get("name") or fields.get("category") or "place")
    digest = hashlib.sha256(f"{label} {fields['lat']:.6f} {fields['lon']:.6f}".encode())
    return "-".join([*re.findall(r"\w+", label.lower()[:32]), digest.hexdigest()[:10]])
