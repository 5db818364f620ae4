"""When a rating may weigh as a group mate's. Sharing a group says where a person is."""

import numpy as np

from smartsan.methods.city import City
from smartsan.methods.city.arrays import Flags, Ints

CROWD = 3
"""Strangers show only as a crowd: at least so many, among at least twice as many."""


def weighs_as_mate(city: City, mates: int, by_mate: Flags, by_friend: Flags, about: Ints) -> Flags:
    """For each rating: it is a mate's, and a friend's too or one of a crowd's about that service.

    Otherwise anyone could move to a point, join its group, and read from the score of a service
    whether the one who rated it is there.
    """
    if city.parameters.ranker.public_visits:
        return by_mate
    if mates < 2 * CROWD:
        return by_mate & by_friend
    return np.asarray(by_mate & (by_friend | (np.bincount(about, by_mate)[about] >= CROWD)))
