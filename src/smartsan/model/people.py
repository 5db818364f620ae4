"""What is known about some people, for working out who influences whom."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class People:
    """Person i is row i of every array. Anything but `ids` may be left out."""

    ids: Sequence[str]
    ties: "csr_array[np.float64, tuple[int, int]] | None" = None
    """An entry (u, v) says that v listens to u, and holds v's trust in u or NaN. 0 is no tie."""
    positions: NDArray[np.float64] | None = None
    """Rows of (lat, lon), NaN where unknown."""
    ratings: "csr_array[np.float64, tuple[int, int]] | None" = None
    """People by items, each rating divided by the highest possible. A stored 0 is a rating."""
    demographics: Sequence[Mapping[str, str]] | None = None
    shares: NDArray[np.intp] | None = None
    """Rows of (sender, receiver, content)."""
