"""The communities role: tracks each place's communities, and keeps the events of places.

Who is in a community follows from visits and contacts, so only the admin may ask.
"""

import asyncio
import hashlib

from smartsan.agents import community_ontology as said
from smartsan.agents.community_ontology import COMMUNITIES, Communities, Community, Events, Places
from smartsan.agents.contact_memory import ContactMemory
from smartsan.agents.contacts import on_contact
from smartsan.agents.device import Device
from smartsan.agents.event_sharing import EventSharing
from smartsan.agents.place_events import TOPIC, PlaceEvents, as_note, place_of
from smartsan.agents.residence import Residence, Resident
from smartsan.methods.communities.census import Census
from smartsan.model.communities import PlaceEvent
from smartsan.model.feedback import Feedback
from smartsan.model.owners import object_owner, split_owner
from smartsan.model.records import Clock
from smartsan.model.services import CityObject
from smartsan.platform import names
from smartsan.platform.behaviours import Access, Repeater
from smartsan.platform.fipa import PRINCIPAL, Failure, require
from smartsan.platform.ontology import NOTE, Named, Notes
from smartsan.platform.records import CLOCK, FEEDBACK, OBJECT, USER
from smartsan.platform.spade_internals import Envelope

MAX_EVENTS = 8
IN_FLIGHT_S = 5.0
"""A visit that missed an update by less than this counts from the update, and causes no rebuild."""


def install(home: Residence) -> None:
    events = PlaceEvents(home)
    fitted: dict[str, EventSharing] = {}

    def fit(device: Device) -> None:
        fitted[device.id] = EventSharing(device, events)

    def met(agent: Resident, peer: str, seconds: float) -> None:
        kind, user = split_owner(peer)
        if kind == "user" and isinstance(agent, Device) and agent.id in fitted:
            fitted[agent.id].meet(user, seconds)

    def forget(user: str) -> None:
        fitted.pop(user, None)
        for sharing in fitted.values():
            sharing.neighbours.pop(user, None)

    home.equip(Device, fit)
    on_contact(home, met)
    home.city.on_erase.append(forget)
    if home.holds(COMMUNITIES):
        role = CommunityTracker(home, events)
        home.singletons.append(lambda _: role)


