"""Contacts from positions, through a spatial index."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from smartsan.iot_sim.mobility.movement import Movement
from smartsan.model.contacts import Trace, merge_sightings

_POSITIONS_AT_ONCE = 500_000


def nearest_pairs(points: NDArray[np.float64], range_m: float, most: int) -> NDArray[np.intp]:
    """The sorted pairs (i, j), i < j, of each point with its `most` nearest within range."""
    count = len(points)
    _, nearest = KDTree(points).query(points, most + 1, distance_upper_bound=range_m)
    own, other = np.repeat(np.arange(count), most + 1), np.ravel(nearest)
    codes = np.minimum(own, other) * count + np.maximum(own, other)
    return np.stack(np.divmod(np.unique(codes[(other < count) & (other != own)]), count), axis=1)


def find_contacts(movement: Movement, range_m: float = 10.0, step: float = 20.0) -> Trace:
    """A contact lasts from the look that finds a pair in range to the first that does not."""
    count = len(movement.nodes)
    times = np.arange(0, movement.duration, step)
    near = np.empty(0, dtype=np.intp)
    since = np.empty(0)
    ended = []
    for some in np.array_split(times, 1 + len(times) * count // _POSITIONS_AT_ONCE):
        for time, points in zip(some, movement.positions(some), strict=True):
            now = _pair_codes(points, range_m)
            place = np.searchsorted(now, near)
            lasts = np.append(now, -1)[place] == near
            ended.append((near[~lasts], since[~lasts], np.full((~lasts).sum(), time)))
            began = np.full(len(now), time, dtype=float)
            began[place[lasts]] = since[lasts]
            near, since = now, began
    ended.append((near, since, np.full(len(near), movement.duration)))
    codes, start, end = map(np.concatenate, zip(*ended, strict=True))
    return merge_sightings(movement.nodes, codes // count, codes % count, start, end)


def _pair_codes(points: NDArray[np.float64], range_m: float) -> NDArray[np.intp]:
    tree = KDTree(points, balanced_tree=False, compact_nodes=False)
    pairs = tree.query_pairs(range_m, output_type="ndarray")
    return np.sort(pairs[:, 0] * len(points) + pairs[:, 1])
