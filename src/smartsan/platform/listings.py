"""The DF's index of objects, by distance, category and tag."""

import heapq

from smartsan.model.services import CityObject, Service
from smartsan.platform.nearby import Nearby
from smartsan.platform.ontology import FoundObject, FoundObjects, FoundServices, Search
from smartsan.platform.records import OBJECT, USER
from smartsan.platform.view import View


def _labels(*described: CityObject | Service) -> set[tuple[str, str]]:
    categories = {("category", one.category.casefold()) for one in described if one.category}
    return categories | {("tag", tag.casefold()) for one in described for tag in one.tags}


def _wanted(search: Search) -> set[tuple[str, str]]:
    asked = {"category": search.category, "tag": search.tag}
    return {(field, value.casefold()) for field, value in asked.items() if value}


class Listings:
    def __init__(self, view: View) -> None:
        self._view = view
        self._nearby = Nearby()
        self._labelled: dict[tuple[str, str], set[str]] = {}
        for thing in view[OBJECT].values():
            self._index(None, thing)
        view.listen(OBJECT, self._index)

    def _index(self, old: CityObject | None, new: CityObject | None) -> None:
        if old is not None:
            self._nearby.remove(old.id)
            for label in _labels(old, *old.services):
                self._labelled[label].discard(old.id)
                if not self._labelled[label]:
                    del self._labelled[label]
        if new is not None:
            self._nearby.put(new.id, new.lat, new.lon)
            for label in _labels(new, *new.services):
                self._labelled.setdefault(label, set()).add(new.id)

    def objects(self, search: Search) -> FoundObjects:
        """Nearest first, or by id when the search has no centre."""
        objects, end = self._view[OBJECT], search.offset + search.limit
        matches = [self._labelled.get(label, set()) for label in _wanted(search)]
        among = set.intersection(*matches) if matches else None
        found: list[tuple[float | None, str]]
        if search.lat is None or search.lon is None:
            ids = objects.keys() if among is None else among
            total, found = len(ids), [(None, key) for key in heapq.nsmallest(end, ids)]
        else:
            total, near = self._nearby.nearest(search.lat, search.lon, search.radius_m, end, among)
            found = [(round(metres, 1), key) for metres, key in near]
        items = [
            FoundObject.model_construct(**objects[key].__dict__, distance_m=metres)
            for metres, key in found[search.offset :]
        ]
        return FoundObjects(total=total, items=items)

    def services_of_people(self, search: Search) -> FoundServices:
        """Without their providers, and never by distance: where a person is stays private."""
        wanted = _wanted(search)
        services = (service for user in self._view[USER].values() for service in user.services)
        found = sorted((one for one in services if wanted <= _labels(one)), key=lambda one: one.id)
        return FoundServices(total=len(found), items=found[search.offset :][: search.limit])
