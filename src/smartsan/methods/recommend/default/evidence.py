"""Measures every feature for some services: a row for each of `FEATURES`, in their order.

Most features are logarithms. Their rows are first filled with ratios, and one call takes the
logarithm of them all, in single precision, where it is several times faster.
"""

import math

import numpy as np

from smartsan.methods.city import City
from smartsan.methods.city import tallies as tally
from smartsan.methods.city.arrays import NONE, Floats, Ints
from smartsan.methods.city.spatial import squared_distances
from smartsan.methods.recommend.default.company import Company
from smartsan.methods.recommend.default.features import FEATURES
from smartsan.methods.recommend.mates import CROWD
from smartsan.methods.recommend.scorer import Ask
from smartsan.model.owners import user_owner
from smartsan.model.times import DAY, HOUR, MINUTE

_STOPS, _LAST_STOPS, _HABIT_PLACES = 32, 3, 256
_FAR_M = 10_000.0
"""The distance that counts neither for a service nor against it."""
_FAR_RANK = 200
_PAUSE = 15 * MINUTE
_UNLOCATED_M = 1000.0
_SUMMING = np.ones(3)
_SOFTENED_M = np.array([[30.0], [300.0]])
_COUNTS = np.array([tally.VISITORS, tally.SEASON, tally.WEEK, tally.TODAY, tally.THIS_HOUR])
_COUNT_SCALES = np.array([[1.0], [3.0], [5.0], [10.0], [20.0]])


def measure(city: City, ask: Ask, company: Company, services: Ints) -> Floats:
    evidence = np.zeros((len(FEATURES), len(services)))
    place, crowd, social = evidence[:6], evidence[6:18], evidence[18:26]
    interests, peers, rated, hints, new, busy = evidence[26:]
    evidence[:18] = 1
    haste = _place(city, ask, services, place)
    own, kinds = city.footfall.tallies.read(services, ask.time)
    _crowd(city, ask, services, own, kinds, crowd)
    columns = city.services.scratch
    columns[services] = np.arange(1, len(services) + 1)
    try:
        _company(company, columns, social, peers)
        for slot, hint in ask.hints.items():
            if columns[slot]:
                hints[columns[slot] - 1] = hint.strength
    finally:
        columns[services] = 0
    np.log(evidence[:26], out=evidence[:26], dtype=np.float32)

    np.multiply(np.abs(place[3]), -haste, out=place[3])
    np.divide(own[tally.TRAVEL], own[tally.VISITORS] + 2, out=crowd[3])
    np.multiply(crowd[3], place[5] / 2, out=crowd[4])
    np.divide(own[tally.LIKING], own[tally.RATERS] + 2, out=rated)
    if features := city.features(user_owner(ask.user)):
        np.sqrt(city.services.similarity(features, services), out=interests)
    if city.services.arrivals:
        untried = own[tally.VISITORS] + own[tally.RATERS] < 1e-6
        weeks = np.maximum(ask.time - city.services.arrived[services], 0) / (7 * DAY)
        np.exp2(-weeks, out=new, where=untried)
    busy[:] = city.services.busy[services]
    return evidence


