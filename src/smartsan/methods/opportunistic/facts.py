"""Logs as columns of numbers, which is the form that the methods compute on."""

from bisect import bisect_left
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from smartsan.methods.opportunistic.messages import Log
from smartsan.methods.spreading import link_matrix

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Facts:
    """`author` and `item` index the sorted ids. `value` is a number, or an index into `tags`."""

    authors: list[str]
    items: list[str]
    tags: list[str]
    author: Indices
    item: Indices
    value: NDArray[Any]
    fitted: dict[Hashable, Any] = field(default_factory=dict)
    """What a method worked out from these rows alone, for other devices that know the same."""

    @classmethod
    def of(cls, logs: Mapping[str, Log]) -> "Facts":
        """The rows are in the order of the sorted authors, and then of each log."""
        authors = sorted(logs)
        rows = [fact for author in authors for fact in logs[author]]
        items, item = _numbered([item for item, _ in rows])
        values: list[Any] = [value for _, value in rows]
        tagged = bool(values) and isinstance(values[0], str)
        tags, value = _numbered(values) if tagged else ([], np.array(values, dtype=float))
        author = np.repeat(np.arange(len(authors)), [len(logs[name]) for name in authors])
        return cls(authors, items, tags, author, item, value)

    def where(self, rows: NDArray[np.bool_] | Indices) -> "Facts":
        columns = self.author[rows], self.item[rows], self.value[rows]
        return Facts(self.authors, self.items, self.tags, *columns)

    def index(self, author: str) -> int:
        return bisect_left(self.authors, author)

    def by_author(self, weights: NDArray[Any] | None = None) -> Floats:
        """Each author's sum of `weights`, or number of rows."""
        return np.bincount(self.author, weights, len(self.authors)).astype(float, copy=False)

    def by_item(self, weights: NDArray[Any] | None = None) -> Floats:
        return np.bincount(self.item, weights, len(self.items)).astype(float, copy=False)

    def shared_with(self, me: int) -> "Shared":
        mine = np.flatnonzero(self.author == me)
        my_row = np.full(len(self.items), -1)
        my_row[self.item[mine]] = mine
        matches = my_row[self.item]
        matches[mine] = -1
        theirs = np.flatnonzero(matches >= 0)
        return Shared(theirs, matches[theirs], self.author[theirs], len(self.authors))

    @cached_property
    def centred(self) -> Floats:
        """Each rating less its author's mean."""
        means = ratio(self.by_author(self.value), self.by_author())
        return np.asarray(self.value - means[self.author])

    @cached_property
    def user_items(self) -> csr_array:
        return link_matrix(self.author, self.item, (len(self.authors), len(self.items)))

    @cached_property
    def tag_items(self) -> csr_array:
        return link_matrix(self.value, self.item, (len(self.tags), len(self.items)))

    @cached_property
    def user_tags(self) -> csr_array:
        return link_matrix(self.author, self.value, (len(self.authors), len(self.tags)))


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
        x, y = values[self.mine], values[self.theirs]
        return ratio(self.by_author(x * y), np.sqrt(self.by_author(x * x) * self.by_author(y * y)))


class Scores(NamedTuple):
    items: Floats
    """NaN where nobody else's data has a say."""
    otherwise: float = 0.0

    @classmethod
    def of_links(cls, strengths: Floats) -> "Scores":
        return cls(np.where(strengths > 0, strengths, np.nan))


def ratio(above: Floats, below: Floats, otherwise: float = 0.0) -> Floats:
    quotient = np.full(len(above), otherwise)
    np.divide(above, below, out=quotient, where=below > 1e-12)
    return quotient


def _numbered(names: list[str]) -> tuple[list[str], Indices]:
    ids = sorted(set(names))
    number = dict(zip(ids, range(len(ids)), strict=True))
    return ids, np.fromiter(map(number.__getitem__, names), np.intp, len(names))
