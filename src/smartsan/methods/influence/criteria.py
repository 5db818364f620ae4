"""The four criteria (equations 1 to 5), for many pairs at once. NaN means that nothing is known.

People are numbered, and pair i is `u[i]`, `v[i]`.
"""

import math
import re
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.sparse import csr_array

from smartsan.methods.arrays import Floats, Indices
from smartsan.methods.sparse import Matrix, batches, pattern, values_at, with_values
from smartsan.model.influence import HALF_DISTANCE_M
from smartsan.model.positions import EARTH_RADIUS_M

GENERATION_YEARS = 20
_YEARS = re.compile(r"age|birth.?year|year.?of.?birth|born")


def _ratio(top: Floats, bottom: Floats, otherwise: float = math.nan) -> Floats:
    ratio = np.full(len(top), otherwise)
    np.divide(top, bottom, out=ratio, where=bottom != 0)
    return ratio


def space_similarity(here: Floats, there: Floats, half_m: float = HALF_DISTANCE_M) -> Floats:
    """Equations 1 and 2, on rows of (lat, lon). The cosine is at least 0, and 1 at (0, 0)."""
    (lat1, lon1), (lat2, lon2) = np.radians(here).T, np.radians(there).T
    a = (
        np.sin((lat2 - lat1) / 2) ** 2
        + np.cos(lat1) * np.cos(lat2) * np.sin((lon2 - lon1) / 2) ** 2
    )
    distance = 2 * EARTH_RADIUS_M * np.arcsin(np.sqrt(np.minimum(a, 1)))
    cosine = _ratio(lat1 * lat2 + lon1 * lon2, np.hypot(lat1, lon1) * np.hypot(lat2, lon2), 1.0)
    return np.asarray(np.clip(cosine, 0, 1) / (1 + distance / half_m))


def content_trust(
    sender: Indices, receiver: Indices, content: Indices, ties: Matrix, u: Indices, v: Indices
) -> Floats:
    """Equation 3: of what u shared with v, the mean share of v's other neighbours who got it on.

    Share i gave `content[i]` from `sender[i]` to `receiver[i]`, and must lie along `ties`.
    """
    size, contents = ties.shape[0], int(content.max(initial=0)) + 1
    sender, receiver, content = np.unique(np.c_[sender, receiver, content], axis=0).T
    pairs, pair = np.unique(sender * size + receiver, return_inverse=True)
    first, second = np.divmod(pairs, size)
    ones = np.ones(len(sender))
    told = csr_array((ones, (sender, content)), shape=(size, contents))
    shared = csr_array((ones, (pair, content)), shape=(len(pairs), contents))
    reverse = np.minimum(pairs.searchsorted(receiver * size + sender), len(pairs) - 1)
    handed_back = (pairs[reverse] == receiver * size + sender) * values_at(shared, reverse, content)
    passed_on = np.bincount(pair, values_at(told, receiver, content) - handed_back)
    others = np.diff(ties.indptr)[second] - values_at(pattern(ties), second, first)
    trust = _ratio(passed_on.astype(np.float64), np.bincount(pair) * others)
    return known_values(csr_array((trust, (first, second)), shape=ties.shape), u, v)


def known_values(matrix: Matrix, u: Indices, v: Indices) -> Floats:
    """`matrix[u, v]`, NaN where nothing is stored."""
    return np.where(values_at(pattern(matrix), u, v), values_at(matrix, u, v), np.nan)


def opinion_similarity(ratings: Matrix, u: Indices, v: Indices) -> Floats:
    """Equation 4. `ratings` holds each person's R / R_max, and a stored 0 is a rating."""
    # Products drop zeros, so every rating is lifted by 1. The differences stay the same.
    lifted, rated = with_values(ratings, ratings.data + 1), pattern(ratings)
    lengths = np.diff(ratings.indptr).astype(np.float64)
    similarity = np.empty(len(u))
    for part in batches(lengths[u] + lengths[v]):
        ours = lifted[u[part]].multiply(rated[v[part]]).tocsr()
        theirs = lifted[v[part]].multiply(rated[u[part]]).tocsr()
        common = np.diff(ours.indptr).astype(np.float64)
        similarity[part] = 1 - _ratio(abs(ours - theirs).sum(axis=1), common)
    return similarity


def demographic_similarity(people: Sequence[Mapping[str, str]], u: Indices, v: Indices) -> Floats:
    """Equation 5, over the attributes that both have given.

    Each attribute is a block of length 1 in the vector: one coordinate for each value, and for
    an age the span of 20 years around it. So the cosine is the mean likeness of the attributes.
    """
    columns: dict[str, dict[int, str]] = {}
    for person, attributes in enumerate(people):
        for name, value in attributes.items():
            if value.strip():
                columns.setdefault(name.casefold(), {})[person] = value.strip().casefold()
    alike, compared = np.zeros(len(u)), np.zeros(len(u))
    for name, column in columns.items():
        values = np.full(len(people), np.nan)
        values[list(column)] = _coordinates(list(column.values()), bool(_YEARS.fullmatch(name)))
        apart = abs(values[u] - values[v])
        alike += np.fmax(1 - apart, 0)
        compared += ~np.isnan(apart)
    return _ratio(alike, compared)


def _coordinates(values: Sequence[str], in_years: bool) -> list[float]:
    """Numbers that lie 1 or more apart when their values have nothing in common."""
    kinds = {value: -1.0 - number for number, value in enumerate(dict.fromkeys(values))}
    if in_years:
        years = (value for value in kinds if re.fullmatch(r"\d{1,4}([.,]\d+)?", value))
        kinds |= {value: float(value.replace(",", ".")) / GENERATION_YEARS for value in years}
    return [kinds[value] for value in values]
