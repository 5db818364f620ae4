"""What one device knows for "Do Not Miss" and "What Is Up" (section 7)."""

from collections.abc import Callable, Hashable, Set
from typing import Generic, TypeVar

Place = TypeVar("Place", bound=Hashable)
Event = TypeVar("Event", bound=Hashable)


class Bulletin(Generic[Place, Event]):
    """The places that a user has been to, and the events that they hold for one lifetime."""

    def __init__(self, lifetime: float) -> None:
        self.lifetime = lifetime
        self.visited: set[Place] = set()
        self.seen: set[Event] = set()
        self._held: dict[Event, tuple[Place, float]] = {}

    def hold(self, event: Event, place: Place, since: float) -> None:
        self.seen.add(event)
        self._held[event] = place, since + self.lifetime

    def receive(self, event: Event, place: Place, now: float) -> bool:
        """Whether the user views it: it is new, and of a place that they know."""
        viewed = event not in self.seen and place in self.visited
        if viewed:
            self.hold(event, place, now)
        self.seen.add(event)
        return viewed

    def offers(
        self, now: float, wanted: Callable[[Place], bool], seen: Set[Event] = frozenset()
    ) -> list[tuple[Event, Place]]:
        """The active events of the wanted places, less those that the peer has seen."""
        found = []
        for event in self._held.keys() - seen:
            place, until = self._held[event]
            if until < now:
                del self._held[event]
            elif wanted(place):
                found.append((event, place))
        return found
