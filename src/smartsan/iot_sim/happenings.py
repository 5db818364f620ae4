"""Simulated places publish events, and simulated people ask what is up where they are going."""

import contextlib
from random import Random
from typing import TYPE_CHECKING

from smartsan.agents.community_ontology import COMMUNITIES, HEADING, PUBLISH, Heading, Publish
from smartsan.agents.device import Device
from smartsan.agents.place_events import place_of
from smartsan.agents.residence import Resident
from smartsan.model.times import HOUR
from smartsan.platform import names
from smartsan.platform.fipa import Failure

if TYPE_CHECKING:
    from smartsan.iot_sim.city import SimulatedCity

EVERY, LASTS = HOUR / 2, 8 * HOUR
_TEXTS = (
    "live music today",
    "two for one until closing",
    "a guided tour",
    "free tasting at the door",
)


def install(city: "SimulatedCity") -> None:
    random = Random(f"happenings {city.home.scenario.seed}")
    people = sorted(city.people)

    async def publish() -> float | None:
        """The place that somebody went to last, so that busy places have more going on."""
        now = city.timeline.now()
        for visit in (
            city.home.city.history(random.choice(people), 1) if city.timeline.running else ()
        ):
            place = place_of(city.home.view, visit.service)
            if place and (agent := city.host.agents.get(names.iot_object(place))):
                assert isinstance(agent, Resident)
                event = Publish(place=place, text=random.choice(_TEXTS), lasts=LASTS)
                with contextlib.suppress(Failure):
                    await agent.ask(COMMUNITIES, PUBLISH, event)
        return city.timeline.until(now + EVERY)

    if people:
        city.timeline.follow(city.repeat(publish))


def head_for(device: Device, service: str) -> None:
    device.tell(device.name, HEADING, Heading(place=place_of(device.home.view, service)))
