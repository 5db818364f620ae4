"""The people whose visits and ratings bear on one user's answer, and what they say.

Unrated visits are private. A friend's (a mutual tie) may show. Anyone else's shows only as part
of a crowd: at least `CROWD` people, among at least twice as many.
"""

import math
from typing import NamedTuple

import numpy as np

from smartsan.methods.city import City
from smartsan.methods.city.arrays import Floats, Ints
from smartsan.methods.city.footfall import NEUTRAL
from smartsan.methods.city.people import TRUSTING

CROWD = 3
_NEIGHBOURS, _OWN_PLACES, _VISITORS = 32, 24, 48
_THEIR_PLACES, _FRIENDS_VISITS, _THEIR_RATINGS = 96, 48, 2000


class Votes(NamedTuple):
    """A number for each entry. A service may come up many times."""

    services: Ints
    values: Floats


class Company(NamedTuple):
    friends: Votes | None
    """The ages of their visits."""
    alike: Votes | None
    mates: Votes | None
    """The weights of their first visits."""
    ratings: tuple[Votes, Floats] | None
    """Ratings less the neutral one, and how far each is trusted."""


def company_of(city: City, user: str, person: int, time: float) -> Company:
    log, mates = city.log, city.group_mates(user)
    alike, weights = _neighbours(city, person)
    friends = None
    if tied := city.people.friends.get(person):
        rows, _ = city.footfall.trail.rows(tied, _FRIENDS_VISITS)
        friends = Votes(log.service[rows], np.abs(time - log.time[rows]))
    return Company(
        friends,
        _crowd(city, alike, weights),
        _crowd(city, mates, None),
        _ratings(city, person, mates, alike) if log.ratings_by else None,
    )


def _neighbours(city: City, person: int) -> tuple[list[int], Floats]:
    """People who went to the same places, rare ones above all, with weights that sum to 1."""
    places = city.log.service[city.footfall.firsts.row(person, _OWN_PLACES)]
    visitors, counts = city.footfall.visitors.rows(places.tolist(), _VISITORS)
    if len(visitors) == len(places):
        return [], np.zeros(0)
    shared = np.bincount(visitors, (counts**-0.5).repeat(counts), person + 1)
    shared[person] = 0
    people = (shared > 0).nonzero()[0]
    alike = shared[people] ** 2 / (city.log.breadth[people] + 5)
    if len(people) > _NEIGHBOURS:
        best = alike.argpartition(-_NEIGHBOURS)[-_NEIGHBOURS:]
        people, alike = people[best], alike[best]
    return people.tolist(), alike / alike.sum()


def _crowd(city: City, people: list[int], weights: Floats | None) -> Votes | None:
    """The first visits of `people`, to the services that a crowd of them went to."""
    if len(people) < 2 * CROWD:
        return None
    rows, counts = city.footfall.firsts.rows(people, _THEIR_PLACES)
    services, heads = city.log.service[rows], city.services.scratch
    np.add.at(heads, services, 1)
    gone = heads[services]
    heads[services] = 0
    # No more than half of them ever show, or a place that all went to would give each one away.
    shown = np.minimum(1, len(people) / 2 / gone) * (gone >= CROWD) * city.footfall.voice[rows]
    return Votes(services, shown if weights is None else shown * weights.repeat(counts))


def _ratings(
    city: City, person: int, mates: list[int], alike: list[int]
) -> tuple[Votes, Floats] | None:
    """Equation 4's raters: those whom the user trusts, shares a group with, or resembles."""
    log, declared, in_group = city.log, city.people.trusts.get(person, {}), set(mates)
    raters = [rater for rater in {*declared, *mates, *alike} if rater in log.ratings_by]
    if not raters:
        return None
    stated = np.array([declared.get(rater, math.nan) for rater in raters])
    grouped = np.array([rater in in_group for rater in raters]) & ~(stated <= TRUSTING)
    trust = np.where(grouped, 1, city.measure.in_people(person, np.array(raters)))
    rows, counts = log.ratings_by.rows(raters, _THEIR_RATINGS)
    # Anyone can join a group or copy a history, so only declared trust gives a full voice.
    voice = np.where((stated > TRUSTING).repeat(counts), 1, city.footfall.voice[rows] / 2)
    return Votes(log.service[rows], log.rating[rows] - NEUTRAL), trust.repeat(counts) * voice
