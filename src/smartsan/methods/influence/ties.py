"""The influence of one person on another (equation 6), from whichever criteria are known."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from smartsan.methods.arrays import Floats, Indices
from smartsan.methods.influence import criteria
from smartsan.methods.sparse import Matrix, pattern, product_in_batches, rows_of
from smartsan.model.errors import InputError
from smartsan.model.graphs import Graph
from smartsan.model.influence import HALF_DISTANCE_M, CriteriaWeights
from smartsan.model.people import People

NEIGHBOURS = 3
"""The paper's network has 3.3 ties a person."""
_NEEDS = {
    "space": "positions",
    "content_trust": "shared content or declared trust",
    "opinion": "ratings of the same item",
    "demographics": "demographics",
}


@dataclass(frozen=True, eq=False)
class Influence:
    graph: Graph[str]
    """An edge from u to v weighs I(u,v)."""
    criteria: Mapping[str, Floats]
    """Each criterion's value on each edge, NaN where it is unknown."""
    weights: Mapping[str, float]
    """The weights that were used."""
    notes: tuple[str, ...]
    """What was missing, and what was done about it."""


def influence_between(
    people: People,
    weights: CriteriaWeights | None = None,
    half_distance_m: float = HALF_DISTANCE_M,
    neighbours: int = NEIGHBOURS,
) -> Influence:
    """Influence along every tie, declared or shown by a share.

    Where there are none, a person listens to the `neighbours` people who rated most of the same
    items.
    """
    notes = []
    ties = _ties(people)
    if not ties.nnz and people.ratings is not None and people.ties is None:
        ties = _fellow_raters(people.ratings, neighbours)
        notes.append(
            f"No ties are declared, so each person listens to the {neighbours} people"
            " who rated most of the same items."
        )
    u, v = rows_of(ties), ties.indices.astype(np.intp)
    values = {name: np.full(len(u), np.nan) for name in _NEEDS}
    if people.positions is not None:
        here, there = people.positions[u], people.positions[v]
        values["space"] = criteria.space_similarity(here, there, half_distance_m)
    if people.ties is not None:
        values["content_trust"] = criteria.known_values(people.ties, u, v)
    if people.shares is not None and len(people.shares):
        sender, receiver, content = people.shares[people.shares[:, 0] != people.shares[:, 1]].T
        shown = criteria.content_trust(sender, receiver, content, ties, u, v)
        values["content_trust"] = np.where(np.isnan(shown), values["content_trust"], shown)
    if people.ratings is not None:
        values["opinion"] = criteria.opinion_similarity(people.ratings, u, v)
    if people.demographics is not None:
        values["demographics"] = criteria.demographic_similarity(people.demographics, u, v)
    influence, used = combine(values, weights or CriteriaWeights())
    notes.extend(_what_is_missing(values))
    return Influence(Graph(people.ids, u, v, influence), values, used, tuple(notes))


def combine(
    values: Mapping[str, Floats], weights: CriteriaWeights
) -> tuple[Floats, dict[str, float]]:
    """Equation 6, and the weights used.

    A criterion that no pair has gives its weight to the others, in proportion. A pair that lacks
    a criterion takes the mean of the pairs that have it, so that knowing less is no advantage.
    """
    used = {name: 0.0 if np.isnan(values[name]).all() else w for name, w in weights}
    influence, total = np.zeros(len(values["space"])), sum(used.values())
    if not total:
        if len(influence):
            wanted = ", or ".join(_NEEDS[name] for name, weight in weights if weight)
            raise InputError(f"influence cannot be worked out without {wanted}")
        return influence, used
    for name, weight in used.items():
        if weight:
            influence += weight * np.nan_to_num(values[name], nan=float(np.nanmean(values[name])))
    return np.clip(influence / total, 0, 1), {name: w / total for name, w in used.items()}


def _what_is_missing(values: Mapping[str, Floats]) -> list[str]:
    notes = []
    for name, column in values.items():
        lacking, title = int(np.isnan(column).sum()), name.replace("_", " ").capitalize()
        if lacking and lacking == len(column):
            notes.append(
                f"{title} is left out, for lack of {_NEEDS[name]};"
                " the other criteria share its weight."
            )
        elif lacking:
            notes.append(
                f"{title} is unknown on {lacking:,} of {len(column):,} ties, for lack of"
                f" {_NEEDS[name]}; they take the mean of the rest."
            )
    return notes


def _ties(people: People) -> Matrix:
    ends = [np.zeros((0, 2), np.intp)]
    if people.ties is not None:
        ends.append(np.c_[rows_of(people.ties), people.ties.indices][people.ties.data != 0])
    if people.shares is not None:
        ends.append(people.shares[:, :2])
    u, v = np.concatenate(ends).T
    return _links(u[u != v], v[u != v], len(people.ids))


def _fellow_raters(ratings: Matrix, neighbours: int) -> Matrix:
    rated = pattern(ratings)
    heard, listeners = [], []
    for rows, common in product_in_batches(rated, rated.T.tocsr()):
        common.sort_indices()
        for row, listener in enumerate(range(rows.start, rows.stop)):
            stored = slice(common.indptr[row], common.indptr[row + 1])
            others = common.indices[stored] != listener
            counts = common.data[stored][others]
            best = common.indices[stored][others][np.argsort(-counts, kind="stable")[:neighbours]]
            heard.extend(best.tolist())
            listeners.extend([listener] * len(best))
    return _links(np.array(heard, np.intp), np.array(listeners, np.intp), ratings.shape[0])


def _links(u: Indices, v: Indices, size: int) -> Matrix:
    return csr_array((np.ones(len(u)), (u, v)), shape=(size, size))
