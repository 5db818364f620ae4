"""What a reader asks of a table, and the names that common columns go by."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal


@dataclass(frozen=True)
class Column:
    """`required` columns must be in the file, and without `blanks` each cell must hold a value."""

    name: str
    aliases: tuple[str, ...] = ()
    kind: Literal["text", "number", "time"] = "text"
    required: bool = True
    blanks: bool = False
    options: str = ""
    """Those with which a user can name another heading."""

    def optional(self) -> "Column":
        return replace(self, required=False)

    @property
    def spellings(self) -> tuple[str, ...]:
        """The preferred one first."""
        return self.aliases if self.name in self.aliases else (self.name, *self.aliases)


@lru_cache(maxsize=8192)
def plain(heading: str) -> str:
    """A heading without its case, accents, punctuation and units: `User_ID (hash)` is `userid`."""
    bare = re.sub(r"(?<=.)[(\[][^()\[\]]*[)\]]\s*$", "", heading)
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", bare).casefold()))


def locate(columns: Sequence[Column], header: Sequence[str]) -> dict[str, int]:
    """Where each column is in `header`. No heading serves two columns."""
    free: dict[str, int] = {}
    for index, heading in enumerate(header):
        free.setdefault(plain(heading), index)
    free.pop("", None)
    found = {}
    for column in columns:
        for spelling in map(plain, column.spellings):
            if spelling in free:
                found[column.name] = free.pop(spelling)
                break
    return found


def _with_id(*names: str) -> tuple[str, ...]:
    return tuple(spelling for name in names for spelling in (f"{name} id", name))


USER = Column("user", (*_with_id("user", "person", "customer", "visitor"), "uid", "user name"))
PLACE = Column(
    "place", _with_id("place", "venue", "poi", "location", "spot", "service", "item", "business")
)
ITEM = Column(
    "item",
    (*_with_id("item", "movie", "film", "artist", "product", "book"), *PLACE.aliases, "iid"),
)
RATING = Column("rating", ("ratings", "stars", "score", "rate", "value"), "number")
TIME = Column(
    "time",
    (
        *("timestamp", "date time", "utc time", "time utc", "utc timestamp", "check-in time"),
        *("visit time", "visited at", "created at", "local time", "unix time", "date", "when"),
        *("ts", "t"),
    ),
    "time",
)
LAT = Column(
    "lat",
    (
        *("latitude", "lat dd", "lat deg", "lat wgs84", "wgs84 lat", "geo lat", "stop lat"),
        *("decimal latitude", "breitengrad", "breite", "latitud", "latitudine"),
    ),
    "number",
)
LON = Column(
    "lon",
    (
        *("longitude", "lng", "long", "lon dd", "lon deg", "lon wgs84", "wgs84 lon", "geo lon"),
        *("stop lon", "decimal longitude", "längengrad", "laengengrad", "länge", "longitud"),
        "longitudine",
    ),
    "number",
)
CATEGORY = Column(
    "category",
    (
        *("category name", "venue category", "venue category name", "categories", "kategorie"),
        *("categoria", "catégorie", "type", "kind", "typ", "tipo"),
    ),
)
