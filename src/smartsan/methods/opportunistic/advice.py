"""A device's opinions as recommendations. No reason names a person: contacts are private."""

from collections.abc import Mapping

import numpy as np

from smartsan.methods.city import City
from smartsan.methods.city.arrays import Ints
from smartsan.methods.opportunistic.catalogue import TaskName
from smartsan.methods.opportunistic.locpref import SHARE_ABOVE
from smartsan.methods.recommend.scorer import Ask, Scorer, Scores
from smartsan.model.recommendations import Query, Recommendation

_REASONS = {
    "ratings": "predicted from ratings that nearby devices handed over",
    "dissemination": "its tags, or tags that often go with them, are yours",
    "links": "linked to places you liked, in what nearby devices handed over",
}


class Opinions(Scorer):
    """Lets the ranker filter and present what a device thinks. It ranks nothing else."""

    def __init__(
        self, city: City, method: str, task: TaskName, opinions: Mapping[str, float]
    ) -> None:
        super().__init__(city)
        self._task, self._opinions = task, opinions
        self._reason = f"{_REASONS[task]} ({method})"

    def score(self, ask: Ask, services: Ints) -> Scores:
        values = np.full(self.city.services.size, np.nan)
        values[list(map(self.city.services.find, self._opinions))] = list(self._opinions.values())
        chosen = values[services]
        return Scores(chosen.clip(0, 1) if self._task == "ratings" else chosen, self._reason)


def sharing_advice(
    opinions: Mapping[str, float], stated: Mapping[str, bool], query: Query
) -> list[Recommendation]:
    """locPref recommends settings, not places: those that the user left open, the surest first."""
    kind = (query.category or "").casefold()
    open_ones = sorted(
        (-abs(odds - SHARE_ABOVE), context, min(max(odds, 0.0), 1.0))
        for context, odds in opinions.items()
        if context not in stated and kind in ("", context.rpartition("/")[0])
    )
    return [
        Recommendation(
            id=context,
            name=f"{'share' if odds > SHARE_ABOVE else 'hide'} your location at {context}",
            score=round(odds, 5),
            distance_m=None,
            reasons=("people whose settings are like yours do so (locPref)",),
            category=context.rpartition("/")[0],
        )
        for _, context, odds in open_ones[query.offset : query.offset + query.n]
    ]
