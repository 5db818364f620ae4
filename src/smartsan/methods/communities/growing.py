"""Communities that take in new strong links by looking only around them (section 5.2.1)."""

from collections import defaultdict
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smartsan.methods.arrays import Ints, distinct, find, pack, unpack
from smartsan.methods.communities.percolation import Members, Percolation, components, percolate
from smartsan.methods.sparse import incidence

SMALL_GRAPH = 2_000
"""Below this many links, or past an eighth of them new, percolating again is the quicker way."""


class Growing:
    """The communities of one graph, and the community of each face."""

    def __init__(self, links: Ints, k: int) -> None:
        self.k = k
        found = percolate(links, k)
        self.communities = dict(enumerate(found.communities()))
        self._numbered = len(self.communities)
        self._found = found if len(links) >= SMALL_GRAPH and not found.crowded else None

    @cached_property
    def _faces(self) -> tuple[NDArray[Any], Ints]:
        assert self._found is not None
        keys = _face_keys(self._found.faces, self.k)
        order = keys.argsort()
        return keys[order], self._found.labels[order]

    def holds_any(self, links: Ints) -> bool:
        """Whether one may be in a clique. Losing any other link changes nothing (Theorem 2)."""
        if not len(links):
            return False
        members = set().union(*self.communities.values())
        return any(key >> 32 in members and key & 0xFFFFFFFF in members for key in links.tolist())

    def add(self, new: Ints, links: Ints) -> tuple[list[Members], list[Members]] | None:
        """The communities that the `new` among `links` replace, and those that replace them.

        None, with nothing changed, where the whole graph should be percolated again.
        """
        if self._found is None or 8 * len(new) > len(links):
            return None
        local = percolate(_around(new, links, self.k), self.k)
        if local.crowded:
            return None
        return self._join(local) if len(local.labels) else ([], [])

    def _join(self, local: Percolation) -> tuple[list[Members], list[Members]]:
        """A local community joins every community with which it shares a face."""
        keys, labels = self._faces
        local_keys, parts = _face_keys(local.faces, self.k), local.communities()
        order = local_keys.argsort()
        local_keys, local_labels = local_keys[order], local.labels[order]
        at = find(keys, local_keys)
        part, old = unpack(distinct(pack(local_labels[at >= 0], labels[at[at >= 0]])))
        touched = distinct(old)
        joined = components(len(parts) + len(touched), part, len(parts) + touched.searchsorted(old))
        joined += self._numbered

        before = [self.communities.pop(label) for label in touched.tolist()]
        groups = defaultdict(list)
        for label, members in zip(joined.tolist(), parts + before, strict=True):
            groups[label].append(members)
        after = {label: _union(group) for label, group in groups.items()}
        self.communities |= after

        renumbered = np.arange(self._numbered)
        renumbered[touched] = joined[len(parts) :]
        where = keys.searchsorted(local_keys[at < 0])
        self._faces = (
            np.insert(keys, where, local_keys[at < 0]),
            np.insert(renumbered[labels], where, joined[local_labels[at < 0]]),
        )
        self._numbered += len(after)
        return before, list(after.values())


def _union(group: list[Members]) -> Members:
    *others, largest = sorted(group, key=len)
    return largest.union(*others)


def _face_keys(faces: Ints, k: int) -> NDArray[Any]:
    if k <= 3:
        first, last = faces[:, 0], faces[:, -1]
        return pack(np.minimum(first, last), np.maximum(first, last))
    return np.sort(faces).astype(">u4", order="C").view(f"S{4 * (k - 1)}").ravel()


def _around(new: Ints, links: Ints, k: int) -> Ints:
    """Those of `links` that can share a k-clique with a new one."""
    if k == 2:
        return new
    one, other = unpack(distinct(pack(np.minimum(*unpack(new)), np.maximum(*unpack(new)))))
    source, target = unpack(links)
    size = max(source.max(), target.max()) + 1
    marked = np.zeros(size, bool)
    marked[one] = marked[other] = True
    out, back = marked[source], marked[target]
    ends = np.r_[source[out], target[back]], np.r_[target[out], source[back]]
    neighbours = incidence(*ends, (size, size))
    pair, common = np.array(neighbours[one].multiply(neighbours[other]).nonzero(), np.int64)
    near, far = np.r_[one[pair], other[pair], one], np.r_[common, common, other]
    at = find(links, distinct(np.r_[pack(near, far), pack(far, near)]))
    kept = np.zeros(len(links), bool)
    if k > 3:
        shared = np.bincount(common, minlength=size) > 0
        kept = shared[source] & shared[target]
    kept[at[at >= 0]] = True
    return links[kept]
