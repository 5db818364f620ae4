"""How close two profiles are. The paper leaves the measure open; ours is the cosine."""

import math
from collections.abc import Mapping, Sequence


def unit(features: Mapping[str, float]) -> dict[str, float]:
    length = math.hypot(*features.values())
    return {tag: weight / length for tag, weight in features.items()} if length else {}


def dot(one: Mapping[str, float], other: Mapping[str, float]) -> float:
    return math.fsum([one[tag] * other[tag] for tag in one.keys() & other.keys()])


def similarity(one: Mapping[str, float], other: Mapping[str, float]) -> float:
    """Symmetric: 0 for profiles with nothing in common, 1 for the same proportions.

    >>> round(similarity({"art": 1, "food": 1}, {"art": 0.5}), 3)
    0.707
    """
    length = math.hypot(*one.values()) * math.hypot(*other.values())
    return min(1.0, dot(one, other) / length) if length else 0.0


def summed(profiles: Sequence[Mapping[str, float]]) -> dict[str, float]:
    total: dict[str, float] = {}
    for profile in profiles:
        for tag, weight in profile.items():
            total[tag] = total.get(tag, 0.0) + weight
    return total
