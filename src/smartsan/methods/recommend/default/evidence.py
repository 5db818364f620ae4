"""Measures every feature for some services: a row for each of `FEATURES`, in their order."""

import math

import numpy as np

from smartsan.methods.city import City
from smartsan.methods.city import tallies as tally
from smartsan.methods.city.arrays import Flags, Floats, Ints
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
    place, crowd, habit, social = evidence[:6], evidence[6:17], evidence[17], evidence[18:26]
    interests, peers, rated, hints, new, busy = evidence[26:]
    _place(city, ask, services, place)
    untried = _crowd(city, ask, services, crowd, habit, rated, haunts=place[5])
    columns = city.services.scratch
    columns[services] = np.arange(1, len(services) + 1)
    try:
        _company(company, columns, social, peers)
        for slot, hint in ask.hints.items():
            if columns[slot]:
                hints[columns[slot] - 1] = hint.strength
    finally:
        columns[services] = 0
    if features := city.features(user_owner(ask.user)):
        np.sqrt(city.services.similarity(features, services), out=interests)
    if city.services.arrivals and untried.any():
        new[:] = untried * np.exp2(
            np.minimum(city.services.arrived[services] - ask.time, 0) / (7 * DAY)
        )
    busy[:] = city.services.busy[services]
    return evidence


def _place(city: City, ask: Ask, services: Ints, out: Floats) -> None:
    """Nearness to the user, to their last stops, and to where they are at this time of day."""
    catalogue, log = city.services, city.log
    points = catalogue.point.take(services, axis=0)
    if ask.point is not None:
        metres = np.sqrt(squared_distances(points, ask.point))
        if catalogue.unlocated:
            metres[~catalogue.located[services]] = _UNLOCATED_M
        np.log((_FAR_M + _SOFTENED_M) / (metres + _SOFTENED_M), out=out[:2])
        np.log(_FAR_RANK / (np.sort(metres).searchsorted(metres) + 2), out=out[2])

    rows = city.footfall.trail.row(ask.person, _STOPS)
    rows = rows[catalogue.located[log.service[rows]]]
    if not len(rows):
        return
    stops = catalogue.point.take(log.service[rows], axis=0)
    points, stops = points - stops[-1], stops - stops[-1]
    # One product gives every squared distance plus (1 km)²: |s|² + 10⁶ − 2 s·p + |p|².
    left, right = np.empty((len(stops), 5)), np.empty((5, len(points)))
    left[:, 4] = right[3] = 1
    left[:, :3], left[:, 3] = -2 * stops, (stops * stops) @ _SUMMING + 1e6
    right[:3], right[4] = points.T, (points * points) @ _SUMMING
    squares = left @ right
    nearest = np.minimum.reduce(squares[-_LAST_STOPS:])
    out[4] = np.log1p(_FAR_M**2 / (np.abs(nearest - 1e6) + 30**2)) / 2
    if len(rows) > 1:
        step = math.hypot(*stops[-2].tolist())
        gap = abs(log.time.item(rows[-1]) - log.time.item(rows[-2]))
        unlike = np.abs(np.log((np.sqrt(right[4]) + 50) / (step + 20)))
        out[3] = unlike * catalogue.located[services] / (-1 - gap / _PAUSE)
    same_hour = np.exp(2 * np.cos((log.time[rows] - ask.time) * (2 * np.pi / DAY)))
    np.log1p(same_hour * (1e8 / same_hour.sum()) @ np.reciprocal(squares, out=squares), out=out[5])


def _crowd(
    city: City, ask: Ask, services: Ints, out: Floats, habit: Floats, rated: Floats, haunts: Floats
) -> Flags:
    """What everybody's feedback says. Returns which services have had none."""
    own, kinds = city.footfall.tallies.read(services, ask.time)
    category = city.services.category[services]
    visits, visitors = own[tally.VISITS], own[tally.VISITORS]
    counts = np.log1p(own.take(_COUNTS, axis=0) * _COUNT_SCALES)
    out[:2], out[5:8] = counts[:2], counts[2:]
    out[2] = np.log(np.minimum((1 + visits) / (1 + visitors), 20))
    out[3] = own[tally.TRAVEL] / (visitors + 2)
    out[4] = out[3] * haunts / 2
    rated[:] = own[tally.LIKING] / (own[tally.RATERS] + 2)

    # A service's rhythm starts from its category's, and a category's from the city's.
    rhythms = slice(tally.HOUR_OF_DAY, tally.WEEKDAY + 1)
    everyone = kinds.sum(axis=1, keepdims=True) + 1
    usual = everyone[rhythms] / everyone[tally.VISITS]
    of_kind = (kinds[rhythms] + 8 * usual) / (kinds[tally.VISITS] + 8)
    of_kind = of_kind.take(category, axis=1, mode="clip")
    out[8::2] = np.log((own[rhythms] + 8 * of_kind) / ((visits + 8) * usual))
    if city.services.categories.size > 1:
        out[9] = np.log(of_kind[0] / usual[0])
        places = city.log.service[city.footfall.firsts.row(ask.person, _HABIT_PLACES)]
        mine = np.bincount(city.services.category[places], None, city.services.categories.size)
        share = (kinds[tally.VISITORS].take(category, mode="clip") + 1) / everyone[tally.VISITORS]
        habit[:] = np.log1p(mine[category] / (10 * share))
    return np.asarray(visitors + own[tally.RATERS] < 1e-6)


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
    np.log1p(out, out=out)
    if company.ratings:
        (services, liking), trust = company.ratings
        about = columns[services]
        # Equation 4's weighted mean, with a constant in the divisor so that one voice is not all.
        peers[:] = (
            np.bincount(about, trust * liking, size) / (np.bincount(about, trust, size) + 0.5)
        )[1:]
