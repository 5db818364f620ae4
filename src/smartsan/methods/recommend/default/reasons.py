"""Puts into words what each theme added to a score."""

from operator import itemgetter

import numpy as np

from smartsan.methods.city import City
from smartsan.methods.city.arrays import Floats, Ints
from smartsan.methods.recommend.default.features import THEMES
from smartsan.methods.recommend.scorer import Ask, Reasons
from smartsan.model.owners import user_owner

_MOST, _WORTH_SAYING = 3, 0.05
_FOR = {
    "haunts": "near places you go to",
    "popular": "others go there",
    "draw": "people come a long way for it",
    "trending": "visited lately",
    "timely": "a usual time to go",
    "habit": "the kind of place you go to",
    "friends": "friends of yours have been there",
    "next": "people go on to it from your last stop",
    "alike": "people with tastes like yours go there",
    "group": "popular in your groups",
    "peers": "rated well by people you trust, or who are like you",
    "rated": "well rated",
    "new": "new in the city",
}
_AGAINST = {
    "peers": "but rated low by people you trust, or who are like you",
    "rated": "but poorly rated",
    "busy": "but busy now",
}
_WARNED = (*_AGAINST, "hint")
_warnings = itemgetter(*map(THEMES.index, _WARNED))
_NEAR = THEMES.index("near")


def explain(city: City, ask: Ask, services: Ints, contributions: Floats) -> list[Reasons]:
    """The weightiest themes for each service, then any opinion or state that speaks against it.

    `contributions` has a row for each service and a column for each theme.
    """
    catalogue, interests = city.services, city.features(user_owner(ask.user))
    here = None if ask.point is None else ask.point.tolist()

    def words(theme: str, slot: int) -> str:
        if theme == "near":
            if here is None:
                return "on offer"
            if slot not in catalogue.sites:
                return "offered by a person"
            away = catalogue.distance_m(slot, here)
            return f"{away:.0f} m away" if away < 999.5 else f"{away / 1000:.1f} km away"
        if theme == "interests":
            term = max(catalogue.terms_at(slot), key=lambda term: interests.get(term, 0))
            return f"matches your interest in {term}"
        return ask.hints[slot].reason

    weightiest = (-contributions).argsort(axis=1, kind="stable")[:, :_MOST].tolist()
    rounded = (np.rint(contributions * 1000) / 1000).tolist()
    explained: list[Reasons] = []
    for slot, added, best in zip(services.tolist(), rounded, weightiest, strict=True):
        reasons = [
            (_FOR.get(THEMES[at]) or words(THEMES[at], slot), added[at])
            for at in best
            if added[at] > _WORTH_SAYING
        ]
        if not reasons:
            reasons = [(words("near", slot), added[_NEAR])]
        if min(_warnings(added)) < -_WORTH_SAYING:
            for amount, theme in sorted(zip(_warnings(added), _WARNED, strict=True)):
                if amount < -_WORTH_SAYING:
                    reasons.append((_AGAINST.get(theme) or ask.hints[slot].reason, amount))
        explained.append(reasons)
    return explained