class CommunityTracker(Resident):
    """Make it before the view loads, so that it hears the stored visits and contacts."""

    mailbox_limit = 50_000

    def __init__(self, home: Residence, events: PlaceEvents) -> None:
        super().__init__(home, COMMUNITIES)
        self.settings, self.events = home.scenario.communities, events
        self.census = Census(self.settings, self.settings.memory)
        self.memory = ContactMemory(home, self.census) if home.view.store else None
        self.updated = 0.0
        self.counting, self.writing = asyncio.Lock(), asyncio.Lock()
        self.updating: Repeater | None = None
        self.withdrawn: list[str] = []
        home.view.listen(FEEDBACK, self.note_visit)
        home.view.listen(OBJECT, self.note_object)
        home.view.listen(CLOCK, self.note_clock)
        home.city.on_erase.append(self.census.forget)

    async def setup(self) -> None:
        self.updating = self.repeat(self.update, first=1.0)
        self.tidying = self.repeat(self.drop_events, first=None)
        self.serve(said.MET, self.note_contact)
        self.serve(said.TOGETHER, self.together)
        self.serve(said.SEARCH, self.search, Access.ADMIN)
        self.serve(said.PUBLISH, self.publish, Access.MEMBER)
        self.serve(said.WITHDRAW, self.withdraw, Access.MEMBER)
        self.serve(said.PUBLISHED, self.published, Access.MEMBER)

    def speed(self) -> float:
        clock = self.home.view[CLOCK].get("")
        return (clock and clock.speed) or 1.0

    def note_clock(self, old: Clock | None, new: Clock | None) -> None:
        """A simulated city resumes where it stopped, which may be long before the first update."""
        if self.updated > self.home.view.now() + IN_FLIGHT_S * self.speed():
            self.updated = 0.0
            self.update_soon()

    def note_visit(self, _: Feedback | None, visit: Feedback | None) -> None:
        if visit and visit.time is not None and (place := place_of(self.home.view, visit.service)):
            in_flight = 0 < self.updated - visit.time < IN_FLIGHT_S * self.speed()
            self.census.visit(visit.user, place, self.updated if in_flight else visit.time)
            self.update_soon()

    async def note_contact(self, pair: said.Pair, request: Envelope) -> None:
        view = self.home.view
        if pair.one in view[USER] and pair.other in view[USER]:
            contact = pair.one, pair.other, max(view.now(), self.updated)
            self.census.contact(*contact)
            if self.memory:
                self.memory.scribe.changed([contact])
            self.update_soon()

    def update_soon(self) -> None:
        if self.updating:
            self.updating.soon(self.settings.period / self.speed())

    async def update(self) -> None:
        async with self.counting:
            # Times are stored to the millisecond, so one may be a little ahead of the clock.
            first, self.updated = not self.updated, max(self.home.view.now() + 0.002, self.updated)
            overflows = self.census.overflows
            for changes in self.census.update(self.updated):
                for change in () if first else changes:
                    before, after = (
                        sorted(map(len, side)) for side in (change.before, change.after)
                    )
                    fields = {"change": change.kind, "before": before, "after": after}
                    self.log("community_changed", "", place=change.place, **fields)
                await asyncio.sleep(0)
            if self.census.overflows > overflows:
                text = "a crowd was too large for the communities, so older visits were left out"
                self.log("communities_trimmed", text)

    async def search(self, query: said.CommunitySearch, request: Envelope) -> Communities:
        if query.place is not None:
            self.existing(query.place)
        await self.update()
        census, objects = self.census, self.home.view[OBJECT]
        found = (
            {query.place: census.communities(query.place)} if query.place else census.structure()
        )
        rows = sorted(
            (-len(members), place, sorted(members))
            for place in found.keys() & objects.keys()
            for members in found[place]
        )
        page = rows[query.offset : query.offset + query.limit]
        return Communities(
            total=len(rows),
            items=[Community(place=place, members=members) for _, place, members in page],
            threshold=census.tracker.threshold,
            link_fraction=census.tracker.weights.fraction(census.tracker.threshold),
            updated=self.updated,
        )

    async def together(self, asked: said.PairAtPlaces, request: Envelope) -> Places:
        both, communities = {asked.one, asked.other}, self.census.communities
        return Places(places=[p for p in asked.places if any(both <= c for c in communities(p))])

    async def publish(self, body: said.Publish, request: Envelope) -> PlaceEvent:
        """The same text again is the same event, and lasts from now."""
        require(request.metadata.get(PRINCIPAL), object_owner(body.place))
        async with self.writing:
            thing, now = self.existing(body.place), round(self.home.view.now(), 3)
            others = {event.text: event for event in self.events.current(thing.id)}
            earlier = others.pop(body.text, None)
            if len(others) >= MAX_EVENTS:
                raise Failure("conflict", f"{MAX_EVENTS} events are on there; withdraw one first")
            start = earlier.start if earlier else now
            key = hashlib.sha256(repr((thing.id, body.text, start)).encode()).hexdigest()[:16]
            end = round(now + body.lasts, 3)
            event = PlaceEvent(id=key, place=thing.id, text=body.text, start=start, end=end)
            await self.ask(
                names.DF, NOTE, Notes(put=[as_note(thing.id, [*others.values(), event])])
            )
        self.log("event_published", place=thing.id, id=key, what=body.text)
        return event

    async def withdraw(self, body: said.Withdraw, request: Envelope) -> None:
        require(request.metadata.get(PRINCIPAL), object_owner(body.place))
        async with self.writing:
            others = {event.id: event for event in self.events.current(body.place)}
            if others.pop(body.id, None) is None:
                raise Failure("not-found", f"there is no event {body.id!r} at {body.place!r}")
            await self.ask(names.DF, NOTE, Notes(put=[as_note(body.place, [*others.values()])]))

    async def published(self, place: Named, request: Envelope) -> Events:
        return Events(items=self.events.current(self.existing(place.id).id))

    def existing(self, place: str) -> CityObject:
        if place not in self.home.view[OBJECT]:
            raise Failure("not-found", f"there is no object {place!r}")
        return self.home.view[OBJECT][place]

    def note_object(self, old: CityObject | None, new: CityObject | None) -> None:
        if old and not new and self.is_alive():
            self.withdrawn.append(old.id)
            self.tidying.soon()

    async def drop_events(self) -> None:
        async with self.writing:
            gone = list(self.withdrawn)
            notes = [(TOPIC, place) for place in gone if not self.events.current(place)]
            await self.ask(names.DF, NOTE, Notes(drop=notes))
            del self.withdrawn[: len(gone)]
