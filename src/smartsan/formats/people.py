"""A folder of tables about people: who they are, what they rated, and whom they listen to."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count
from operator import itemgetter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from smartsan.formats.columns import ITEM, LAT, LON, USER, plain
from smartsan.formats.ratings import read_ratings, read_trust
from smartsan.formats.table import Column, Table, read_table
from smartsan.formats.visits import CheckIns, read_check_ins, read_friends
from smartsan.model.errors import InputError
from smartsan.model.people import People

FILES = {
    "users": ("users", "userprofile", "profiles", "people"),
    "ratings": ("ratings", "rating_final", "rating"),
    "friends": ("friends", "friendships"),
    "trust": ("trust",),
    "shares": ("shares",),
    "visits": ("visits",),
}
DEMOGRAPHICS = ("age", "birth year", "year of birth", "gender", "sex", "occupation", "activity")
"""The paper's age, gender and occupation, under their usual names."""

_PERSON = Column("user", (*USER.aliases, "id"))
_SHARE = (
    Column("sender", ("from", "source", *USER.aliases)),
    Column("receiver", ("to", "target", "recipient", "friend")),
    Column("content", ("content id", "message", "post", *ITEM.aliases)),
)


class _Numbering:
    def __init__(self) -> None:
        self.of: defaultdict[str, int] = defaultdict(count().__next__)

    def __call__(self, names: Sequence[str]) -> NDArray[np.intp]:
        return np.fromiter(map(self.of.__getitem__, names), np.intp, len(names))


def read_people(
    folder: Path, demographics: Sequence[str] = (), max_rating: float | None = None
) -> People:
    """`demographics` names columns of the users' table. `max_rating` is by default the highest."""
    paths, people = _find(folder), _Numbering()
    users = None
    if "users" in paths:
        users = read_table(paths["users"], [_PERSON, LAT.optional(), LON.optional()], others=True)
        for row in np.flatnonzero(people(users.text("user")) != np.arange(len(users)))[:1]:
            raise users.error(int(row), f"the user {users.text('user')[row]!r} is listed twice")
    elif demographics:
        raise InputError(f"{folder}: no users.csv to take demographics from")
    ratings = _ratings(paths["ratings"], people, max_rating) if "ratings" in paths else None
    ties = _ties(paths, people)
    check_ins = read_check_ins(folder, any_order=True) if "visits" in paths else None
    shares = _shares(paths["shares"], people) if "shares" in paths else None
    size = len(people.of)
    return People(
        ids=list(people.of),
        ties=_matrix_of_latest(ties, size, size) if len(ties) else None,
        positions=_positions(users, check_ins, people),
        ratings=None if ratings is None else _matrix_of_latest(ratings, size, len(ratings)),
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
    if paths.keys() <= {"users", "visits"}:
        raise InputError(f"{folder}: needs a ratings.csv, friends.csv, trust.csv or shares.csv")
    return paths


def _ratings(path: Path, people: _Numbering, highest: float | None) -> NDArray[np.float64]:
    ratings = read_ratings(path)
    # A scale that starts below 0, such as -10 to 10, is moved up to start at 0.
    low, high = min(0, ratings.values.min()), ratings.values.max()
    if highest is not None and high > highest:
        raise InputError(f"{path}: holds a rating of {high:g}, above the top of {highest:g}")
    scaled = (ratings.values - low) / ((highest or high) - low or 1)
    rows = np.column_stack([people(ratings.users), _Numbering()(ratings.items), scaled])
    return rows if ratings.times is None else rows[ratings.times.argsort(kind="stable")]


def _ties(paths: Mapping[str, Path], people: _Numbering) -> NDArray[np.float64]:
    """Rows of (speaker, listener, the listener's trust). A friendship holds both ways."""
    friends = read_friends(paths["friends"]) if "friends" in paths else []
    ties = [(u, v, np.nan) for pair in friends for u, v in (pair, pair[::-1])]
    if "trust" in paths:
        ties += [(trust.other, trust.user, trust.value) for trust in read_trust(paths["trust"])]
    return np.array([(people.of[u], people.of[v], value) for u, v, value in ties]).reshape(-1, 3)


def _shares(path: Path, people: _Numbering) -> NDArray[np.intp]:
    table = read_table(path, _SHARE, positional=[column.name for column in _SHARE])
    ends = people(table.text("sender")), people(table.text("receiver"))
    return np.column_stack([*ends, _Numbering()(table.text("content"))])


def _matrix_of_latest(
    rows: NDArray[np.float64], height: int, width: int
) -> "csr_array[np.float64, tuple[int, int]]":
    """From rows of (row, column, value). Of those for one cell, the last counts."""
    row, column = rows[::-1, :2].astype(np.intp).T
    _, last = np.unique(row * width + column, return_index=True)
    return csr_array((rows[::-1, 2][last], (row[last], column[last])), shape=(height, width))


def _positions(
    users: Table | None, check_ins: CheckIns | None, people: _Numbering
) -> NDArray[np.float64]:
    """As the users' table says, or else at the person's last check-in."""
    positions = np.full((len(people.of), 2), np.nan)
    if check_ins:
        in_order = sorted(check_ins.visits, key=itemgetter(2))
        for user, place in {user: place for user, place, _ in in_order}.items():
            if user in people.of:
                positions[people.of[user]] = (
                    check_ins.places[place].lat,
                    check_ins.places[place].lon,
                )
    if users:
        stated = np.column_stack([users.numbers("lat", -90, 90), users.numbers("lon", -180, 180)])
        known = np.flatnonzero(~np.isnan(stated).any(axis=1))
        positions[known] = stated[known]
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
