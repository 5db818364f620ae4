"""The weight from which a link is strong, and the *link fraction*: the share of strong links."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from smartsan.methods.arrays import Floats, Ints
from smartsan.methods.communities.cliques import TooDenseError

LEAST_FRACTION = 0.5
_LINKS_TO_TRY = 10_000_000


class Weights:
    """How many links have each weight."""

    def __init__(self) -> None:
        self._counts: Counter[float] = Counter()

    def count(self, weights: Floats, sign: int = 1) -> None:
        values, counts = np.unique(weights, return_counts=True)
        for value, count in zip(values.tolist(), counts.tolist(), strict=True):
            self._counts[value] += sign * count
            if not self._counts[value]:
                del self._counts[value]

    def total(self) -> int:
        return self._counts.total()

    def fraction(self, threshold: float) -> float:
        strong = sum(count for weight, count in self._counts.items() if weight >= threshold)
        return strong / self.total() if self._counts else 1.0

    def allowed(self) -> tuple[Floats, Floats]:
        """The thresholds that leave at least half of the links strong, rising, with fractions."""
        weights, counts = np.array(sorted(self._counts.items()) or [(1.0, 1)]).T
        fractions = counts[::-1].cumsum()[::-1] / counts.sum()
        return weights[fractions >= LEAST_FRACTION], fractions[fractions >= LEAST_FRACTION]

    def threshold_for(self, fraction: float) -> float:
        """The allowed threshold whose link fraction is nearest to `fraction`."""
        thresholds, fractions = self.allowed()
        return float(thresholds[np.abs(fractions - fraction).argmin()])


def automatic_threshold(
    weights: Weights, sizes_at: Callable[[float], Ints], highest: bool
) -> float | None:
    """An allowed threshold at which the largest community is at most twice the second, if any.

    Of many different weights, 8 to 64 evenly spaced ones are tried, fewer in a larger graph.
    The search gives up at a threshold that leaves a crowd too ragged to percolate.
    """
    thresholds, _ = weights.allowed()
    tries = min(len(thresholds), 64, max(8, _LINKS_TO_TRY // (weights.total() + 1)))
    tried = thresholds[np.linspace(0, len(thresholds) - 1, tries).round().astype(int)]
    for threshold in tried[:: -1 if highest else 1].tolist():
        try:
            sizes = np.sort(sizes_at(threshold))
        except TooDenseError:
            return None
        if len(sizes) > 1 and sizes[-1] <= 2 * sizes[-2]:
            return float(threshold)
    return None
