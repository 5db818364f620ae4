"""The agent that runs the simulated city: it registers places and people, and keeps the time."""

import asyncio
from datetime import UTC, datetime
from typing import Any

from pydantic import Field

from smartsan.agents.device import Device
from smartsan.agents.iot_object import IoTObject
from smartsan.agents.residence import Residence, Resident
from smartsan.formats.objects import read_objects
from smartsan.iot_sim import encounters, happenings
from smartsan.iot_sim.outings import Outings
from smartsan.iot_sim.people import friendships, generate_people
from smartsan.iot_sim.places import generate_places
from smartsan.iot_sim.states import States
from smartsan.iot_sim.timeline import Timeline
from smartsan.model.base import Model
from smartsan.model.errors import InputError
from smartsan.model.records import Clock
from smartsan.model.scenario import Scenario
from smartsan.model.services import CityObject
from smartsan.model.times import DAY
from smartsan.platform import names, ontology
from smartsan.platform.behaviours import Access
from smartsan.platform.fipa import Action, Body, Failure
from smartsan.platform.ontology import Register, UserEntry
from smartsan.platform.records import CLOCK, OBJECT, POSITION, USER
from smartsan.platform.spade_internals import Envelope

FIRST_DAY = datetime(2027, 1, 4, 11, tzinfo=UTC).timestamp()
CLOCK_SAVED_EVERY = 30.0
AT_ONCE = 500


class Pace(Model):
    speed: float = Field(ge=0, le=3600, description="The city's seconds in a real one; 0 pauses it")


SET_PACE = Action("pace", Pace, Clock)


def places_of(scenario: Scenario) -> list[CityObject]:
    if not scenario.city.objects:
        return generate_places(scenario.city, scenario.seed)
    places = read_objects(scenario.city.objects)
    if not places:
        raise InputError(f"{scenario.city.objects[0]}: there is no place in it")
    return places


def start_time(scenario: Scenario, places: list[CityObject]) -> float:
    if scenario.city.start is not None:
        return scenario.city.start
    return FIRST_DAY - round(places[0].lon / 15) / 24 * DAY


class SimulatedCity(Resident):
    """Make it before the view loads."""

    def __init__(self, home: Residence, places: list[CityObject]) -> None:
        super().__init__(home, names.CITY)
        scenario = home.scenario
        self.places, self.timeline = places, Timeline(home.view)
        self.people = {
            p.id: p for p in generate_people(places, scenario.city.people, scenario.seed)
        }
        self.setting_clock = asyncio.Lock()
        home.equip(Device, self.bring_to_life)
        home.equip(IoTObject, self.switch_on)
        home.singletons.append(lambda _: self)
        encounters.install(self)
        happenings.install(self)

    def bring_to_life(self, device: Device) -> None:
        if person := self.people.get(device.id):
            if known := self.home.view[POSITION].get(person.id):
                person.goal = known.lat, known.lon
            Outings(device, person, self.places, self.timeline)

    def switch_on(self, agent: IoTObject) -> None:
        States(agent, self.timeline)

    async def setup(self) -> None:
        self.repeat(self.keep_time)
        self.serve(SET_PACE, self.set_pace, Access.ADMIN)

    async def keep_time(self) -> float:
        """The clock is saved now and then, so that the city resumes where it stopped."""
        clock = self.home.view[CLOCK].get("")
        if clock is None:
            await self.populate()
            await self.set_clock(start_time(self.home.scenario, self.places), None)
        elif not self.timeline.running:
            stopped = min(self.timeline.now(), clock.city + CLOCK_SAVED_EVERY * clock.speed)
            await self.set_clock(stopped, None)
        else:
            async with self.setting_clock:
                if speed := self.home.view[CLOCK][""].speed:
                    await self.set_clock(self.timeline.now(), speed)
        self.timeline.run()
        return CLOCK_SAVED_EVERY

    async def set_pace(self, pace: Pace, request: Envelope) -> Clock:
        if not self.timeline.running:
            raise Failure("busy", "the city is still being populated")
        async with self.setting_clock:
            return await self.set_clock(self.timeline.now(), pace.speed)

    async def set_clock(self, city: float, speed: float | None) -> Clock:
        speed = self.home.scenario.city.speed if speed is None else speed
        clock = Clock(city=city, wall=self.home.view.wall(), speed=speed)
        await self.ask(names.DF, ontology.SET_CLOCK, clock)
        return clock

    async def populate(self) -> None:
        """After a failure it goes on with those who are still missing."""
        view = self.home.view
        entries = [Register(object=p, here=True) for p in self.places if p.id not in view[OBJECT]]
        for person in self.people.values():
            lat, lon = person.home
            interests, sharing = person.interests(), encounters.stated_sharing(person)
            user = UserEntry(
                id=person.id,
                interests=interests,
                sharing=sharing,
                suggestible=True,
                lat=lat,
                lon=lon,
            )
            entries += [Register(user=user, here=True)] * (person.id not in view[USER])
        await self.ask_all(names.AMS, ontology.AMS_REGISTER, entries)
        ties = friendships(list(self.people.values()))
        missing = [tie for tie in ties if tie.other not in self.home.city.trusted_by(tie.user)]
        await self.ask_all(names.DF, ontology.TRUST, missing)

    async def ask_all(self, receiver: str, action: Action[Body, Any], bodies: list[Body]) -> None:
        for start in range(0, len(bodies), AT_ONCE):
            asked = (self.ask(receiver, action, body) for body in bodies[start : start + AT_ONCE])
            for result in await asyncio.gather(*asked, return_exceptions=True):
                if isinstance(result, BaseException):
                    raise result
