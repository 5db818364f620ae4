"""The communities of every place, kept current as links gain weight (section 5.2)."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

import numpy as np

from smartsan.methods.arrays import Floats, Ints, Mask, find, unpack
from smartsan.methods.communities.changes import Change, after_adding, after_removing
from smartsan.methods.communities.growing import Growing
from smartsan.methods.communities.links import Links
from smartsan.methods.communities.percolation import Members
from smartsan.methods.communities.threshold import LEAST_FRACTION, Weights, automatic_threshold
from smartsan.model.communities import CommunitySettings


class _Place:
    """One place's links, and the communities of those that are marked strong."""

    def __init__(self, k: int) -> None:
        self.links: Ints = np.empty(0, np.int64)
        self.weights: Floats = np.empty(0)
        self.strong: Mask = np.empty(0, bool)
        self._growing = Growing(self.links, k)

    def communities(self) -> list[Members]:
        return list(self._growing.communities.values())

    def gain(self, links: Ints, gains: Floats) -> tuple[Floats, Floats]:
        """The weights that those of these links that existed had, and those that all have now."""
        if not len(self.links):
            self.links, self.weights, self.strong = links, gains.copy(), np.zeros(len(links), bool)
            return gains[:0], gains
        at = find(self.links, links)
        new, at = at < 0, at[at >= 0]
        had = self.weights[at]
        self.weights[at] = have = had + gains[~new]
        if new.any():
            where = self.links.searchsorted(links[new])
            self.links = np.insert(self.links, where, links[new])
            self.weights = np.insert(self.weights, where, gains[new])
            self.strong = np.insert(self.strong, where, False)
        return had, np.concatenate((have, gains[new]))

    def mark(self, place: int, strong: Mask) -> list[Change[int]]:
        changes: list[Change[int]] = []
        kept, new = self.strong & strong, strong & ~self.strong
        if self._growing.holds_any(self.links[self.strong & ~strong]):
            changes += after_removing(place, *self._percolate(kept))
        self.strong = kept
        if new.any():
            replaced = self._growing.add(self.links[new], self.links[strong])
            changes += after_adding(place, *(replaced or self._percolate(strong)))
        self.strong = strong
        return changes

    def _percolate(self, strong: Mask) -> tuple[list[Members], list[Members]]:
        before = self.communities()
        self._growing = Growing(self.links[strong], self._growing.k)
        return before, self.communities()

    def drop(self, gone: Mask) -> None:
        self.links, self.weights = self.links[~gone], self.weights[~gone]
        self.strong = self.strong[~gone]


class Tracker:
    """Users and places are numbers. The result always equals a fresh percolation at `threshold`.

    The first update sets the threshold; after that it follows the link fraction of that update.
    """

    def __init__(self, settings: CommunitySettings) -> None:
        self.settings = settings
        self.threshold = 1.0 if settings.threshold is None else settings.threshold
        self.weights = Weights()
        self.held_fraction = settings.fraction
        self.balanced: bool | None = None
        """Whether an automatic threshold exists; None when none was looked for."""
        self._places: defaultdict[int, _Place] = defaultdict(lambda: _Place(settings.k))

    def communities(self, place: int) -> list[Members]:
        return self._places[place].communities() if place in self._places else []

    def structure(self) -> dict[int, list[Members]]:
        """The communities of each place that has any."""
        return {place: found for place in self._places if (found := self.communities(place))}

    def strong_links(self, place: int) -> Ints:
        held = self._places[place]
        return held.links[held.strong]

    def update(self, gains: Links) -> list[Change[int]]:
        """Algorithm 1, for one link or for a whole day's."""
        return list(chain.from_iterable(self.update_by_place(gains)))

    def update_by_place(self, gains: Links) -> Iterator[list[Change[int]]]:
        """The same, one place at a time, for a caller that has other work to fit in."""
        if not len(gains):
            return
        touched, had, have = [], [], []
        for place, links, weights in gains.by_place():
            before, after = self._places[place].gain(links, weights)
            touched.append(place)
            had.append(before)
            have.append(after)
        self.weights.count(np.concatenate(had), -1)
        self.weights.count(np.concatenate(have))
        if self.settings.threshold is None:
            if self.held_fraction is None:
                yield self._begin()
                return
            if self._follow(self.held_fraction):
                touched = list(self._places)
        for place in touched:
            yield self._mark(place, self.threshold)

    def forget(self, user: int) -> list[Change[int]]:
        changes = []
        for place, held in self._places.items():
            source, target = unpack(held.links)
            if (gone := (source == user) | (target == user)).any():
                changes += held.mark(place, held.strong & ~gone)
                self.weights.count(held.weights[gone], -1)
                held.drop(gone)
        return changes

    def _mark(self, place: int, threshold: float) -> list[Change[int]]:
        held = self._places[place]
        return held.mark(place, held.weights >= threshold)

    def _begin(self) -> list[Change[int]]:
        def sizes_at(threshold: float) -> Ints:
            for place in self._places:
                self._mark(place, threshold)
            return np.array([len(c) for found in self.structure().values() for c in found])

        found = automatic_threshold(self.weights, sizes_at, highest=True)
        self.balanced = found is not None
        self.threshold = self.weights.threshold_for(1.0) if found is None else found
        self.held_fraction = self.weights.fraction(self.threshold)
        sizes_at(self.threshold)
        return [c for place, now in self.structure().items() for c in after_adding(place, [], now)]

    def _follow(self, held: float) -> bool:
        """Algorithm 3: moves the threshold when the link fraction has drifted. True if it moved."""
        before, fraction = self.threshold, self.weights.fraction(self.threshold)
        if abs(fraction - held) > self.settings.tolerance or fraction < LEAST_FRACTION:
            self.threshold = self.weights.threshold_for(held)
        return self.threshold != before
