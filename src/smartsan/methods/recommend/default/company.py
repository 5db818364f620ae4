"""The people whose visits and ratings bear on one user's answer, and what they say.

Unrated visits are private. A friend's (a mutual tie) may show. Anyone else's shows only as part
of a crowd: at least `CROWD` people, among at least twice as many.
"""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from smartsan.methods.city import City
from smartsan.methods.city.arrays import NONE, Flags, Floats, Ints
from smartsan.methods.city.footfall import NEUTRAL
from smartsan.methods.city.people import TRUSTING
from smartsan.methods.recommend.mates import CROWD, weighs_as_mate
from smartsan.model.groups import Group
from smartsan.model.owners import user_owner
from smartsan.model.times import HOUR

_NEIGHBOURS, _OWN_PLACES, _VISITORS = 32, 24, 48
_THEIR_PLACES, _FRIENDS_VISITS, _THEIR_RATINGS = 96, 48, 2000
_OWN_STOPS, _MOVES = 256, 512
_REMEMBERED_USERS = 10_000
_CITY_GROWTH, _OWN_GROWTH = 1.02, 1.1


class Votes(NamedTuple):
    """A number for each entry. A service may come up many times."""

    services: Ints
    values: Floats


class Company(NamedTuple):
    friends: Votes | None
    """The ages of their visits."""
    outings: Floats | None
    """For each of those visits, how often that friend and the user were lately out together."""
    onward: Ints
    """Where people went just before or after the user's last stop, once for each of them."""
    alike: Votes | None
    mates: Votes | None
    """The weights of their first visits."""
    ratings: tuple[Votes, Floats] | None
    """Ratings less the neutral one, and how far each is trusted."""


class _Raters(NamedTuple):
    people: list[int]
    trust: Floats
    """Groups aside. It is 0 for those who are only mates."""
    grouped: Flags
    declared: Floats
    """1 for those whom the user said they trust."""


@dataclass(slots=True)
class _Circle:
    city_rows: int
    own_rows: int
    neighbours: list[int]
    alike: Votes | None
    groups: list[Group] = field(default_factory=list)
    mates: list[int] = field(default_factory=list)
    in_groups: Votes | None = None
    statements: dict[int, float] = field(default_factory=dict)
    raters: _Raters | None = None


class Companies:
    """Who keeps a user company, and where the crowds among them went, changes slowly and is kept.

    Ratings and friends' visits are read afresh for every answer.
    """

    def __init__(self, city: City) -> None:
        self._city = city
        self._circles: dict[int, _Circle] = {}

    def of(self, user: str, person: int, time: float) -> Company:
        city, log, circle = self._city, self._city.log, self._circle(user, person)
        friends = outings = ratings = None
        trail = city.footfall.trail.row(person, _OWN_STOPS)
        stops = log.service[trail]
        if tied := city.people.friends.get(person):
            rows, counts = city.footfall.trail.rows(tied, _FRIENDS_VISITS)
            services, times, own_row = log.service[rows], log.time[rows], city.services.scratch
            own_row[stops] = trail
            together = np.abs(log.time[own_row[services]] - times) < HOUR
            own_row[stops] = 0
            friend = np.arange(len(counts)).repeat(counts)
            outings = np.bincount(friend, together).astype(float)[friend]
            friends = Votes(services, np.abs(time - times))
        if log.ratings_by:
            statements = city.people.trusts.get(person, {})
            if circle.raters is None or circle.statements != statements:
                circle.statements = dict(statements)
                circle.raters = _raters(city, person, circle)
            rows, counts = log.ratings_by.rows(circle.raters.people, _THEIR_RATINGS)
            # Anyone can join a group or copy a history, so only declared trust gives a full voice.
            voice = np.maximum(circle.raters.declared.repeat(counts), city.footfall.voice[rows] / 2)
            votes = Votes(log.service[rows], log.rating[rows] - NEUTRAL)
            trust = circle.raters.trust.repeat(counts)
            if circle.mates:
                by_mate = circle.raters.grouped.repeat(counts)
                by_friend = np.array([p in (tied or ()) for p in circle.raters.people]).repeat(
                    counts
                )
                trust[
                    weighs_as_mate(city, len(circle.mates), by_mate, by_friend, votes.services)
                ] = 1
            ratings = votes, trust * voice
        onward = city.footfall.moves.beside.row(stops.item(-1) if len(stops) else NONE, _MOVES)
        return Company(friends, outings, onward, circle.alike, circle.in_groups, ratings)

    def _circle(self, user: str, person: int) -> _Circle:
        city, circle = self._city, self._circles.pop(person, None)
        own_rows = len(city.log.rows_by.get(person, ()))
        if (
            circle is None
            or city.log.size > circle.city_rows * _CITY_GROWTH
            or own_rows > circle.own_rows * _OWN_GROWTH
        ):
            people, weights = _neighbours(city, person)
            circle = _Circle(city.log.size, own_rows, people, _crowd(city, people, weights))
        groups = city.groups_of(user_owner(user))
        if groups != circle.groups:
            circle.groups, mates = groups, city.group_mates(user)
            if mates != circle.mates:
                circle.mates, circle.raters = mates, None
                circle.in_groups = _crowd(city, mates, np.ones(len(mates)))
        self._circles[person] = circle
        if len(self._circles) > _REMEMBERED_USERS:
            del self._circles[next(iter(self._circles))]
        return circle


