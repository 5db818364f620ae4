"""Mobility profiles (section 4.1): every user's entries, contacts and exits, in order of time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from smartsan.methods.arrays import Floats, Ints, pack, ranges, run_starts
from smartsan.methods.communities.links import Links
from smartsan.model.contacts import Trace, merge_sightings
from smartsan.model.errors import InputError
from smartsan.model.stays import StayLog

if TYPE_CHECKING:
    from numpy.typing import NDArray

MAX_CONTACTS = 5_000_000
ENTER, MEET, EXIT = range(3)
"""At one instant they come in this order, so a stay includes both of its ends."""


@dataclass(frozen=True, eq=False)
class Profiles:
    """`other` is the place of an entry or an exit, and the second user of a contact."""

    users: Sequence[str]
    places: Sequence[str]
    time: Floats
    kind: Ints
    user: Ints
    other: Ints
    end: Floats

    def __len__(self) -> int:
        return len(self.time)

    def __iter__(self) -> Iterator[tuple[float, int, int, int]]:
        columns = self.time, self.kind, self.user, self.other
        return zip(*(column.tolist() for column in columns), strict=True)

    def __getitem__(self, rows: "slice | NDArray[np.bool_] | Ints") -> "Profiles":
        columns = "time", "kind", "user", "other", "end"
        return replace(self, **{name: getattr(self, name)[rows] for name in columns})

    def periods(self, seconds: float) -> Iterator["Profiles"]:
        """Each period in which something happens. Days begin at midnight UTC."""
        return self._cut(run_starts(self.time // seconds))

    def instants(self) -> Iterator["Profiles"]:
        return self._cut(run_starts(self.time))

    def _cut(self, starts: Ints) -> Iterator["Profiles"]:
        return (self[start:stop] for start, stop in pairwise([*starts.tolist(), len(self)]))

    def split(self, share: float, period: float) -> tuple["Profiles", "Profiles"]:
        """Before, and from, the period in which this share of the stays has begun."""
        entries = self.time[self.kind == ENTER]
        cut = np.quantile(entries, share) // period * period if share and len(entries) else -np.inf
        at = self.time.searchsorted(cut)
        return self[:at], self[at:]

    def contact_links(self) -> Links:
        """The contact-only graph, as double links for place 0, weighted by their contacts."""
        met = self[self.kind == MEET]
        source, target = np.r_[met.user, met.other], np.r_[met.other, met.user]
        return Links.of(np.zeros_like(source), source, target, np.ones(len(source)))


def mobility_profiles(stays: StayLog, contacts: Trace | None = None) -> Profiles:
    """Without `contacts`, stays that overlap at one place are the contacts."""
    rows = np.unique(np.column_stack((stays.start, stays.end, stays.user, stays.place)), axis=0)
    start, end = rows[:, :2].astype(np.float64).T
    user, place = rows[:, 2:].astype(np.int64).T
    if contacts is None:
        contacts = overlaps(StayLog(stays.users, stays.places, user, place, start, end))
    users = list(dict.fromkeys([*stays.users, *contacts.nodes]))
    number = {name: i for i, name in enumerate(users)}
    renumbered = np.array([number[name] for name in contacts.nodes], np.int64)
    profiles = Profiles(
        users,
        stays.places,
        time=np.r_[start, contacts.start, end],
        kind=np.repeat([ENTER, MEET, EXIT], [len(start), len(contacts), len(end)]),
        user=np.r_[user, renumbered[contacts.a], user],
        other=np.r_[place, renumbered[contacts.b], place],
        end=np.r_[end, contacts.end, end],
    )
    return profiles[profiles.time.argsort(kind="stable")]


def overlaps(stays: StayLog) -> Trace:
    """A contact for each two people at one place, from when the later one arrives."""
    order = np.lexsort((stays.start, stays.place))
    place, start, end = stays.place[order], stays.start[order], stays.end[order]
    moments = np.unique(np.r_[start, end])
    arrivals = pack(place, moments.searchsorted(start))
    following = np.arange(1, len(order) + 1)
    during = (arrivals.searchsorted(pack(place, moments.searchsorted(end))) - following).clip(0)
    if during.sum() > MAX_CONTACTS:
        busiest = stays.places[int(np.bincount(place, during).argmax())]
        raise InputError(
            f"overlapping stays give {during.sum():,} contacts, most at {busiest!r}, and the "
            f"limit is {MAX_CONTACTS:,}; give the real contacts, or shorter stays"
        )
    first, later = ranges(following, during)
    a, b, until = stays.user[order][first], stays.user[order][later], end[first]
    met = (a != b) & (start[later] < end[later])
    since, until = start[later][met], np.minimum(until, end[later])[met]
    return merge_sightings(stays.users, a[met], b[met], since, until)
