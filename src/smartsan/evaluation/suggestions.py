"""The protocols for people and for tags: hide some links, and see which methods find them again."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array, eye_array

from smartsan.formats.columns import ITEM, USER
from smartsan.formats.ratings import read_trust
from smartsan.formats.table import read_table
from smartsan.formats.tags import read_tags
from smartsan.methods.arrays import Floats, Indices
from smartsan.methods.choice import best, named
from smartsan.methods.city.people import TRUSTING
from smartsan.methods.people.links import Network
from smartsan.methods.people.methods import PEOPLE_METHODS
from smartsan.methods.people.mix import hide_links
from smartsan.methods.spreading import link_matrix
from smartsan.methods.tags.methods import TAG_METHODS, Folksonomy
from smartsan.model.errors import InputError

Scores = Callable[[Indices], Floats]

HIDDEN = 0.2
MOST_QUESTIONS = 2000
_BATCH = 16


def evaluate_people(
    ties: Path, visits: Path | None = None, methods: Sequence[str] = (), n: int = 10, seed: int = 0
) -> dict[str, Any]:
    """Hides a fifth of the ties. Each person who lost one ranks all those they have no tie with."""
    chosen = {name: named(PEOPLE_METHODS, name) for name in methods or PEOPLE_METHODS}
    rest, hidden = hide_links(read_network(ties, visits), HIDDEN, seed)
    if not hidden.nnz:
        raise InputError(f"{ties}: too few ties to hide any; it needs three or more")
    had = csr_array(rest.ties + eye_array(len(rest.degree)))

    def prepare(name: str) -> Scores:
        return partial(chosen[name](rest), rest)

    return _compare(list(chosen), prepare, had, hidden, n, seed)


def evaluate_tags(
    taggings: Path, methods: Sequence[str] = (), n: int = 10, seed: int = 0
) -> dict[str, Any]:
    """A fifth of the items with several tags lose half of them, and rank those they lack."""
    chosen = {name: named(TAG_METHODS, name) for name in methods or TAG_METHODS}
    read = read_tags(taggings)
    (users,), (items,), (tags,) = _number(read.users), _number(read.items), _number(read.tags)
    sizes = users.max() + 1, items.max() + 1, tags.max() + 1
    pairs, pair = np.unique(items * sizes[2] + tags, return_inverse=True)
    item, rng = pairs // sizes[2], np.random.default_rng(seed)
    counts = np.bincount(item)
    several = rng.permutation(np.flatnonzero(counts >= 2))
    if not len(several):
        raise InputError(f"{taggings}: no item has two different tags, so none can be hidden")
    asked = several[: min(MOST_QUESTIONS, max(1, round(HIDDEN * len(several))))]
    shuffled = (item + rng.random(len(item))).argsort().argsort() - item.searchsorted(item)
    lost = (np.isin(item, asked) & (shuffled < counts[item] // 2))[pair]
    rest = Folksonomy.of(users[~lost], items[~lost], tags[~lost], sizes)
    hidden = link_matrix(items[lost], tags[lost], sizes[1:])
    return _compare(
        list(chosen), lambda name: partial(chosen[name], rest), rest.has, hidden, n, seed
    )


def read_network(ties: Path, visits: Path | None) -> Network:
    """Everyone in either file. Trust of a half or less is no tie."""
    links = [link for link in read_trust(ties) if link.value > TRUSTING]
    visitors, visited = read_visited(visits) if visits else ([], [])
    tied = {name for link in links for name in (link.user, link.other)}
    if visits and tied and tied.isdisjoint(visitors):
        raise InputError(f"{visits}: none of its users is in {ties}")
    one, other, visitor = _number([t.user for t in links], [t.other for t in links], visitors)
    (place,) = _number(visited)
    people = 1 + max(ends.max(initial=0) for ends in (one, other, visitor))
    places = link_matrix(visitor, place, (people, place.max(initial=0) + 1))
    return Network(link_matrix(one, other, (people, people)), places)


def read_visited(path: Path) -> tuple[list[str], list[str]]:
    table = read_table(path, [USER, ITEM], positional=("user", "item"))
    return table.text("user"), table.text("item")


def _compare(
    names: list[str],
    prepare: Callable[[str], Scores],
    had: csr_array,
    hidden: csr_array,
    n: int,
    seed: int,
) -> dict[str, Any]:
    """Each row with hidden entries is a question. Equal scores fall in a random order."""
    rng = np.random.default_rng([seed, 1])
    askers = rng.permutation(np.flatnonzero(np.diff(hidden.indptr)))[:MOST_QUESTIONS]
    order, places, n = rng.permutation(hidden.shape[1]), n, min(n, hidden.shape[1])
    wanted, discount = np.diff(hidden.indptr)[askers], 1 / np.log2(np.arange(n) + 2)
    results, timing = [], {}
    for name in names:
        start = time.perf_counter()
        score, found = prepare(name), []
        for rows in np.split(askers, range(_BATCH, len(askers), _BATCH)):
            scores = np.where(had[rows].toarray() > 0, -np.inf, score(rows))[:, order]
            top = order[np.array([best(row, n) for row in scores])]
            found.append(np.take_along_axis(hidden[rows].toarray(), top, axis=1))
        hits = np.concatenate(found)
        metrics = {
            "ndcg": hits @ discount / discount.cumsum()[wanted.clip(max=n) - 1],
            "hit_rate": hits.any(axis=1),
            "precision": hits.sum(axis=1) / places,
            "recall": hits.sum(axis=1) / wanted,
        }
        results.append({"method": name} | {key: float(v.mean()) for key, v in metrics.items()})
        timing[name] = {"seconds": time.perf_counter() - start}
    return {"questions": len(askers), "results": results, "timing": timing}


def _number(*columns: list[str]) -> list[Indices]:
    """One numbering for all the columns, which the order of the rows does not change."""
    numbers = {name: n for n, name in enumerate(sorted(set().union(*columns)))}
    return [np.fromiter(map(numbers.__getitem__, ids), np.intp, len(ids)) for ids in columns]
