"""The catalogue: what is on offer, where, of what kind, and whether it is open."""

import math
from collections import defaultdict, deque
from collections.abc import Mapping, Sequence

import numpy as np

from smartsan.methods.city.arrays import NONE, Flags, Floats, Ints, Lists, Slots
from smartsan.methods.city.spatial import SpatialIndex
from smartsan.model.hours import open_until
from smartsan.model.positions import arc_m, on_sphere
from smartsan.model.services import CityObject, Service


def terms_of(service: Service) -> tuple[str, ...]:
    """Its category and tags, without letter case."""
    return tuple(sorted({term.casefold() for term in (service.category, *service.tags) if term}))


class Services(Slots):
    """A service keeps its slot, and so its history, while it is withdrawn."""

    def __init__(self) -> None:
        super().__init__()
        self.point = np.zeros((1, 3))
        self.located = np.zeros(1, bool)
        """False for a person's service: their position is private."""
        self.running = np.zeros(1, bool)
        self.busy = np.zeros(1, bool)
        self.arrived = np.zeros(1)
        self.provider = np.zeros(1, np.int64)
        self.category = np.zeros(1, np.int64)
        self.scratch = np.zeros(1, np.int64)
        """Zeros, to mark slots in without a pass over the city. Whoever marks it clears it."""
        self._kind = np.zeros(1, np.int64)
        self._timed = np.zeros(1, bool)
        self._shut = np.zeros(1, bool)
        self._known_from = np.zeros(1)
        self._known_until = np.zeros(1)

        self.providers = Slots()
        self.categories = Slots()
        self.terms = Slots()
        self.details: dict[int, Service] = {}
        self.sites: dict[int, CityObject] = {}
        self.by_provider = Lists()
        self.unlocated: set[int] = set()
        self.arrivals: deque[int] = deque(maxlen=16)
        self.changes = 0
        """Counts arrivals, withdrawals and changes of kind, so that caches know when to renew."""
        self.moves = 0
        self._near: defaultdict[str | None, SpatialIndex] = defaultdict(SpatialIndex)
        self._kinds: dict[tuple[str, ...], int] = {(): NONE}
        self._kinds_with = Lists()
        self._kind_terms: list[tuple[str, ...]] = [()]
        self._kind_scale = np.zeros(0), 0
        self._any_timed = False

    def offer(
        self, owner: str, services: Sequence[Service], site: CityObject | None, now: float = 0.0
    ) -> None:
        """Replace what `owner` offers. `site` is the object, or None for a person."""
        provider = self.providers.add(owner) if services else self.providers.find(owner)
        known = self.size
        kept = [self.add(service.id) for service in services]
        for slot in self.by_provider.row(provider).tolist():
            if slot not in kept:
                self._withdraw(slot)
        for slot, service in zip(kept, services, strict=True):
            if self.details.get(slot) != service or self.provider[slot] != provider:
                self._withdraw(slot)
                self._describe(slot, service, provider)
            if now and slot >= known:
                self.arrived[slot] = now
                self.arrivals.append(slot)
            if site is None:
                self.unlocated.add(slot)
                self.running[slot] = True
                self.located[slot] = self.busy[slot] = self._timed[slot] = False
            else:
                self._place(slot, site)

    def available(self, slots: Ints, time: float) -> Flags:
        """On offer, neither closed nor offline, and within its opening hours."""
        running: Flags = self.running[slots]
        if not self._any_timed:
            return running
        timed = self._timed[slots] & running
        known = (self._known_from[slots] <= time) & (time < self._known_until[slots])
        for slot in slots[timed & ~known].tolist():
            site = self.sites[slot]
            is_open, until = open_until(site.opening_hours or "", site.lat, site.lon, time)
            self._shut[slot] = not is_open
            self._known_from[slot], self._known_until[slot] = time, until
        return running & ~(timed & self._shut[slots])

    def nearest(self, point: Floats, count: int, term: str | None = None) -> Ints:
        """About `count` located services around `point`, optionally with a category or tag."""
        index = self._near.get(term)
        return index.nearest(point, count) if index else np.zeros(0, np.int64)

    def similarity(self, features: Mapping[str, float], slots: Ints) -> Floats:
        """The cosine between a profile and each service's category and tags."""
        length = math.hypot(*features.values())
        if not length:
            return np.zeros(len(slots))
        kinds, counts = self._kinds_with.rows(map(self.terms.find, features))
        weights = np.fromiter(features.values(), float, len(features)).repeat(counts)
        if self._kind_scale[1] != len(self._kinds):
            sizes = np.array([len(terms) or 1 for terms in self._kind_terms])
            self._kind_scale = sizes**-0.5, len(self._kinds)
        sums = np.bincount(kinds, weights, len(self._kinds)) * self._kind_scale[0]
        cosines: Floats = sums[self._kind[slots]] / length
        return cosines

    def distance_m(self, slot: int, point: Sequence[float]) -> float:
        return arc_m(self.point[slot].tolist(), point)

    def terms_at(self, slot: int) -> tuple[str, ...]:
        return self._kind_terms[self._kind.item(slot)]

    def _describe(self, slot: int, service: Service, provider: int) -> None:
        terms = terms_of(service)
        if terms not in self._kinds:
            self._kinds[terms] = len(self._kinds)
            self._kind_terms.append(terms)
            for term in terms:
                self._kinds_with[self.terms.add(term)].append(self._kinds[terms])
        category = (service.category or "").casefold()
        self.category[slot] = self.categories.add(category) if category else NONE
        self._kind[slot] = self._kinds[terms]
        self.details[slot] = service
        self.provider[slot] = provider
        self.by_provider[provider].append(slot)
        self.changes += 1

    def _place(self, slot: int, site: CityObject) -> None:
        before = self.sites.get(slot)
        self.sites[slot] = site
        self.running[slot] = site.state in ("open", "busy")
        self.busy[slot] = site.state == "busy"
        if before is None or before.opening_hours != site.opening_hours:
            self._timed[slot] = site.opening_hours is not None
            self._any_timed |= site.opening_hours is not None
            self._known_until[slot] = 0
        if before is None or (before.lat, before.lon) != (site.lat, site.lon):
            self.point[slot] = point = on_sphere(site.lat, site.lon)
            self.located[slot] = True
            self.moves += 1
            for term in (None, *self.terms_at(slot)):
                self._near[term].put(slot, point)

    def _withdraw(self, slot: int) -> None:
        if self.details.pop(slot, None) is None:
            return
        if self.sites.pop(slot, None):
            for term in (None, *self.terms_at(slot)):
                self._near[term].remove(slot)
        self.unlocated.discard(slot)
        self.by_provider.discard(self.provider.item(slot), slot)
        self.running[slot] = False
        self.changes += 1
