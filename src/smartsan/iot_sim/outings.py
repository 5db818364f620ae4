"""A simulated person's day, as a behaviour of their device: ask, choose, walk, stay, rate."""

from smartsan.agents.device import Device
from smartsan.agents.ontology import RECOMMEND
from smartsan.iot_sim.happenings import head_for
from smartsan.iot_sim.people import Person
from smartsan.iot_sim.timeline import Timeline, solar_hour
from smartsan.model.feedback import Feedback
from smartsan.model.positions import distance_m
from smartsan.model.recommendations import Query
from smartsan.model.services import CityObject
from smartsan.model.times import HOUR
from smartsan.platform import names
from smartsan.platform.fipa import Failure
from smartsan.platform.ontology import FEEDBACK, MOVE, Feedbacks, Move

WALKING, RIDING = 1.4, 6.0
"""Metres a second. Nobody walks more than the first half kilometre."""
NOTICED = 12
ADVICE = 5


class Outings:
    def __init__(
        self, device: Device, person: Person, places: list[CityObject], timeline: Timeline
    ) -> None:
        self.device, self.person, self.places, self.timeline = device, person, places, timeline
        self.settings = device.home.scenario.city
        self.random = person.random
        self.due: float | None = None
        self.under_way = False
        self.visit: Feedback | None = None
        self.followed = False
        timeline.follow(device.repeat(self.step))

    async def step(self) -> float | None:
        now = self.timeline.now()
        if self.timeline.until(now) is None:
            return None
        if self.due is None:
            self.due = now + self.random.uniform(0, self.settings.stay / 4)
        elif now >= self.due - 1:
            self.due = await (self.arrive(now) if self.under_way else self.set_out(now))
        return self.timeline.until(self.due)

    async def set_out(self, now: float) -> float:
        person = self.person
        hour = (solar_hour(now, person.home[1]) - 8 * person.night_owl) % 24
        if 8 <= hour < 22:
            goal = await self.choose()
        elif person.goal != person.home:
            goal = person.home
        else:
            return now + ((8 - hour) % 24 + self.random.random()) * HOUR
        metres = distance_m(*person.goal, *goal)
        person.origin, person.goal, person.left = person.goal, goal, now
        person.arrives = now + 1 + min(metres, 500) / WALKING + max(0, metres - 500) / RIDING
        self.under_way = True
        return person.arrives

    async def choose(self) -> tuple[float, float]:
        person, device = self.person, self.device
        asked = Query(user=person.id, n=ADVICE)
        advice = (await device.ask(names.recommender(person.id), RECOMMEND, asked)).items
        located = [(a.id, a.lat, a.lon) for a in advice if a.lat is not None and a.lon is not None]
        self.followed = bool(located) and self.random.random() < self.settings.follow
        if self.followed:
            weights = [1 / rank for rank in range(1, len(located) + 1)]
            service, lat, lon = self.random.choices(located, weights)[0]
        else:
            place = max(self.random.choices(self.places, k=NOTICED), key=self.attraction)
            service, lat, lon = place.offered()[0].id, place.lat, place.lon
        head_for(device, service)
        self.visit = Feedback(id=f"{self.timeline.now():.3f}", user=person.id, service=service)
        if (
            known := device.home.city.service(service)
        ) and self.random.random() < self.settings.rate:
            rating = min(1.0, max(0.0, person.enjoyment(known) + self.random.gauss(0, 0.08)))
            self.visit = self.visit.model_copy(update={"rating": round(rating, 2)})
        return lat, lon

    def attraction(self, place: CityObject) -> float:
        metres = distance_m(*self.person.goal, place.lat, place.lon)
        return (0.3 + self.person.appeal(place)) / (1 + metres / 500)

    async def arrive(self, now: float) -> float:
        person, device, visit = self.person, self.device, self.visit
        if visit and (service := device.home.city.service(visit.service)):
            try:
                await device.ask(names.DF, FEEDBACK, Feedbacks([visit]))
            except Failure as failure:
                if failure.code != "not-found":  # the place was withdrawn on the way there
                    raise
            device.log(
                "visit",
                user=person.id,
                service=service.id,
                rating=visit.rating,
                followed=self.followed,
                enjoyment=round(person.enjoyment(service), 3),
            )
        self.visit = None
        lat, lon = person.goal
        await device.ask(names.DF, MOVE, Move(user=person.id, lat=lat, lon=lon))
        self.under_way = False
        return now + self.settings.stay * self.random.uniform(0.4, 1.6)
