"""p-PLIERS' task: recover one link that was taken from each user."""

import math
from collections import Counter
from collections.abc import Mapping
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from smartsan.evaluation.contacts.task import Metrics, Records, Task, every_pair, places_in
from smartsan.methods.opportunistic.device import Device
from smartsan.methods.opportunistic.facts import Facts

_TOP, _LEAST_ITEMS = 10, 5


class Listing(NamedTuple):
    top: list[int]
    covered: bool
    """Whether the missing item got any score."""


class LinksTask(Task[Listing]):
    """As in the paper, from users with at least five items that somebody else has too."""

    def __init__(self, records: Records, rows: str) -> None:
        pairs = every_pair(records)
        popularity = Counter(item for _, item in pairs)
        common = [(user, item) for user, item in pairs if popularity[item] > 1]
        having = Counter(user for user, _ in common)
        self.hold_out(records, [p for p in common if having[p[0]] >= _LEAST_ITEMS], rows, most=1)

    def prepare(self, everything: Facts) -> None:
        places = places_in(everything.items, self.asked)
        self._missing = {user: int(place[0]) for user, place in places.items()}
        self._own = places_in(everything.items, self.records)

    def answer(self, device: Device[Any], known: Facts) -> Listing:
        scores = device.score(known).items
        scores[self._own[device.name]] = np.nan
        scored = np.flatnonzero(scores > 0)
        best = scored[np.argsort(-scores[scored].round(12), kind="stable")[:_TOP]]
        return Listing(best.tolist(), self._missing[device.name] in scored)

    def measure(self, answers: Mapping[str, Listing], ideal: Mapping[str, Listing]) -> Metrics:
        ranks = [
            listing.top.index(self._missing[user])
            for user, listing in answers.items()
            if self._missing[user] in listing.top
        ]
        alike = [
            len(set(listing.top).intersection(answers[user].top)) / len(listing.top)
            for user, listing in ideal.items()
            if listing.top
        ]
        return {
            "hit_rate": len(ranks) / len(answers),
            "ndcg": sum(1 / math.log2(rank + 2) for rank in ranks) / len(answers),
            "likeness": fmean(alike) if alike else None,
            "coverage": fmean(listing.covered for listing in answers.values()),
        }
