"""Crowds: 200 people who all met hold 65 million 4-cliques, and are better taken as one block."""

from collections.abc import Iterator
from itertools import islice
from math import comb

import networkx as nx
import numpy as np
from scipy.sparse import csr_array
from scipy.special import binom

from smartsan.methods.arrays import Mask
from smartsan.methods.communities.cliques import DOWN, UP, Pairs
from smartsan.methods.sparse import incidence

MAX_BLOCKS = 2_000
_FEW_CLIQUES = 1_000_000
_FEW_CLIQUES_PER_NODE = 2_000


def crowded_nodes(pairs: Pairs, k: int) -> Mask | None:
    """The dense core of a graph that may have too many cliques to list."""
    if k == 2 or len(pairs.low) < 200:
        return None
    later = np.bincount(pairs.low)
    if binom(later, np.minimum(k - 1, later // 2)).sum() <= _FEW_CLIQUES:
        return None
    least = next(d for d in range(99) if comb(d, min(k - 1, d // 2)) > _FEW_CLIQUES_PER_NODE)
    low, high = pairs.low, pairs.high
    while True:
        core = np.bincount(np.concatenate((low, high)), minlength=len(pairs.ids)) >= least
        kept = core[low] & core[high]
        if kept.all():
            return core if core.any() else None
        low, high = low[kept], high[kept]


def blocks(pairs: Pairs, k: int) -> list[list[int]] | None:
    """Sets whose every k nodes are a directed clique, and which hold all such cliques.

    None when there are too many for this to be the quicker way.
    """
    graph = nx.Graph(zip(pairs.low.tolist(), pairs.high.tolist(), strict=True))
    up, down = pairs.where(pairs.way == UP), pairs.where(pairs.way == DOWN)
    ends = np.concatenate((up.low, down.high)), np.concatenate((up.high, down.low))
    one_way = csr_array((np.ones(len(ends[0]), bool), ends), shape=(len(pairs.ids),) * 2)
    tried = (part for clique in nx.find_cliques(graph) for part in _split(clique, one_way, k))
    found = list(islice(tried, MAX_BLOCKS + 1))
    return None if len(found) > MAX_BLOCKS else [block for block in found if len(block) >= k]


def _split(clique: list[int], one_way: "csr_array[np.bool_]", k: int) -> Iterator[list[int]]:
    """The parts of a clique that have no short cycle, and an empty list for each other try."""
    if len(clique) < k or not one_way.nnz:
        yield clique
        return
    inside = one_way[clique][:, clique].toarray()
    waiting = [np.arange(len(clique))]
    while waiting:
        part = waiting.pop()
        cycle = _short_cycle(inside[part][:, part], k)
        yield [] if cycle else [clique[node] for node in part]
        if len(part) > k:
            waiting += [np.delete(part, node) for node in cycle]


def _short_cycle(links: Mask, k: int) -> list[int]:
    """The nodes of a cycle of at most k links, if there is one."""
    step = links.astype(np.float32)
    walks = [links]
    while len(walks) < k and walks[-1].any():
        walks.append(walks[-1] @ step > 0)
        if walks[-1].diagonal().any():
            cycle = [int(walks.pop().diagonal().argmax())]
            for back in reversed(walks):
                cycle.append(int((links[cycle[-1]] & back[:, cycle[0]]).argmax()))
            return cycle
    return []


def outside(pairs: Pairs, core: Mask) -> Pairs:
    """The pairs that can be in a clique with somebody who is not in the core."""
    within = core[pairs.low] & core[pairs.high]
    border = pairs.where(core[pairs.low] != core[pairs.high])
    inner = np.where(core[border.low], border.low, border.high)
    met = incidence(border.low + border.high - inner, inner, (len(core), len(core)))
    return pairs.where(~within | ((met.T @ met).tocsr()[pairs.low, pairs.high] > 0))
