"""Files of ratings and of declared trust, with or without a header."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from smartsan.formats.columns import ITEM, RATING, TIME, USER
from smartsan.formats.table import Column, Table, read_table
from smartsan.model.base import MAX_ID
from smartsan.model.users import Trust

FRIEND = Column("friend", ("friend id", "trustee", "trustee id", "other", "target", "to"))
_TRUSTER = Column("user", (*USER.aliases, "truster", "trustor", "truster id", "source", "from"))
_VALUE = Column("value", ("trust", "trust value", "weight", "rating"), "number").optional()
_LATEST, _LARGEST = 7e9, 1e9


@dataclass(frozen=True)
class Ratings:
    """In the file's order and on the file's scale."""

    users: list[str]
    items: list[str]
    values: NDArray[np.float64]
    times: NDArray[np.float64] | None = None


def read_ratings(path: Path) -> Ratings:
    order = ("user", "item", "rating", "time")
    table = read_table(path, [USER, ITEM, RATING, TIME.optional()], positional=order)
    values = table.numbers("rating", -_LARGEST, _LARGEST)
    times = np.nan_to_num(instants_in(table)) if "time" in table else None
    return Ratings(ids_in(table, "user"), ids_in(table, "item"), values, times)


def read_trust(path: Path) -> list[Trust]:
    """One-sided statements. In a file with no values each is 1, and -1 (distrust) reads as 0."""
    table = read_table(
        path,
        [_TRUSTER, FRIEND, _VALUE],
        positional=("user", "friend", "value"),
        any_header=True,
        allow_empty=True,
    )
    stated = table.numbers("value", -1, _LARGEST)
    blank = np.isnan(stated)
    if blank.any() and not blank.all():
        raise table.error(int(blank.argmax()), "no trust value, though other rows have one")
    if (stated > 1).any():
        raise table.error(
            int((stated > 1).argmax()),
            f"trust runs from 0 to 1, and {table.heading('value')} runs to {stated.max():g}; "
            "divide it by the top of its scale",
        )
    values = np.where(blank, 1, stated).clip(0).tolist()
    rows = zip(ids_in(table, "user"), ids_in(table, "friend"), values, strict=True)
    return [Trust(user=user, other=other, value=value) for user, other, value in rows]


def ids_in(table: Table, column: str) -> list[str]:
    ids = table.text(column)
    if max(map(len, ids), default=0) > MAX_ID:
        row = next(row for row, name in enumerate(ids) if len(name) > MAX_ID)
        raise table.error(row, f"{table.heading(column)} is longer than {MAX_ID} characters")
    return ids


def instants_in(table: Table) -> NDArray[np.float64]:
    times = table.times("time")
    for row in np.flatnonzero((times < 0) | (times > _LATEST))[:1]:
        raise table.error(int(row), f"{table.heading('time')} is before 1970 or after 2190")
    return times
