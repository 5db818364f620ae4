"""The methods that suggest tags. Each gives some items a row of scores for every tag.

>>> tagged = Folksonomy.of([0, 0, 1], [0, 0, 1], [0, 1, 0], (2, 2, 3))
>>> cooccurrence(tagged, np.array([1])).argsort()[0, ::-1].tolist()
[0, 1, 2]
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from smartsan.methods.arrays import Floats, Indices
from smartsan.methods.spreading import link_matrix
from smartsan.methods.walks import Walk, folksonomy


@dataclass(frozen=True, eq=False)
class Folksonomy:
    """Each entry counts the taggings that join its two ends."""

    user_items: csr_array
    item_tags: csr_array
    user_tags: csr_array

    @classmethod
    def of(
        cls, users: ArrayLike, items: ArrayLike, tags: ArrayLike, sizes: tuple[int, int, int]
    ) -> Self:
        """From taggings, and the numbers of users, items and tags. A repeat counts once."""
        ends = np.array([users, items, tags], dtype=np.intp)
        ends = ends[:, np.lexsort(ends)]
        ends = ends[:, np.diff(ends, prepend=-1).any(axis=0)]
        return cls(
            *(
                csr_array((np.ones(ends.shape[1]), (ends[a], ends[b])), (sizes[a], sizes[b]))
                for a, b in ((0, 1), (1, 2), (0, 2))
            )
        )

    @cached_property
    def has(self) -> csr_array:
        """Items by tags, 0 or 1."""
        return link_matrix(*self.item_tags.nonzero(), self.item_tags.shape)

    @cached_property
    def items_per_tag(self) -> Floats:
        return np.asarray(self.has.sum(axis=0))

    @cached_property
    def walk(self) -> Walk:
        return Walk(folksonomy(self.user_items, self.item_tags, self.user_tags), 0.7, 1e-3)


def most_used(tagged: Folksonomy, items: Indices) -> Floats:
    """The baseline: how many items have the tag."""
    return np.tile(tagged.items_per_tag, (len(items), 1))


def cooccurrence(tagged: Folksonomy, items: Indices) -> Floats:
    """Σ M[a, b] / M[a, a] over the item's tags a, where M counts the items with both tags."""
    own = tagged.has[items].toarray() / np.maximum(tagged.items_per_tag, 1)
    return np.asarray((tagged.has.T @ (tagged.has @ own.T)).T)


def folkrank(tagged: Folksonomy, items: Indices) -> Floats:
    """FolkRank of the tags, for a walk that restarts at the item."""
    users, all_items = tagged.user_items.shape
    restarts = np.zeros((len(items), users + sum(tagged.item_tags.shape)))
    restarts[np.arange(len(items)), users + items] = 1
    return tagged.walk.folkrank(restarts)[:, users + all_items :]


TAG_METHODS: dict[str, Callable[[Folksonomy, Indices], Floats]] = {
    "tag-cooccurrence": cooccurrence,
    "tag-folkrank": folkrank,
    "most-used": most_used,
}
