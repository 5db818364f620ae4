"""The applications "Do Not Miss" and "What Is Up", as behaviours of the device agent.

An event that a device passes on shows where its user has been. So by default it goes only to mutual
friends, and never with the name of whoever had it first.
"""

import asyncio
import contextlib
from typing import Literal

import numpy as np

from smartsan.agents import community_ontology as said
from smartsan.agents.community_ontology import COMMUNITIES, Events, Places, Question, ViewedEvent
from smartsan.agents.device import Device
from smartsan.agents.place_events import PlaceEvents, place_of
from smartsan.methods.communities.bulletin import Bulletin
from smartsan.methods.opportunistic.disclosure import Disclosure
from smartsan.model.communities import PlaceEvent
from smartsan.model.stays import check_in_ends
from smartsan.platform import names
from smartsan.platform.behaviours import Access
from smartsan.platform.fipa import Failure, Nothing
from smartsan.platform.records import OBJECT
from smartsan.platform.spade_internals import Envelope

KNOWN_VISITS, RECENT_VISITS = 1000, 50
MAX_NEIGHBOURS, MAX_INBOX = 64, 200
RELAY_TIMEOUT = 5.0


class EventSharing:
    __slots__ = (
        "bulletin",
        "device",
        "events",
        "heading",
        "home",
        "inbox",
        "neighbours",
        "settings",
        "talking",
        "waiting",
    )

    def __init__(self, device: Device, events: PlaceEvents) -> None:
        self.device, self.events, self.home = device, events, device.home
        self.settings = self.home.scenario.communities
        self.bulletin = Bulletin[str, str](self.settings.lifetime_of(device.id))
        self.inbox: dict[str, ViewedEvent] = {}
        self.neighbours: dict[str, float] = {}
        self.heading: tuple[str, float] | None = None
        self.waiting: list[str] = []
        self.talking = device.repeat(self.talk, first=None)
        device.serve(said.KNOWN_PLACES, self.known_places)
        device.serve(said.DO_NOT_MISS, self.receive)
        device.serve(said.WHAT_IS_UP, self.respond, concurrent=True)
        device.serve(said.HEADING, self.set_heading, Access.OWNER)
        device.serve(said.INBOX, self.viewed, Access.OWNER)

    def meet(self, peer: str, seconds: float) -> None:
        now = self.home.view.now()
        if self.device.id < peer:
            self.device.tell(COMMUNITIES, said.MET, said.Pair(one=self.device.id, other=peer))
        if now >= self.events.last_end or not self.may_tell(peer):
            return
        near = [(v, until) for v, until in self.neighbours.items() if until > now and v != peer]
        self.neighbours = dict([*near[1 - MAX_NEIGHBOURS :], (peer, now + seconds)])
        self.waiting = [*self.waiting[1 - MAX_NEIGHBOURS :], peer]
        self.talking.soon()

    async def talk(self) -> None:
        while self.waiting:
            peer = self.waiting.pop(0)
            with contextlib.suppress(Failure):  # a peer may be gone at any moment
                await self.do_not_miss(peer)
                await self.what_is_up(peer)

    def may_tell(self, peer: str) -> bool:
        people = self.home.city.people
        friends = people.friends.get(people.find(self.device.id), ())
        return self.settings.strangers or people.find(peer) in friends

    async def audience(self, peer: str, places: list[str]) -> list[str]:
        """The places whose events and requests go on to this peer."""
        device, rule = self.device, self.settings.audience
        if rule == "everybody":
            return places
        if rule == "nobody" or not places:
            return []
        if rule == "visitors":
            known = device.ask(names.device(peer), said.KNOWN_PLACES, Places(places=places))
            return (await known).places
        both = said.PairAtPlaces(one=device.id, other=peer, places=places)
        return (await device.ask(COMMUNITIES, said.TOGETHER, both)).places

    async def do_not_miss(self, peer: str) -> None:
        held = self.held()
        wanted = await self.audience(peer, sorted({event.place for event in held}))
        if items := [event for event in held if event.place in wanted]:
            self.device.tell(names.device(peer), said.DO_NOT_MISS, Events(items=items))

    async def known_places(self, asked: Places, request: Envelope) -> Places:
        return Places(places=sorted(self.visited().intersection(asked.places)))

    async def receive(self, events: Events, request: Envelope) -> None:
        self.held()  # what the user saw in person is no news
        now, visited = self.home.view.now(), self.visited()
        for event in events.items:
            if self.bulletin.receive(event.id, event.place, now, visited):
                self.view(event, "do-not-miss")

    async def set_heading(self, heading: said.Heading, request: Envelope) -> None:
        if heading.place is not None and heading.place not in self.home.view[OBJECT]:
            raise Failure("not-found", f"there is no object {heading.place!r}")
        self.heading = (heading.place, self.home.view.now()) if heading.place else None

    async def what_is_up(self, peer: str) -> None:
        """A query lasts until the user arrives, and for at most one lifetime."""
        if self.heading is None:
            return
        place, since = self.heading
        arrived = any(at == place and time >= since for at, time in self.visits(RECENT_VISITS))
        if arrived or self.home.view.now() - since > self.bulletin.lifetime:
            self.heading = None
            return
        question = Question(place=place, relay=True)
        for event in (await self.device.ask(names.device(peer), said.WHAT_IS_UP, question)).items:
            self.view(event, "what-is-up")

    async def respond(self, question: Question, request: Envelope) -> Events:
        asker, now = request.origin.partition("/")[2], self.home.view.now()
        found = [event for event in self.held() if event.place == question.place]
        if question.relay:
            near = [v for v, until in self.neighbours.items() if until > now and v != asker]
            asked = (self.relay(v, question.place) for v in near if self.may_tell(v))
            found += [event for events in await asyncio.gather(*asked) for event in events]
        return Events(items=list({event.id: event for event in found}.values()))

    async def relay(self, neighbour: str, place: str) -> list[PlaceEvent]:
        with contextlib.suppress(Failure, TimeoutError):
            async with asyncio.timeout(RELAY_TIMEOUT):
                if await self.audience(neighbour, [place]):
                    to, question = names.device(neighbour), Question(place=place, relay=False)
                    return (await self.device.ask(to, said.WHAT_IS_UP, question)).items
        return []

    def view(self, event: PlaceEvent, via: Literal["do-not-miss", "what-is-up"]) -> None:
        if event.id in self.inbox or not (thing := self.home.view[OBJECT].get(event.place)):
            return
        self.inbox[event.id] = ViewedEvent(**dict(event), via=via)
        if len(self.inbox) > MAX_INBOX:
            del self.inbox[next(iter(self.inbox))]
        user = self.device.id
        text = f"{self.home.label(user)} hears of {thing.name or thing.id}: {event.text}"
        self.device.log("event_viewed", text, user=user, place=event.place, id=event.id, via=via)

    async def viewed(self, body: Nothing, request: Envelope) -> said.Inbox:
        newest = reversed(self.inbox.values())
        return said.Inbox(items=[one for one in newest if self.events.find(one.place, one.id)])

    def held(self) -> list[PlaceEvent]:
        """What was on during the user's stays, and what they viewed, within their lifetime."""
        if visits := self.visits(RECENT_VISITS):
            starts = np.array([time for _, time in visits])
            ends = check_in_ends(np.zeros(len(visits), np.int64), starts, self.settings.stay)
            for (place, _), end in zip(visits, ends.tolist(), strict=True):
                for event in self.events.current(place):
                    if event.start <= end:
                        self.bulletin.hold(event.id, place, end)
        self.bulletin.keep(self.events.find)
        active = self.bulletin.active(self.home.view.now())
        return [on for key, place in active if (on := self.events.find(place, key))]

    def visits(self, last: int) -> list[tuple[str, float]]:
        """The places and times, less those that the user's sharing preferences hide."""
        city, user = self.home.city, self.device.id
        hides = Disclosure(city, user, {}).hides
        shown = (one for one in city.history(user, last) if not hides(one.service, one.time or 0))
        return [
            (at, one.time or 0) for one in shown if (at := place_of(self.home.view, one.service))
        ]

    def visited(self) -> set[str]:
        return {place for place, _ in self.visits(KNOWN_VISITS)}
