"""The task of predicting location-sharing preferences, with or without a shilling attack."""

from collections import Counter
from collections.abc import Iterable, Mapping
from random import Random

import numpy as np

from smartsan.evaluation.contacts.ratings import Predictions, RatingsTask
from smartsan.evaluation.contacts.task import Metrics, Record, Records, share
from smartsan.methods.opportunistic.locpref import SHARE_ABOVE
from smartsan.model.devices import SLOTS

_OPENNESS = {
    "park": 0.8,
    "restaurant": 0.75,
    "shop": 0.6,
    "station": 0.55,
    "work": 0.5,
    "bar": 0.45,
    "home": 0.3,
    "clinic": 0.15,
}
_ATTITUDES, _STATED, _WHIM = 4, 0.75, 0.1


class PreferencesTask(RatingsTask):
    """Attackers want people to share at the kind of place where they least do: the `target`."""

    def __init__(self, records: Records, rows: str) -> None:
        super().__init__(records, rows, (0.0, 1.0))
        stated: Counter[str] = Counter()
        shared: Counter[str] = Counter()
        for items in self.records.values():
            stated.update(map(_kind, items))
            shared.update(_kind(context) for context, record in items.items() if record.values[0])
        self.target = min(sorted(stated), key=lambda kind: shared[kind] / stated[kind], default="")
        contexts = {context for items in self.records.values() for context in items}
        self._pushed = sorted(context for context in contexts if _kind(context) == self.target)

    def fake_profile(self, model: str) -> dict[str, Record]:
        """A copy of a real profile, so that it passes for a neighbour, but for the target."""
        return self.records[model] | dict.fromkeys(self._pushed, Record(0.0, (1,)))

    def measure(
        self, answers: Mapping[str, Predictions], ideal: Mapping[str, Predictions]
    ) -> Metrics:
        truth, predicted, covered = self._side_by_side(answers)
        shares, hidden = predicted > SHARE_ABOVE, truth == 0
        aimed_at = np.array([_kind(c) == self.target for user in answers for c in self.asked[user]])
        return {
            "accuracy": float(np.mean(shares != hidden)),
            "leaks": share((shares & hidden).sum(), hidden.sum()),
            "target_leaks": share((shares & hidden & aimed_at).sum(), (hidden & aimed_at).sum()),
            "coverage": float(covered.mean()),
        }


def synthetic_preferences(users: Iterable[str], seed: int) -> dict[str, dict[str, int]]:
    """Made up: each user has one of four attitudes, states most of it, and strays now and then."""
    random = Random(seed)
    attitudes = [
        {
            f"{kind}/{slot}": random.random() < odds
            for kind, odds in _OPENNESS.items()
            for slot in SLOTS
        }
        for _ in range(_ATTITUDES)
    ]
    return {
        user: {
            context: int(shares != (random.random() < _WHIM))
            for context, shares in random.choice(attitudes).items()
            if random.random() < _STATED
        }
        for user in users
    }


def _kind(context: str) -> str:
    return context.rpartition("/")[0]