def _place(city: City, ask: Ask, services: Ints, out: Floats) -> float:
    """Nearness to the user, to their last stops, and to where they are at this time of day.

    Returns how quickly the last stop followed the one before, from 0 to 1.
    """
    catalogue, log = city.services, city.log
    points = catalogue.point.take(services, axis=0)
    if ask.point is not None:
        metres = np.sqrt(squared_distances(points, ask.point))
        if catalogue.unlocated:
            metres[~catalogue.located[services]] = _UNLOCATED_M
        np.divide(_FAR_M + _SOFTENED_M, metres + _SOFTENED_M, out=out[:2])
        order = metres.argsort()
        ordered = metres[order]
        out[2][order] = _FAR_RANK / (ordered.searchsorted(ordered) + 2)

    rows = city.footfall.trail.row(ask.person, _STOPS)
    rows = rows[catalogue.located[log.service[rows]]]
    if not len(rows):
        return 0
    stops = catalogue.point.take(log.service[rows], axis=0)
    points, stops = points - stops[-1], stops - stops[-1]
    # One product gives every squared distance plus (1 km)²: |s|² + 10⁶ − 2 s·p + |p|².
    left, right = np.empty((len(stops), 5)), np.empty((5, len(points)))
    left[:, 4] = right[3] = 1
    left[:, :3], left[:, 3] = -2 * stops, (stops * stops) @ _SUMMING + 1e6
    right[:3], right[4] = points.T, (points * points) @ _SUMMING
    squares = left @ right
    nearest = np.minimum.reduce(squares[-_LAST_STOPS:])
    np.sqrt(1 + _FAR_M**2 / (np.abs(nearest - 1e6) + 30**2), out=out[4])
    same_hour = np.exp(2 * np.cos((log.time[rows] - ask.time) * (2 * np.pi / DAY)))
    out[5] += same_hour * (1e8 / same_hour.sum()) @ np.reciprocal(squares, out=squares)
    if len(rows) < 2:
        return 0
    step = math.hypot(*stops[-2].tolist())
    np.divide(np.sqrt(right[4]) + 50, step + 20, out=out[3], where=catalogue.located[services])
    gap: float = abs(log.time.item(rows[-1]) - log.time.item(rows[-2]))
    return 1 / (1 + gap / _PAUSE)


def _crowd(city: City, ask: Ask, services: Ints, own: Floats, kinds: Floats, out: Floats) -> None:
    """What everybody's visits say, from the tallies of the services and of all categories."""
    category, visits = city.services.category[services], own[tally.VISITS]
    counts = 1 + own.take(_COUNTS, axis=0) * _COUNT_SCALES
    out[:2], out[5:8] = counts[:2], counts[2:]
    np.minimum((1 + visits) / counts[0], 20, out=out[2])

    # A service's rhythm starts from its category's, and a category's from the city's.
    rhythms = slice(tally.HOUR_OF_DAY, tally.WEEKDAY + 1)
    everyone = kinds.sum(axis=1, keepdims=True) + 1
    usual = everyone[rhythms] / everyone[tally.VISITS]
    of_kind = ((kinds[rhythms] / usual + 8) / (kinds[tally.VISITS] + 8)).take(
        category, 1, mode="clip"
    )
    np.divide(own[rhythms] / usual + 8 * of_kind, visits + 8, out=out[8:11:2])
    if city.services.categories.size > 1:
        out[9] = of_kind[0]
        places = city.log.service[city.footfall.firsts.row(ask.person, _HABIT_PLACES)]
        mine = np.bincount(city.services.category[places], None, city.services.categories.size)
        mine[NONE] = 0
        share = (kinds[tally.VISITORS] + 1) * (10 / everyone.item(tally.VISITORS))
        out[11] += mine[category] / share.take(category, mode="clip")


def _company(company: Company, columns: Ints, out: Floats, peers: Floats) -> None:
    """`columns` gives each service's column, counted from 1."""
    size = out.shape[1] + 1
    if company.friends and company.outings is not None:
        about = columns[company.friends.services]
        hours = company.friends.values / HOUR
        out[0] = np.bincount(about, 20 * np.exp(-6 * np.minimum(hours, 5)), size)[1:]
        lately = 5 / (0.5 + hours) ** 2
        out[1] = np.bincount(about, lately, size)[1:]
        out[2] = np.bincount(about, None, size)[1:]
        out[3] = np.bincount(about, lately * company.outings / 4, size)[1:]
    if len(company.onward) >= CROWD:
        heads = np.bincount(columns[company.onward], None, size)[1:]
        out[4] = heads * (heads >= CROWD)
        out[5] = out[4] * (100 / (out[4].sum() + 30))
    if company.alike:
        out[6] = 50 * np.bincount(columns[company.alike.services], company.alike.values, size)[1:]
    if company.mates:
        out[7] = np.bincount(columns[company.mates.services], company.mates.values, size)[1:]
    out += 1
    if company.ratings:
        (services, liking), trust = company.ratings
        about = columns[services]
        # Equation 4's weighted mean, with a constant in the divisor so that one voice is not all.
        peers[:] = (
            np.bincount(about, trust * liking, size) / (np.bincount(about, trust, size) + 0.5)
        )[1:]
