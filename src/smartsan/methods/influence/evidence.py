"""Influence as evidence for a ranker: which friends does a person tend to follow?"""

import numpy as np

from smartsan.methods.city import City
from smartsan.methods.influence.sparse import Floats, Indices

PRIOR_PLACES = 20


def friends_influence(city: City, person: int) -> tuple[Indices, Floats]:
    """The places of a person's mutual friends, once for each friend, with that friend's influence.

    Influence is content trust with places as the content: of the places where the friend went
    first, the share to which the person followed.
    """
    log, friends = city.log, sorted(city.people.friends.get(person, ()))
    rows, counts = log.rows_by.rows(friends)
    friend = np.arange(len(friends)).repeat(counts)
    _, first = np.unique(friend * city.services.size + log.service[rows], return_index=True)
    rows, friend = rows[first], friend[first]
    places, mine, mark = log.service[rows], log.rows_by.row(person)[::-1], city.services.scratch
    mark[log.service[mine]] = mine
    my_first = mark[places]
    mark[log.service[mine]] = 0
    followed = np.bincount(friend, my_first > rows, len(friends))
    offered = followed + np.bincount(friend, my_first == 0, len(friends))
    return places, ((followed + 1) / (offered + PRIOR_PLACES))[friend]
