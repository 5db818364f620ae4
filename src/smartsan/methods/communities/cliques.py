"""Directed k-cliques: every pair is linked, and the one-way links alone form no cycle.

Every subset of such a clique is one too, so cliques grow one node at a time: two that differ only
in their last node give a larger one if all its other faces exist. A *face* is a clique less a node.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from smartsan.methods.arrays import Ints, Mask, find, pack, ranges, run_starts, unpack
from smartsan.model.errors import InputError

MAX_CLIQUES = 20_000_000
MAX_CANDIDATES = 200_000_000
_CHUNK = 1 << 18
UP, DOWN = 1, 2


class TooDenseError(InputError):
    def __init__(self) -> None:
        super().__init__(
            f"the graph is too dense: its crowds overlap in too many ways, and it has over "
            f"{MAX_CLIQUES:,} cliques (or {MAX_CANDIDATES:,} candidates) of one size; "
            "raise the threshold or lower k"
        )


@dataclass(frozen=True)
class Pairs:
    """Linked pairs in order, with `low < high`. Nodes are numbered from 0 by rising degree."""

    ids: Ints
    low: Ints
    high: Ints
    way: Ints
    """UP for a link from low to high, DOWN for one from high to low, or both bits."""

    @classmethod
    def of(cls, links: Ints, directed: bool) -> "Pairs":
        source, target = unpack(links)
        loops = source == target
        if loops.any():
            source, target = source[~loops], target[~loops]
        degree = np.bincount(np.concatenate((source, target)))
        ids = degree.nonzero()[0]
        ids = ids[degree[ids].argsort(kind="stable")]
        rank = np.empty(len(degree), np.int64)
        rank[ids] = np.arange(len(ids))
        source, target = rank[source], rank[target]
        way = np.where(source < target, UP, DOWN) if directed else UP | DOWN
        keys = np.sort(pack(np.minimum(source, target), np.maximum(source, target)) << 2 | way)
        first = run_starts(keys >> 2)
        return cls(ids, *unpack(keys[first] >> 2), np.bitwise_or.reduceat(keys & 3, first))

    def where(self, kept: Mask) -> "Pairs":
        return Pairs(self.ids, self.low[kept], self.high[kept], self.way[kept])


@dataclass(frozen=True)
class _Level:
    """All cliques of one size, in order."""

    faces: list[Ints]
    """faces[q] is the index, one level down, of each clique without its q-th node."""
    last: Ints
    entered: Ints
    """Bit q is set when a one-way link inside the clique enters its q-th node."""


def directed_cliques(pairs: Pairs, k: int) -> tuple[Ints, list[Ints]]:
    """The (k-1)-cliques as rows of nodes, and k arrays that give each k-clique's faces."""
    nodes = np.arange(len(pairs.ids))[:, None]
    edges = level = _Level([pairs.high, pairs.low], pairs.high, _entered(pairs.way))
    find_edge = find_face = _finder(level, len(nodes), len(nodes))
    for size in range(2, k):
        if not len(level.last):
            return np.empty((0, k - 1), np.int64), [level.last] * k
        if size > 2:
            find_face = _finder(level, len(nodes), len(pairs.ids))
        nodes = np.column_stack((nodes[level.faces[-1]], level.last))
        level = _grow(level, find_face, edges, find_edge)
    return nodes, level.faces


def _entered(way: Ints) -> Ints:
    return np.array([0, 0b10, 0b01, 0])[way]


_Finder = Callable[[Ints, Ints], Ints]


def _finder(level: _Level, parents: int, nodes: int) -> _Finder:
    """Finds a clique from its last node and the face before it; in a table, where one is small."""
    keys = level.faces[-1] * nodes + level.last
    if parents * nodes > min(200 * len(keys), 1 << 24):
        return lambda parent, last: find(keys, parent * nodes + last)
    table = np.full(parents * nodes, -1, np.int32)
    table[keys] = np.arange(len(keys))
    return lambda parent, last: table[parent * nodes + last].astype(np.int64)


def _grow(level: _Level, find_face: _Finder, edges: _Level, find_edge: _Finder) -> _Level:
    size, parent = len(level.faces), level.faces[-1]
    following = np.arange(1, len(parent) + 1)
    siblings = np.bincount(parent).cumsum()[parent] - following
    work = siblings.cumsum()
    if work[-1] > MAX_CANDIDATES:
        raise TooDenseError
    cuts = [0, *work.searchsorted(np.arange(_CHUNK, work[-1], _CHUNK)), len(parent)]
    one_way = edges.entered.any()
    parts, total = [], 0
    for start, stop in pairwise(cuts):
        one, other = ranges(following[start:stop], siblings[start:stop])
        faces = [other, one + start]
        for q in range(size - 1):
            face = find_face(level.faces[q][faces[-1]], level.last[faces[-2]])
            faces.insert(q, face)
            exists = (face >= 0).nonzero()[0]
            faces = [column[exists] for column in faces]
        one, other = faces[-1], faces[-2]
        entered = np.zeros(len(one), np.int64)
        if one_way:
            edge = faces[0] if size == 2 else find_edge(level.last[one], level.last[other])
            top, theirs = 1 << size - 1, level.entered[other]
            entered = level.entered[one] | theirs + (theirs & top) | edges.entered[edge] * top
            # No face has a cycle, so a cycle would have to enter every node.
            acyclic = (entered != 4 * top - 1).nonzero()[0]
            faces, entered = [column[acyclic] for column in faces], entered[acyclic]
        parts.append([*faces, entered])
        total += len(entered)
        if total > MAX_CLIQUES:
            raise TooDenseError
    *faces, entered = map(np.concatenate, zip(*parts, strict=True))
    return _Level(faces, level.last[faces[-2]], entered)
