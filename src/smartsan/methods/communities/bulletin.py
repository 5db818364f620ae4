"""The events that one device holds for "Do Not Miss" and "What Is Up" (section 7)."""

from collections.abc import Callable, Container, Hashable, Mapping
from types import MappingProxyType
from typing import Generic, TypeVar

Place = TypeVar("Place", bound=Hashable)
Event = TypeVar("Event", bound=Hashable)


class Bulletin(Generic[Place, Event]):
    __slots__ = ("_until", "lifetime", "seen")

    def __init__(self, lifetime: float) -> None:
        self.lifetime = lifetime
        self.seen: dict[Event, Place] = {}
        self._until: dict[Event, float] = {}

    def hold(self, event: Event, place: Place, since: float) -> None:
        """For one lifetime, or as long as it is held already."""
        self.seen[event] = place
        self._until[event] = max(since + self.lifetime, self._until.get(event, since))

    def receive(self, event: Event, place: Place, now: float, visited: Container[Place]) -> bool:
        """Whether the user views it: it is new, and of a place that they know."""
        viewed = event not in self.seen and place in visited
        if viewed:
            self.hold(event, place, now)
        self.seen[event] = place
        return viewed

    def active(
        self, now: float, seen: Mapping[Event, Place] = MappingProxyType({})
    ) -> list[tuple[Event, Place]]:
        """What may be passed on, less what the peer has seen."""
        unseen = [event for event in self._until if event not in seen]
        for event in unseen:
            if self._until[event] < now:
                del self._until[event]
        return [(event, self.seen[event]) for event in unseen if event in self._until]

    def keep(self, is_on: Callable[[Place, Event], object]) -> None:
        self.seen = {event: place for event, place in self.seen.items() if is_on(place, event)}
        self._until = {event: until for event, until in self._until.items() if event in self.seen}
