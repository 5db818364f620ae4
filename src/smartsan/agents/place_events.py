"""A host's copy of the events that objects publish, kept current from the stored notes."""

from smartsan.agents.community_ontology import Events
from smartsan.agents.residence import Residence
from smartsan.model.communities import PlaceEvent
from smartsan.model.owners import split_owner
from smartsan.model.records import Note
from smartsan.model.services import CityObject
from smartsan.platform.records import OBJECT
from smartsan.platform.view import View

TOPIC = "place-events"


class PlaceEvents:
    def __init__(self, home: Residence) -> None:
        self._view = home.view
        self._by_place: dict[str, list[PlaceEvent]] = {}
        self.last_end = 0.0
        """After this time no event is on, and devices have nothing to do."""
        home.on_notes(TOPIC, self._take)
        home.view.listen(OBJECT, self._object_changed)

    def current(self, place: str) -> list[PlaceEvent]:
        now = self._view.now()
        return [event for event in self._by_place.get(place, ()) if now < event.end]

    def find(self, place: str, key: str) -> PlaceEvent | None:
        return next((event for event in self.current(place) if event.id == key), None)

    def _take(self, note: Note) -> None:
        if note.key in self._view[OBJECT]:
            events = self._by_place[note.key] = Events.model_validate(note.value).items
            self.last_end = max([self.last_end, *(event.end for event in events)])

    def _object_changed(self, old: CityObject | None, new: CityObject | None) -> None:
        if old and not new:
            self._by_place.pop(old.id, None)


def place_of(view: View, service: str) -> str | None:
    """The object that provides a service. A person is no place."""
    kind, name = split_owner(view.providers.get(service, ""))
    return name if kind == "object" else None


def as_note(place: str, events: list[PlaceEvent]) -> Note:
    return Note(topic=TOPIC, key=place, value=Events(items=events).model_dump(mode="json"))
