"""Tells simulated devices when they come into range of each other, or of a kiosk or a bus."""

import math
from random import Random
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from smartsan.agents.contacts import MEET, Sighting
from smartsan.agents.gossip import agent_of
from smartsan.agents.opportunistic import usual_methods
from smartsan.agents.residence import Resident
from smartsan.iot_sim.contacts import nearest_pairs
from smartsan.iot_sim.mobility import Movement, with_carriers
from smartsan.iot_sim.people import Person
from smartsan.model.devices import SLOTS
from smartsan.model.owners import object_owner, user_owner
from smartsan.model.positions import EARTH_RADIUS_M
from smartsan.model.services import CityObject
from smartsan.model.times import DAY, MINUTE
from smartsan.platform import names
from smartsan.platform.ontology import AMS_REGISTER, Register

if TYPE_CHECKING:
    from smartsan.iot_sim.city import SimulatedCity

LOOK_EVERY = MINUTE
CONNECTIONS = 3
"""In a crowd a radio connects to its nearest few."""
_SEAT_M = 4.0
_KINDS = ("bar", "cafe", "museum", "pharmacy", "restaurant")


def install(city: "SimulatedCity") -> None:
    if usual_methods(city.home.scenario) and city.people:
        city.home.singletons.append(lambda home: Encounters(city))


def stated_sharing(person: Person) -> dict[str, bool]:
    """People of one circle feel alike about sharing their location, and each states a part."""
    contexts = [f"{kind}/{slot}" for kind in _KINDS for slot in SLOTS]
    circle = Random(f"sharing {person.seed} {person.circle}")
    attitude = {context: circle.random() > 0.2 for context in contexts}
    some = Random(f"sharing {person.seed} {person.id}").sample(contexts, 12)
    return {context: attitude[context] for context in sorted(some)}


class Encounters(Resident):
    def __init__(self, city: "SimulatedCity") -> None:
        super().__init__(city.home, names.on_host("encounters", names.IOT_SIM))
        self.city, self.settings = city, city.home.scenario.devices
        seed = city.home.scenario.seed
        self.sites = Random(f"kiosks {seed}").sample(city.places, len(city.places))
        xy = self._metres([(site.lat, site.lon) for site in self.sites])
        empty = Movement((), [], DAY, float(np.ptp(xy)), tuple(s.id for s in self.sites), xy)
        kiosks = [site.id for site in self.sites[: self.settings.kiosks]]
        self.carriers = with_carriers(empty, len(kiosks), self.settings.buses, seed)
        self.buses = self.carriers.nodes[len(kiosks) :]
        self.owners = [*map(user_owner, city.people), *map(object_owner, (*kiosks, *self.buses))]
        self.seats = np.random.default_rng(seed).normal(0, _SEAT_M, (len(city.people), 2))
        self.met: dict[tuple[int, int], float] = {}

    async def setup(self) -> None:
        self.city.timeline.follow(self.repeat(self.look))

    async def look(self) -> float | None:
        timeline = self.city.timeline
        now = timeline.now()
        if timeline.until(now) is None:
            return None
        for bus in self.buses:
            if bus not in self.home.city.objects:
                depot = self.sites[0]  # It offers nothing to visit, so it is listed as closed.
                thing = CityObject(id=bus, lat=depot.lat, lon=depot.lon, state="closed")
                await self.ask(names.AMS, AMS_REGISTER, Register(object=thing, here=True))
        points = self._metres([p.position(now) for p in self.city.people.values()]) + self.seats
        if self.carriers.nodes:
            points = np.concatenate([points, self.carriers.positions([now % DAY])[0]])
        before, self.met = self.met, {}
        for a, b in nearest_pairs(points, self.settings.range_m, CONNECTIONS).tolist():
            self.met[a, b] = before.get((a, b), -math.inf)
            if now - self.met[a, b] >= self.settings.repeat:
                self.met[a, b] = now
                sighting = Sighting(peer=self.owners[b], seconds=LOOK_EVERY)
                self.tell(agent_of(self.owners[a]), MEET, sighting)
        return timeline.until(now + LOOK_EVERY)

    def _metres(self, positions: ArrayLike) -> NDArray[np.float64]:
        """North and east of one place. Over a city the Earth is flat enough."""
        centre = self.sites[0]
        degrees = (np.array(positions) - (centre.lat, centre.lon) + 180) % 360 - 180
        scale = EARTH_RADIUS_M * np.array([1, math.cos(math.radians(centre.lat))])
        return np.asarray(np.radians(degrees) * scale)
