"""ICe-Habit (survey 5.2.1): an item's tags grow by those that often occur with them."""

import numpy as np
from scipy.sparse import csr_array

from smartsan.methods.opportunistic.device import Device
from smartsan.methods.opportunistic.facts import Facts, Floats, Scores
from smartsan.model.devices import IceHabitSettings

_CELLS_AT_ONCE = 2_000_000


def expand(tag_items: csr_array, tag_sets: Floats, k: int) -> Floats:
    """Each 0/1 row of `tag_sets` with the k other tags of the highest summed co-occurrence.

    M[a,b] counts the items with both tags. Ties go to the first tag.
    """
    together = (tag_items @ (tag_items.T @ tag_sets.T)).T * (1 - tag_sets)
    grown, rows = tag_sets.copy(), np.arange(len(tag_sets))
    for _ in range(min(k, tag_sets.shape[1])):
        best = together.argmax(axis=1)
        grown[rows, best] += together[rows, best] > 0
        together[rows, best] = 0
    return grown


class IceHabit(Device[IceHabitSettings]):
    def address(self, known: Facts, tag_sets: Floats) -> tuple[Floats, Floats]:
        """For new items with these tags: their grown tags, and how many of them each user has."""
        grown = expand(known.tag_items, tag_sets, self.settings.k)
        return grown, (known.user_tags @ grown.T).T

    def score(self, known: Facts) -> Scores:
        """How many of an item's grown tags are the user's. Its own tags count double."""
        mine = known.user_tags[[known.index(self.name)]].toarray()[0]
        item_tags = csr_array(known.tag_items.T)
        matches = item_tags @ mine
        step = 1 + _CELLS_AT_ONCE // max(len(known.tags), len(known.items), 1)
        for first in range(0, len(known.items), step):
            some = item_tags[first : first + step].toarray()
            matches[first : first + step] += expand(known.tag_items, some, self.settings.k) @ mine
        return Scores.of_links(matches)


class TagExpansion(Device[IceHabitSettings]):
    """The baseline for link recovery: an item scores the number of the user's grown tags on it."""

    def score(self, known: Facts) -> Scores:
        mine = known.user_tags[[known.index(self.name)]].toarray()
        return Scores.of_links(
            known.tag_items.T @ expand(known.tag_items, mine, self.settings.k)[0]
        )
