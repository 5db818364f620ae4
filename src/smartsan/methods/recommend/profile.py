"""The paper's P_u: what a device makes of its user's interests and behaviour."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Mapping

from smartsan.methods.city.services import terms_of
from smartsan.methods.city.view import fold
from smartsan.model.base import MAX_ID, MAX_TAGS
from smartsan.model.services import Service

_LEARNED_TAGS = 16
_DOUBT = 4.0


def build_profile(
    interests: Mapping[str, float], history: Iterable[tuple[Service, float | None]]
) -> dict[str, float]:
    """Stated interests, plus the categories and tags of what the user visited and liked.

    `history` pairs each service with its rating, or None for a visit. Behaviour never lowers a
    stated interest, and an interest stated as 0 stays 0.

    >>> build_profile({"Art": 1}, [(Service(id="a", category="Cafe"), 1.0)] * 4)
    {'art': 1, 'cafe': 0.5}
    """
    liking: defaultdict[str, float] = defaultdict(float)
    for service, rating in history:
        for term in terms_of(service):
            liking[term] += 0.5 if rating is None else 2 * rating - 1
    stated = fold(interests)
    scale = max([0.0, *liking.values()]) + _DOUBT
    room = min(_LEARNED_TAGS, MAX_TAGS - len(stated))
    features = dict(stated)
    for term in heapq.nsmallest(room, liking, key=lambda term: (-liking[term], term)):
        if liking[term] > 0 and stated.get(term) != 0:
            features[term] = max(stated.get(term, 0.0), round(liking[term] / scale, 2))
    return {term: weight for term, weight in features.items() if len(term) <= MAX_ID}
