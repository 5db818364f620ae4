"""A folder of tables about people: who they are, what they rated, and whom they listen to."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from smartsan.formats.columns import ITEM, LAT, LON, RATING, USER, plain
from smartsan.formats.table import Column, Table, read_table
from smartsan.model.errors import InputError
from smartsan.model.people import People

FILES = {
    "users": ("users", "userprofile", "profiles", "people"),
    "ratings": ("ratings", "rating_final", "rating"),
    "friends": ("friends", "friendships"),
    "trust": ("trust",),
    "shares": ("shares",),
}
DEMOGRAPHICS = ("age", "birth year", "year of birth", "gender", "sex", "occupation", "activity")
"""The paper's age, gender and occupation, under their usual names."""

_PERSON = Column("user", (*USER.aliases, "id"))
_TRUSTER = Column("user", (*USER.aliases, "truster", "trustor", "source", "from"))
_OTHER = Column("other", ("friend", "friend id", "trustee", "target", "to"))
_VALUE = Column("trust", ("value", "weight"), "number", required=False)
_SHARE = (
    Column("sender", ("from", "source", *USER.aliases)),
    Column("receiver", ("to", "target", "recipient", "friend")),
    Column("content", ("content id", "message", "post", *ITEM.aliases)),
)


class _Numbers:
    def __init__(self) -> None:
        self.of: defaultdict[str, int] = defaultdict(count().__next__)

    def __call__(self, table: Table, column: str) -> NDArray[np.intp]:
        return np.fromiter(map(self.of.__getitem__, table.text(column)), np.intp, len(table))


def read_people(
    folder: Path, demographics: Sequence[str] = (), max_rating: float | None = None
) -> People:
    """`demographics` names columns of the users' table. `max_rating` is by default the highest."""
    paths, people = _find(folder), _Numbers()
    users = None
    if "users" in paths:
        users = read_table(paths["users"], [_PERSON, LAT.optional(), LON.optional()], others=True)
        for row in np.flatnonzero(people(users, "user") != np.arange(len(users)))[:1]:
            raise users.error(int(row), f"the user {users.text('user')[row]!r} is listed twice")
    elif demographics:
        raise InputError(f"{folder}: no users.csv to take demographics from")
    ratings = _ratings(paths["ratings"], people, max_rating) if "ratings" in paths else None
    ties = [_ties(paths[kind], people, kind) for kind in ("friends", "trust") if kind in paths]
    shares = _shares(paths["shares"], people) if "shares" in paths else None
    size = len(people.of)
    return People(
        ids=list(people.of),
        ties=_last_stays(np.concatenate(ties), size, size) if ties else None,
        positions=None if users is None else _positions(users, size),
        ratings=None if ratings is None else _last_stays(ratings, size, len(ratings)),
        demographics=None if users is None else _demographics(users, demographics, size),
        shares=shares,
    )


def _find(folder: Path) -> dict[str, Path]:
    try:
        files = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from None
    paths: dict[str, Path] = {}
    for path in files:
        stem, _, suffix = path.name.lower().removesuffix(".gz").partition(".")
        for kind, names in FILES.items():
            named = stem in names and suffix in ("csv", "tsv", "txt", "dat")
            if named and paths.setdefault(kind, path) != path:
                raise InputError(f"{folder}: both {paths[kind].name} and {path.name} hold {kind}")
    if paths.keys() <= {"users"}:
        raise InputError(f"{folder}: needs a ratings.csv, friends.csv, trust.csv or shares.csv")
    return paths


def _ratings(path: Path, people: _Numbers, highest: float | None) -> NDArray[np.float64]:
    table = read_table(path, [USER, ITEM, RATING], positional=("user", "item", "rating"))
    values = table.numbers("rating", low=0, high=np.inf if highest is None else highest)
    scaled = values / (highest or values.max() or 1)
    return np.column_stack([people(table, "user"), _Numbers()(table, "item"), scaled])


def _ties(path: Path, people: _Numbers, kind: str) -> NDArray[np.float64]:
    """Rows of (trusted, truster, value). A friendship holds both ways."""
    table = read_table(path, [_TRUSTER, _OTHER, _VALUE], positional=("user", "other", "trust"))
    user, other = people(table, "user"), people(table, "other")
    value = table.numbers("trust", low=0, high=1)
    ties = np.column_stack([other, user, value])
    return np.concatenate([ties[:, [1, 0, 2]], ties]) if kind == "friends" else ties


def _shares(path: Path, people: _Numbers) -> NDArray[np.intp]:
    table = read_table(path, _SHARE, positional=[column.name for column in _SHARE])
    ends = people(table, "sender"), people(table, "receiver")
    return np.column_stack([*ends, _Numbers()(table, "content")])


def _last_stays(
    rows: NDArray[np.float64], height: int, width: int
) -> "csr_array[np.float64, tuple[int, int]]":
    row, column = rows[::-1, :2].astype(np.intp).T
    _, last = np.unique(row * width + column, return_index=True)
    return csr_array((rows[::-1, 2][last], (row[last], column[last])), shape=(height, width))


def _positions(users: Table, size: int) -> NDArray[np.float64]:
    positions = np.full((size, 2), np.nan)
    positions[: len(users), 0] = users.numbers("lat", -90, 90)
    positions[: len(users), 1] = users.numbers("lon", -180, 180)
    return positions


def _demographics(users: Table, wanted: Sequence[str], size: int) -> list[dict[str, str]]:
    headings = {plain(heading): heading for heading in users.others}
    for name in wanted:
        if plain(name) not in headings:
            raise InputError(f"{users.source}: no column {name!r} among {', '.join(users.others)}")
    names = [name for name in map(plain, wanted or DEMOGRAPHICS) if name in headings]
    columns = {name: users.text(headings[name]) for name in names}
    known = [{name: columns[name][row] for name in names} for row in range(len(users))]
    return known + [{}] * (size - len(users))
