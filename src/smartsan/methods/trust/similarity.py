"""How close two profiles are. The paper leaves the measure open; ours is the cosine."""

import math
from collections.abc import Mapping, Sequence


def unit(features: Mapping[str, float]) -> dict[str, float]:
    length = math.hypot(*features.values())
    return {tag: weight / length for tag, weight in features.items()} if length else {}


def similarity(one: Mapping[str, float], other: Mapping[str, float]) -> float:
    """Of two `unit` profiles: 0 with nothing in common, 1 for the same proportions.

    >>> round(similarity(unit({"art": 1, "food": 1}), unit({"art": 0.5})), 3)
    0.707
    """
    return math.fsum([one[tag] * other[tag] for tag in one.keys() & other.keys()])


def likeness(
    taste: Mapping[str, float], joint: Mapping[str, float], size: int, among: bool
) -> float:
    """Mean similarity to the `size` profiles that sum to `joint`, less itself if `among`."""
    return (similarity(taste, joint) - (among and bool(taste))) / max(1, size - among)


def summed(profiles: Sequence[Mapping[str, float]]) -> dict[str, float]:
    total: dict[str, float] = {}
    for profile in profiles:
        for tag, weight in profile.items():
            total[tag] = total.get(tag, 0.0) + weight
    return total
