"""Which places people go on to from which: the pairs that a first visit joins."""

from array import array
from collections.abc import Collection, Iterable

from smartsan.methods.city.arrays import Lists


class Moves:
    def __init__(self) -> None:
        self.beside = Lists()
        """Service -> the services just before or after it. A person adds a pair at most once."""
        self._pairs_by = Lists()

    def add(self, person: int, earlier: Iterable[int], service: int) -> None:
        for stop in earlier:
            self.beside[stop].append(service)
            self.beside[service].append(stop)
            self._pairs_by[person].extend((stop, service))

    def take_back(self, person: int, services: Collection[int]) -> None:
        ends, kept = self._pairs_by.pop(person, array("q")), array("q")
        for one, other in zip(ends[::2], ends[1::2], strict=True):
            if one in services or other in services:
                self.beside.discard(one, other)
                self.beside.discard(other, one)
            else:
                kept.extend((one, other))
        if kept:
            self._pairs_by[person] = kept
