"""What the default ranker weighs. Each feature is 0 where there is no evidence either way."""

import math
from typing import NamedTuple

import numpy as np

from smartsan.model.times import DAY, HOUR, MINUTE

FRESHNESS = (MINUTE, HOUR, DAY)
"""A feature has a weight for a position of each of these ages, and a blend in between."""


class Feature(NamedTuple):
    name: str
    theme: str
    """The reason that it counts towards."""
    start: tuple[float, float, float]
    least: float = -math.inf
    most: float = math.inf
    """Learning keeps the weight within these, so that what users were promised stays true."""


# The starting weights of those that check-ins can teach were learned from the first 80% of the
# Austin and Phoenix sets: each is about the mean of the two.
FEATURES = (
    Feature("next door", "near", (0.3, 0.05, 0.02), 0),
    Feature("in walking distance", "near", (1.1, 0.65, 0.15), 0.1),
    Feature("among the nearest", "near", (0.35, 0.25, 0.2), 0),
    Feature("a step like the last", "haunts", (0.6, 0.05, 0.1), 0),
    Feature("near the last stops", "haunts", (0.45, 0.2, 0.05)),
    Feature("near the haunts of this hour", "haunts", (0.2, 0.2, 0.5)),
    Feature("visitors", "popular", (0.35, 0.35, 0.4), 0),
    Feature("visitors this season", "popular", (0.15, 0.15, 0.15), 0),
    Feature("regulars", "popular", (-0.1, -0.05, -0.05)),
    Feature("draws from afar", "draw", (0.7, 0.9, 1.0)),
    Feature("draws from afar, near haunts", "draw", (-0.25, -0.15, -0.05)),
    Feature("visitors this week", "trending", (0.05, 0.05, 0.15), 0),
    Feature("visitors today", "trending", (0.05, 0.05, 0.05), 0),
    Feature("visitors this hour", "trending", (0.3, 0.45, 0.4), 0),
    Feature("its hour", "timely", (0.5, 1.0, 1.0)),
    Feature("its category's hour", "timely", (0.1, 0.35, 0.45)),
    Feature("its weekday", "timely", (0.25, 0.35, 0.4)),
    Feature("the user's categories", "habit", (0.4, 0.3, 0.3), 0),
    Feature("friends, now", "friends", (0.45, 0.65, 0.55), 0),
    Feature("friends, lately", "friends", (0.1, 0.45, 0.7), 0),
    Feature("friends, ever", "friends", (0.05, 0.4, 0.35), 0),
    Feature("companions, lately", "friends", (0.45, 0.5, 0.65), 0),
    Feature("next from here", "next", (0.3, 0.05, 0.05), 0),
    Feature("share of next from here", "next", (0.3, 0.05, 0.05), 0),
    Feature("similar people", "alike", (0.25, 0.3, 0.25), 0),
    Feature("group mates", "group", (0.1, 0.06, 0.06), 0),
    Feature("interests", "interests", (3.0, 3.0, 3.0), 1.5),
    Feature("peers' ratings", "peers", (5.0, 5.0, 5.0), 4),
    Feature("everyone's ratings", "rated", (3.0, 3.0, 3.0), 1.5),
    Feature("hint", "hint", (2.0, 2.0, 2.0), 1),
    Feature("new", "new", (2.0, 2.0, 2.0), 1),
    Feature("busy", "busy", (-0.5, -0.5, -0.5), most=-0.1),
)
THEMES = tuple(dict.fromkeys(feature.theme for feature in FEATURES))
BY_THEME = np.array([[feature.theme == theme for feature in FEATURES] for theme in THEMES], float)
