"""Random waypoint (Johnson and Maltz): walk to a random point, pause, and do it again."""

import math
from random import Random

from smartsan.iot_sim.mobility.movement import WALKING_M_S, Movement, Route, numbered


def random_waypoint(
    people: int, duration: float, seed: int, side_m: float | None = None, pause: float = 600.0
) -> Movement:
    """By default the square holds a person a hectare. Pauses are uniform up to `pause`."""
    random, side = Random(seed), side_m or 100 * math.sqrt(people)
    routes = []
    for _ in range(people):
        route = Route((random.uniform(0, side), random.uniform(0, side)))
        while route.time < duration:
            goal = random.uniform(0, side), random.uniform(0, side)
            route.go(goal, random.uniform(*WALKING_M_S))
            route.wait(random.uniform(0, pause))
        routes.append(route)
    return Movement(numbered("p", people), routes, duration, side)
