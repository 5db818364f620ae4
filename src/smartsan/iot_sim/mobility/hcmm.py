"""The home-cell community-based mobility model (Boldrini and Passarella).

Each community has a home cell. People are drawn to the cells that their friends call home.
"""

import math
from random import Random

import numpy as np

from smartsan.iot_sim.mobility.movement import WALKING_M_S, Movement, Point, Route, numbered


def hcmm(
    people: int,
    duration: float,
    seed: int,
    side_m: float | None = None,
    community_size: int = 15,
    rewiring: float = 0.1,
    remaining: float = 0.5,
    cell_m: float = 60.0,
    pause: float = 600.0,
) -> Movement:
    """Person n is in community n mod their number, and place c is community c's cell.

    Everybody starts as a friend of their whole community, and each tie moves to a random person
    with probability `rewiring`. Away from home, one stays for another leg with `remaining`.
    """
    random, side = Random(seed), side_m or 100 * math.sqrt(people)
    communities = math.ceil(people / community_size)
    across = max(int(side / cell_m), math.ceil(math.sqrt(communities)))
    width = side / across
    corners = [divmod(cell, across) for cell in random.sample(range(across**2), communities)]

    def inside(cell: int) -> Point:
        column, row = corners[cell]
        return (column + random.random()) * width, (row + random.random()) * width

    routes = []
    for person in range(people):
        home = cell = person % communities
        friends_homes = [
            random.randrange(people) % communities if random.random() < rewiring else home
            for _ in range(community_size)
        ]
        route, entered = Route(inside(home)), 0.0
        while route.time < duration:
            route.wait(random.uniform(0, pause))
            if cell == home:
                goal = random.choice(friends_homes)
            else:
                goal = cell if random.random() < remaining else home
            if goal != cell:
                route.stays.append((cell, entered, route.time))
            route.go(inside(goal), random.uniform(*WALKING_M_S))
            if goal != cell:
                cell, entered = goal, route.time
        route.stays.append((cell, entered, route.time))
        routes.append(route)
    centres = (np.array(corners) + 0.5) * width
    cells = numbered("cell-", communities)
    return Movement(numbered("p", people), routes, duration, side, cells, centres)
