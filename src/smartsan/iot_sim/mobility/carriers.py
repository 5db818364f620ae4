"""Objects that rate nothing and carry what they are handed: fixed kiosks, and buses on a loop."""

from dataclasses import replace
from random import Random

import numpy as np

from smartsan.iot_sim.mobility.movement import Movement, Point, Route, numbered
from smartsan.iot_sim.mobility.working_day import BLOCK_M

_BUS_M_S, _STOPS, _STOP_S = 7.0, 8, 40.0


def with_carriers(movement: Movement, kiosks: int = 0, buses: int = 0, seed: int = 0) -> Movement:
    """The same people, then nodes named `kiosk-` and `bus-` with a number.

    Kiosks stand at the places with the most visitors, and buses stop at places drawn from the busy
    ones. Where the model has too few places, random points stand in.
    """
    random = Random(seed)
    visitors = np.unique(np.stack([movement.stays.place, movement.stays.node]), axis=1)[0]
    busiest = np.argsort(-np.bincount(visitors, minlength=len(movement.places)), kind="stable")
    wanted = max(kiosks, _STOPS, _STOPS * buses // 2)
    sites: list[Point] = [(x, y) for x, y in movement.place_xy[busiest[:wanted]].tolist()]
    while len(sites) < wanted:
        sites.append((random.uniform(0, movement.side_m), random.uniform(0, movement.side_m)))
    routes = [Route(site) for site in sites[:kiosks]]
    for _ in range(buses):
        stops = random.sample(sites, _STOPS)
        route = Route(stops[-1])
        while route.time < movement.duration:
            for stop in stops:
                route.go_by_streets(stop, _BUS_M_S, BLOCK_M)
                route.wait(_STOP_S)
        routes.append(route)
    names = numbered("kiosk-", kiosks) + numbered("bus-", buses)
    return replace(movement, nodes=movement.nodes + names, routes=[*movement.routes, *routes])