def _neighbours(city: City, person: int) -> tuple[list[int], Floats]:
    """People who went to the same places, rare ones above all, with weights that sum to 1."""
    places = city.log.service[city.footfall.firsts.row(person, _OWN_PLACES)]
    visitors, counts = city.footfall.visitors.rows(places.tolist(), _VISITORS)
    shared = np.bincount(visitors, (counts**-0.5).repeat(counts), person + 1)
    shared[person] = 0
    people = (shared > 0).nonzero()[0]
    alike = shared[people] ** 2 / (city.log.breadth[people] + 5)
    if len(people) > _NEIGHBOURS:
        best = alike.argpartition(-_NEIGHBOURS)[-_NEIGHBOURS:]
        people, alike = people[best], alike[best]
    return people.tolist(), alike / alike.sum()


def _crowd(city: City, people: list[int], weights: Floats) -> Votes | None:
    """The weight of `people` at each service that a crowd of them went to."""
    if len(people) < 2 * CROWD:
        return None
    rows, counts = city.footfall.firsts.rows(people, _THEIR_PLACES)
    services, scratch = city.log.service[rows], city.services.scratch
    # Entries about one service all get the number of the last of them.
    scratch[services] = np.arange(len(services))
    entry = scratch[services]
    scratch[services] = 0
    heads = np.bincount(entry)
    crowded = (heads >= CROWD).nonzero()[0]
    weight = np.bincount(entry, weights.repeat(counts) * city.footfall.voice[rows])[crowded]
    # No more than half of them ever show, or a place that all went to would give each one away.
    shown: Floats = np.minimum(1, len(people) / 2 / heads[crowded])
    return Votes(services[crowded], shown * weight)


def _raters(city: City, person: int, circle: _Circle) -> _Raters:
    """Those whom the user trusts, shares a group with, or resembles."""
    statements, mates = circle.statements, set(circle.mates)
    known = {*statements, *circle.neighbours}
    people = [*known, *(mates - known)]
    stated = np.array([statements.get(other, math.nan) for other in people])
    grouped = np.array([other in mates for other in people], bool) & ~(stated <= TRUSTING)
    trust = np.zeros(len(people))
    trust[: len(known)] = city.measure.in_people(person, np.array(people[: len(known)], np.int64))
    return _Raters(people, trust, grouped, (stated > TRUSTING).astype(float))
