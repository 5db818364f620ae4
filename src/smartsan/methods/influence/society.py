"""A living city's records, as the four criteria need them."""

import math
from collections.abc import Collection, Container, Iterable
from dataclasses import replace
from itertools import permutations

import numpy as np
from scipy.sparse import csr_array

from smartsan.methods.city import City
from smartsan.methods.city.matrices import rating_matrix
from smartsan.methods.influence.diffusion import Network, flood
from smartsan.methods.influence.rank import soc_node_rank
from smartsan.methods.influence.ties import influence_between
from smartsan.model.announcements import Reach
from smartsan.model.influence import InfluenceSettings
from smartsan.model.owners import split_owner, user_owner
from smartsan.model.people import People

INTERESTED = 0.5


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


def is_interested(city: City, user: str, tags: Collection[str]) -> bool:
    """News with no tags concerns everyone."""
    features = city.features(user_owner(user))
    return not tags or any(features.get(tag, 0) >= INTERESTED for tag in tags)


class Audience:
    """The city's influence graph at one moment, for news about some tags.

    Targeted news moves people less if they have interests, and none of these. They seed nothing.
    """

    def __init__(
        self, city: City, settings: InfluenceSettings, tags: Collection[str], targeted: bool
    ) -> None:
        people = city_people(city)
        graph = influence_between(people, settings.weights, settings.half_distance_m).graph
        self.network = Network(graph)
        self.interested = {user for user in people.ids if is_interested(city, user, tags)}
        self._openness = {
            user: settings.uninterested
            for user in people.ids
            if targeted and user not in self.interested and city.features(user_owner(user))
        }
        openness = np.array([self._openness.get(user, 1.0) for user in people.ids])
        self._graph = replace(graph, weight=graph.weight * openness[graph.target])

    def seeds(self, top: int) -> list[str]:
        return [user for user in soc_node_rank(self._graph) if user not in self._openness][:top]

    def listeners(self, user: str, but: Container[str]) -> dict[str, float]:
        """Those to whom the user may pass the news, with the user's influence on each."""
        return {
            listener: influence * openness
            for listener, influence in self.network.listeners(user)
            if listener not in but and (openness := self._openness.get(listener, 1.0))
        }

    def flooding(self, seeds: Iterable[str]) -> Reach:
        spread = flood(self.network, seeds)
        interested = sum(reached.id in self.interested for reached in spread)
        return Reach(reached=len(spread), interested=interested, messages=spread.messages)
