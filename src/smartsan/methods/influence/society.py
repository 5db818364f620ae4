"""A living city's records, as the four criteria need them."""

import math
from itertools import permutations

import numpy as np
from scipy.sparse import csr_array

from smartsan.methods.city import City
from smartsan.methods.city.matrices import rating_matrix
from smartsan.model.owners import split_owner, user_owner
from smartsan.model.people import People


def city_people(city: City) -> People:
    """The users, by id. Each listens to those whom they trust, and to their group mates.

    Content trust is the declared trust, and otherwise the speaker's reputation. A declared 0 cuts
    the tie, even inside a group.
    """
    ids = sorted(city.users)
    number = {user: row for row, user in enumerate(ids)}
    owners = [user_owner(user) for user in ids]
    reputation = city.measure.reputations(owners).tolist()
    trust: dict[tuple[int, int], float] = {}
    for group in city.groups.values():
        members = map(split_owner, group.members)
        mates = [number[name] for kind, name in members if kind == "user" and name in number]
        trust.update(((u, v), reputation[u]) for u, v in permutations(mates, 2))
    for v, user in enumerate(ids):
        declared = city.trusted_by(user).items()
        trust.update(((number[other], v), value) for other, value in declared if other in number)
    ends, values = np.array(list(trust), np.intp).reshape(-1, 2), np.array(list(trust.values()))
    speakers, listeners = ends.T
    positions = [(p.lat, p.lon) if p else (math.nan, math.nan) for p in map(city.position, owners)]
    return People(
        ids,
        ties=csr_array((values, (speakers, listeners)), shape=(len(ids), len(ids))),
        positions=np.array(positions).reshape(-1, 2),
        ratings=rating_matrix(city)[np.array([city.people.find(user) for user in ids], np.intp)],
        demographics=[city.users[user].demographics for user in ids],
    )
