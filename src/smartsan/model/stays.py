"""Who was at which place, from when to when."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class StayLog:
    """A row for each stay, in any order. `user` and `place` are indices; times are seconds."""

    users: Sequence[str]
    places: Sequence[str]
    user: NDArray[np.int64]
    place: NDArray[np.int64]
    start: NDArray[np.float64]
    end: NDArray[np.float64]


def check_in_ends(
    user: NDArray[np.int64], time: NDArray[np.float64], stay: float
) -> NDArray[np.float64]:
    """A check-in lasts `stay` seconds, or until the same user's next one."""
    moments, moment = np.unique(time, return_inverse=True)
    keys = user << 32 | moment
    ordered = np.append(np.sort(keys), -1)
    following = ordered[ordered[:-1].searchsorted(keys, side="right")]
    cut = np.where(
        following >> 32 == user, moments.take(following & 0xFFFFFFFF, mode="clip"), np.inf
    )
    return np.minimum(time + stay, cut)
