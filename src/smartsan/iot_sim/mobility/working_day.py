"""A working day, after Ekman et al.: home, office, perhaps an evening out with friends, home."""

import math
from random import Random

import numpy as np

from smartsan.iot_sim.mobility.movement import WALKING_M_S, Movement, Point, Route, numbered
from smartsan.model.times import DAY, HOUR, MINUTE

BLOCK_M = 100.0
_DRIVING_M_S = (6.0, 12.0)
_PEOPLE_PER = {"home": 2.5, "office": 25, "leisure": 40}
_WIDTH_M = {"home": 6.0, "office": 40.0, "leisure": 20.0}
_CIRCLE = 6


def working_day(
    people: int,
    duration: float,
    seed: int,
    side_m: float | None = None,
    going_out: float = 0.5,
    driving: float = 0.5,
) -> Movement:
    """Time 0 is midnight. Places are named `home-`, `office-` and `leisure-` with a number.

    Each circle of six friends has a favourite spot, where each of them spends an evening with
    probability `going_out`. The share `driving` of the people have a car, and the rest walk.
    """
    random, side = Random(seed), side_m or 100 * math.sqrt(people)
    names: list[str] = []
    of_kind = {}
    for kind, each in _PEOPLE_PER.items():
        count = math.ceil(people / each)
        of_kind[kind] = range(len(names), len(names) + count)
        names += numbered(f"{kind}-", count)
    centres = [(random.uniform(0, side), random.uniform(0, side)) for _ in names]
    favourites = [random.choice(of_kind["leisure"]) for _ in range(math.ceil(people / _CIRCLE))]

    def seat(place: int) -> Point:
        half = _WIDTH_M[names[place].partition("-")[0]] / 2
        x, y = centres[place]
        return x + random.uniform(-half, half), y + random.uniform(-half, half)

    def stay(route: Route, place: int, own_seat: Point, speed: float, seconds: float) -> None:
        """Travel there, then go back and forth between one's own seat and others'."""
        route.go_by_streets(own_seat, speed, BLOCK_M)
        entered = route.time
        while (left := entered + seconds - route.time) > 0:
            route.wait(min(10 * MINUTE * random.paretovariate(0.9), left + 1))
            route.go(seat(place) if route.at == own_seat else own_seat, WALKING_M_S[0])
        route.stays.append((place, entered, route.time))

    routes = []
    for person in range(people):
        home, office = random.choice(of_kind["home"]), random.choice(of_kind["office"])
        spot, bed, desk = favourites[person // _CIRCLE], seat(home), seat(office)
        speed = random.uniform(*(_DRIVING_M_S if random.random() < driving else WALKING_M_S))
        leaves_at = random.gauss(8 * HOUR, 40 * MINUTE)
        route = Route(bed)
        while route.time < duration:
            came_home = route.time
            morning = DAY * math.ceil((came_home - leaves_at) / DAY) + leaves_at
            route.wait(morning + random.gauss(0, 10 * MINUTE) - came_home)
            route.stays.append((home, came_home, route.time))
            stay(route, office, desk, speed, 8 * HOUR)
            if random.random() < going_out:
                stay(route, spot, seat(spot), speed, random.uniform(1, 2) * HOUR)
            route.go_by_streets(bed, speed, BLOCK_M)
        routes.append(route)
    return Movement(numbered("p", people), routes, duration, side, tuple(names), np.array(centres))
