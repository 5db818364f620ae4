"""Taggings: who gave which item which tag, and perhaps when."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from smartsan.formats.columns import ITEM, TIME, USER
from smartsan.formats.table import Column, read_table
from smartsan.model.times import DAY

_TAG = Column("tag", ("tag id", "tags", "tag name", "hashtag", "label", "keyword"))
_DATE_PARTS = [Column(part, (), "number", required=False) for part in ("year", "month", "day")]


class Taggings(NamedTuple):
    users: list[str]
    items: list[str]
    tags: list[str]
    """Case is folded: `Funny` is `funny`."""
    times: NDArray[np.float64] | None


def read_tags(path: Path) -> Taggings:
    """The time is one column, or `year`, `month` and `day` as in the HetRec files."""
    columns = [USER, ITEM, _TAG, TIME.optional(), *_DATE_PARTS]
    table = read_table(path, columns, positional=("user", "item", "tag", "time"))
    times = table.times("time") if "time" in table else None
    if times is None and all(part.name in table for part in _DATE_PARTS):
        year, month = table.numbers("year", 1, 9999), table.numbers("month", 1, 12)
        first = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
        times = (first - np.datetime64(0, "s")) / np.timedelta64(1, "s")
        times = times + (table.numbers("day", 1, 31) - 1) * DAY
    tags = [tag.casefold() for tag in table.text("tag")]
    return Taggings(table.text("user"), table.text("item"), tags, times)
