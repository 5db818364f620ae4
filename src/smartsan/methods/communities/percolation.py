"""Directed clique percolation (Palla, Farkas, Pollner, Derényi and Vicsek, 2007).

Two directed k-cliques are adjacent when they share k-1 nodes. A community is the nodes of a chain
of adjacent cliques, so communities may overlap.
"""

from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from smartsan.methods.arrays import Ints, distinct, pack, run_starts, unpack
from smartsan.methods.communities import crowds
from smartsan.methods.communities.cliques import Pairs, directed_cliques
from smartsan.methods.sparse import incidence
from smartsan.model.errors import InputError

Members = frozenset[int]


@dataclass(frozen=True)
class Percolation:
    membership: Ints
    """(community, node) keys in order. Communities are numbered from 0."""
    faces: Ints
    """The (k-1)-cliques that lie in a community, a row each."""
    labels: Ints
    """The community of each face."""
    crowded: bool = False
    """Whether crowds were taken as blocks, so that their faces are not listed."""

    def sizes(self) -> Ints:
        return np.bincount(self.membership >> 32)

    def communities(self) -> list[Members]:
        community, node = unpack(self.membership)
        nodes, cuts = node.tolist(), [*run_starts(community).tolist(), len(node)]
        return [frozenset(nodes[start:stop]) for start, stop in pairwise(cuts)]


def percolate(links: Ints, k: int, directed: bool = True) -> Percolation:
    """The communities of a graph given as (source, target) keys."""
    if k < 2:
        raise InputError(f"k is {k}, but a clique has at least 2 members")
    if len(links) < k * (k - 1) // 2:
        return Percolation(links[:0], np.empty((0, 1), np.int64), links[:0])
    pairs = Pairs.of(links, directed)
    core = crowds.crowded_nodes(pairs, k)
    if core is not None:
        blocks = crowds.blocks(pairs.where(core[pairs.low] & core[pairs.high]), k)
        if blocks is not None:
            return _with_blocks(pairs, *_chains(crowds.outside(pairs, core), k), blocks)
    faces, labels = _chains(pairs, k)
    faces = pairs.ids[faces]
    return Percolation(distinct(pack(labels[:, None], faces)), faces, labels)


def components(size: int, one: Ints, other: Ints) -> Ints:
    """A component's number for each of `size` nodes, given edges in order of their end `one`."""
    starts = np.concatenate(([0], np.bincount(one, minlength=size).cumsum()))
    graph = csr_array((np.ones(len(one)), other, starts), (size, size), np.float64)
    return connected_components(graph, directed=False)[1].astype(np.int64)


def _chains(pairs: Pairs, k: int) -> tuple[Ints, Ints]:
    faces, (*others, first) = directed_cliques(pairs, k)
    if not len(first):
        return faces[:0], first
    labels = components(len(faces), first.repeat(k - 1), np.column_stack(others).ravel())
    chained = np.bincount(labels) > 1
    used = chained[labels]
    return faces[used], (chained.cumsum() - 1)[labels[used]]


def _with_blocks(pairs: Pairs, faces: Ints, labels: Ints, blocks: list[list[int]]) -> Percolation:
    """A block joins each face, and each other block, with which it shares k-1 nodes."""
    chains, nodes = labels.max(initial=-1) + 1, len(pairs.ids)
    sizes = np.array([faces.shape[1]] * len(faces) + [len(block) for block in blocks], np.int64)
    row = np.arange(len(sizes)).repeat(sizes)
    node = np.concatenate((faces.ravel(), np.fromiter(chain(*blocks), np.int64)))
    label = np.concatenate((labels, chains + np.arange(len(blocks))))
    sets = incidence(row, node, (len(sizes), nodes))
    shared = (sets[len(faces) :] @ sets.T).tocoo()
    joined = shared.data >= faces.shape[1]
    block, other = chains + shared.row[joined], label[shared.col[joined]]
    community = components(chains + len(blocks), block, other)[label[row]]
    return Percolation(distinct(pack(community, pairs.ids[node])), faces[:0], labels[:0], True)
