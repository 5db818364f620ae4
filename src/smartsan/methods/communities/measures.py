"""What section 6 measures: internal pairwise similarity, community size and count per place."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
from scipy.sparse import coo_array

from smartsan.methods.arrays import Floats, distinct, pack, unpack
from smartsan.methods.communities.percolation import Members
from smartsan.methods.communities.profiles import ENTER, Profiles
from smartsan.methods.sparse import incidence

_CELLS_AT_ONCE = 4_000_000


def internal_similarity(communities: Sequence[Members], profiles: Profiles) -> Floats:
    """Each community's mean Jaccard similarity between its members' sets of visited places."""
    sizes = np.array([len(members) for members in communities], np.int64)
    people, member = np.unique(np.fromiter(chain(*communities), np.int64), return_inverse=True)
    holds = incidence(member, np.arange(len(sizes)).repeat(sizes), (len(people), len(sizes)))
    entries = profiles[profiles.kind == ENTER]
    visits = unpack(distinct(pack(entries.user, entries.other)))
    visited = incidence(*visits, (len(profiles.users), len(profiles.places)))[people]
    places, visitors, total = np.diff(visited.indptr), visited.T.tocsr(), np.zeros(len(sizes))
    step = _CELLS_AT_ONCE // (len(people) + len(sizes) + 1) + 1
    for first in range(0, len(people), step):
        alike = coo_array(visited[first : first + step].astype(np.float64) @ visitors)
        one, other, both = alike.row + first, alike.col, alike.data
        alike.data = both / (places[one] + places[other] - both) * (one != other)
        total += (alike.tocsr() @ holds).multiply(holds[first : first + step]).sum(axis=0)
    return total / (sizes * (sizes - 1))


def summary(structure: Mapping[int, Sequence[Members]], profiles: Profiles) -> dict[str, float]:
    """Means over all communities; the count is per place that has any."""
    found = list(chain(*structure.values()))
    return {
        "communities": len(found),
        "communities_per_place": len(found) / max(len(structure), 1),
        "mean_size": sum(map(len, found)) / max(len(found), 1),
        "ips": float(internal_similarity(found, profiles).sum()) / max(len(found), 1),
    }
