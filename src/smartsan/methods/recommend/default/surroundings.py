"""The services around a user: the nearest of all, and the nearest of their main interests."""

import heapq
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from smartsan.methods.city import City
from smartsan.methods.city.arrays import Floats
from smartsan.methods.recommend.scorer import Ask
from smartsan.model.owners import user_owner

_NEAREST, _INTERESTS, _NEAREST_OF_INTEREST = 160, 3, 16


class _Search(NamedTuple):
    point: bytes
    category: str | None
    interests: dict[str, float]
    changes: int
    moves: int


class Surroundings:
    """Each user's last search is kept: they are advised, ask and choose from the same spot."""

    def __init__(self, city: City) -> None:
        self._city = city
        self._last: dict[int, tuple[_Search, NDArray[np.int32]]] = {}

    def of(self, ask: Ask, point: Floats) -> NDArray[np.int32]:
        services, interests = self._city.services, self._city.features(user_owner(ask.user))
        search = _Search(point.tobytes(), ask.category, interests, services.changes, services.moves)
        last = self._last.get(ask.person)
        if last is None or last[0] != search:
            found = [services.nearest(point, _NEAREST, ask.category)]
            if not ask.category:
                main = heapq.nsmallest(_INTERESTS, [(-w, term) for term, w in interests.items()])
                found += [services.nearest(point, _NEAREST_OF_INTEREST, term) for _, term in main]
            last = self._last[ask.person] = search, np.concatenate(found, dtype=np.int32)
        return last[1]
