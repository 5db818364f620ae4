"""Logs as columns of numbers, which is the form that the methods compute on."""

from bisect import bisect_left
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from smartsan.methods.arrays import ranges
from smartsan.methods.opportunistic.messages import Log
from smartsan.methods.spreading import link_matrix

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

_TINY = 1e-12


@dataclass(frozen=True, eq=False)
class Facts:
    """The rows are in the order of the authors, and then of each log.

    `lengths` has each author's number of rows. `item` indexes the sorted ids, and `value` is a
    number, or an index into `tags`.
    """

    authors: list[str]
    items: list[str]
    tags: list[str]
    lengths: Indices
    item: Indices
    value: NDArray[Any]
    fitted: dict[Hashable, Any] = field(default_factory=dict)
    """What a method worked out from these rows alone, for other devices that know the same."""

    @classmethod
    def of(cls, logs: Mapping[str, Log]) -> "Facts":
        authors = sorted(logs)
        rows = [fact for author in authors for fact in logs[author]]
        items, item = _numbered([item for item, _ in rows])
        values: list[Any] = [value for _, value in rows]
        tagged = bool(values) and isinstance(values[0], str)
        tags, value = _numbered(values) if tagged else ([], np.array(values, dtype=float))
        lengths = np.array([len(logs[name]) for name in authors], np.intp)
        return cls(authors, items, tags, lengths, item, value)

    def first(self, lengths: Indices) -> "Facts":
        """So many rows from the start of each author's log."""
        _, rows = ranges(self._starts, lengths)
        columns = self.item.take(rows), self.value.take(rows)
        return Facts(self.authors, self.items, self.tags, lengths, *columns)

    def index(self, author: str) -> int:
        return bisect_left(self.authors, author)

    def rows_of(self, author: int) -> slice:
        start = self._starts.item(author)
        return slice(start, start + self.lengths.item(author))

    def by_row(self, of_authors: Floats) -> Floats:
        return of_authors.repeat(self.lengths)

    def by_author(self, values: Floats) -> Floats:
        """Each author's sum of `values`."""
        sums, (present, starts) = np.zeros(len(self.authors)), self._present
        sums[present] = np.add.reduceat(values, starts)
        return sums

    def by_item(self, weights: NDArray[Any] | None = None) -> Floats:
        return np.bincount(self.item, weights, len(self.items)).astype(float, copy=False)

    def shared_with(self, me: int) -> "Shared":
        mine = self.rows_of(me)
        my_row = np.full(len(self.items), -1)
        my_row[self.item[mine]] = np.arange(mine.start, mine.stop)
        matches = my_row.take(self.item)
        matches[mine] = -1
        (theirs,) = (matches >= 0).nonzero()
        return Shared(theirs, matches.take(theirs), self.author.take(theirs), len(self.authors))

    @cached_property
    def author(self) -> Indices:
        return np.arange(len(self.authors)).repeat(self.lengths)

    @cached_property
    def raters(self) -> Floats:
        """Each item's number of rows."""
        return self.by_item()

    @cached_property
    def centred(self) -> Floats:
        """Each rating less its author's mean."""
        return np.asarray(self.value - self.by_row(ratio(self.by_author(self.value), self.lengths)))

    @cached_property
    def user_items(self) -> csr_array:
        return link_matrix(self.author, self.item, (len(self.authors), len(self.items)))

    @cached_property
    def tag_items(self) -> csr_array:
        return link_matrix(self.value, self.item, (len(self.tags), len(self.items)))

    @cached_property
    def user_tags(self) -> csr_array:
        return link_matrix(self.author, self.value, (len(self.authors), len(self.tags)))

    @cached_property
    def _starts(self) -> Indices:
        return np.asarray(self.lengths.cumsum() - self.lengths)

    @cached_property
    def _present(self) -> tuple[Indices, Indices]:
        """The authors who have rows, and where those start."""
        (present,) = self.lengths.nonzero()
        return present, self._starts.take(present)


@dataclass(frozen=True, eq=False)
class Shared:
    """Other authors' rows about the items that one author rated, each beside that author's row."""

    theirs: Indices
    mine: Indices
    author: Indices
    authors: int

    def by_author(self, weights: NDArray[Any] | None = None) -> Floats:
        return np.bincount(self.author, weights, self.authors).astype(float, copy=False)

    def cosine(self, values: Floats) -> Floats:
        """For each author, over the shared items. `values` has an entry for each row."""
        x, y = values.take(self.mine), values.take(self.theirs)
        return ratio(self.by_author(x * y), np.sqrt(self.by_author(x * x) * self.by_author(y * y)))


class Scores(NamedTuple):
    items: Floats
    """NaN where nobody else's data has a say."""
    otherwise: float = 0.0

    @classmethod
    def of_links(cls, strengths: Floats) -> "Scores":
        return cls(np.where(strengths > 0, strengths, np.nan))


def ratio(above: Floats, below: Floats | Indices, otherwise: float = 0.0) -> Floats:
    return np.where(below > _TINY, above / np.maximum(below, _TINY), otherwise)


def _numbered(names: list[str]) -> tuple[list[str], Indices]:
    ids = sorted(set(names))
    number = dict(zip(ids, range(len(ids)), strict=True))
    return ids, np.fromiter(map(number.__getitem__, names), np.intp, len(names))
