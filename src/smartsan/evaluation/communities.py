"""Communities of a trace: found at once or tracked, beside the contact-only structure."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from smartsan.methods.communities.changes import Change
from smartsan.methods.communities.influence_graph import InfluenceGraph
from smartsan.methods.communities.measures import summary
from smartsan.methods.communities.profiles import Profiles, mobility_profiles
from smartsan.methods.communities.threshold import LEAST_FRACTION
from smartsan.methods.communities.tracking import Tracker
from smartsan.model.communities import CommunitySettings
from smartsan.model.errors import InputError
from smartsan.model.stays import StayLog
from smartsan.model.times import DAY

MAX_SINGLE_UPDATES = 200_000


class Evolving:
    """The basic communities of `past`, ready to follow what comes after."""

    def __init__(self, past: Profiles, settings: CommunitySettings) -> None:
        self.graph, self.tracker = InfluenceGraph(past.users, settings), Tracker(settings)
        self.follow(past)

    def follow(self, profiles: Profiles) -> list[Change[int]]:
        return self.tracker.update(self.graph.follow(profiles))

    def track(
        self, profiles: Profiles, period: float | None
    ) -> Iterator[tuple[float, Change[int]]]:
        """Each change with its time. With no period, there is an update for every single link."""
        if period:
            for part in profiles.periods(period):
                ended = (part.time[0] // period + 1) * period
                yield from ((float(ended), change) for change in self.follow(part))
            return
        steps, updates = [], 0
        for part in profiles.instants():
            steps.append((float(part.time[0]), gains := self.graph.follow(part)))
            if (updates := updates + len(gains)) > MAX_SINGLE_UPDATES:
                raise InputError(
                    f"there are over {MAX_SINGLE_UPDATES:,} link updates, too many to take one "
                    "by one; track by a period such as 1h or 1d"
                )
        for time, gains in steps:
            changes = chain.from_iterable(map(self.tracker.update, gains.one_by_one()))
            yield from ((time, change) for change in changes)


def contact_only(profiles: Profiles, like: Tracker) -> Tracker:
    """One structure for all places, with the same k and the same fixed threshold or fraction."""
    fraction = max(LEAST_FRACTION, like.held_fraction or 1.0)
    tracker = Tracker(like.settings.model_copy(update={"fraction": fraction}))
    tracker.update(profiles.contact_links())
    return tracker


def described(
    profiles: Profiles, contacts: Tracker, by_place: dict[str, Tracker]
) -> dict[str, dict[str, float]]:
    """Each structure's measures. A link of the contact graph is held both ways and counts once."""
    return {
        name: {
            "links": tracker.weights.total() // (2 if tracker is contacts else 1),
            "threshold": tracker.threshold,
            "link_fraction": tracker.weights.fraction(tracker.threshold),
            **summary(tracker.structure(), profiles),
        }
        for name, tracker in (by_place | {"contact-only": contacts}).items()
    }


def working_day_profiles(people: int, days: int, seed: int) -> Profiles:
    """The simulated city. Its points of interest are the offices and leisure spots, not homes."""
    from smartsan.iot_sim.contacts import find_contacts
    from smartsan.iot_sim.mobility.working_day import working_day

    city = working_day(people, days * DAY, seed)
    public = np.array([not name.startswith("home") for name in city.places])[city.stays.place]
    stays = StayLog(city.nodes, city.places, *(column[public] for column in city.stays))
    return mobility_profiles(stays, find_contacts(city))
