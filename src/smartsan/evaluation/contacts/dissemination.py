"""ICe-Habit's task: address a new item to its audience when half of its tags are missing."""

from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from smartsan.evaluation.contacts.task import Metrics, Records, Task, draw, every_pair, share
from smartsan.methods.opportunistic.device import Device
from smartsan.methods.opportunistic.facts import Facts, Floats
from smartsan.methods.opportunistic.ice_habit import IceHabit

_POSTS_A_USER = 5


class Tally(NamedTuple):
    dropped_tags: int
    recovered_tags: int
    destinations: int
    """Users with one of the item's true tags."""
    lost: int
    """Those of them who have none of the tags that were kept."""
    addressed: int
    reached: int
    recovered: int


class DisseminationTask(Task[Tally]):
    """A device can address only the users whose tags have reached it."""

    def __init__(self, records: Records, rows: str) -> None:
        posts = [(u, item) for u, item in every_pair(records) if len(records[u][item].values) > 1]
        self.hold_out(records, posts, rows, _POSTS_A_USER)

    def prepare(self, everything: Facts) -> None:
        self._everything = everything
        self._number = {tag: index for index, tag in enumerate(everything.tags)}
        self._posts: dict[str, tuple[list[list[str]], list[list[str]]]] = {}
        for user, items in self.asked.items():
            shuffled = [
                sorted(map(str, record.values), key=partial(draw, user, item))
                for item, record in items.items()
            ]
            dropped = [tags[: len(tags) // 2] for tags in shuffled]
            self._posts[user] = dropped, [tags[len(tags) // 2 :] for tags in shuffled]

    def answer(self, device: Device[Any], known: Facts) -> Tally:
        assert isinstance(device, IceHabit)
        dropped, kept = map(self._marked, self._posts[device.name])
        grown, matches = device.address(known, kept)
        others = np.arange(len(known.authors)) != known.index(device.name)
        by_kept, by_dropped = (
            ((self._everything.user_tags @ tags.T).T > 0) & others for tags in (kept, dropped)
        )
        addressed, lost = (matches > 0) & others, by_dropped & ~by_kept
        marks = by_kept | lost, lost, addressed, addressed & (by_kept | lost), addressed & lost
        count = sum(map(len, self._posts[device.name][0]))
        return Tally(count, int((grown * dropped).sum()), *(int(mark.sum()) for mark in marks))

    def measure(self, answers: Mapping[str, Tally], ideal: Mapping[str, Tally]) -> Metrics:
        total = Tally(*map(sum, zip(*answers.values(), strict=True)))
        return {
            "destination_recovery": share(total.recovered, total.lost),
            "tag_recovery": share(total.recovered_tags, total.dropped_tags),
            "unwanted": share(total.addressed - total.reached, total.addressed),
            "coverage": share(total.reached, total.destinations),
        }

    def _marked(self, posts: list[list[str]]) -> Floats:
        marks = np.zeros((len(posts), len(self._number)))
        for row, tags in enumerate(posts):
            marks[row, [self._number[tag] for tag in tags if tag in self._number]] = 1
        return marks
