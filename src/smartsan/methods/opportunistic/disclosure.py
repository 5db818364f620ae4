"""What a user's device may give out: locPref's preferences, applied to a living city."""

from collections.abc import Mapping
from datetime import UTC, datetime, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

import numpy as np
import opening_hours

from smartsan.methods.city import City
from smartsan.methods.city.services import terms_of
from smartsan.methods.opportunistic.catalogue import TaskName
from smartsan.methods.opportunistic.locpref import SHARE_ABOVE
from smartsan.methods.opportunistic.messages import Fact
from smartsan.model.devices import SLOTS
from smartsan.model.owners import user_owner
from smartsan.model.positions import distance_m, on_sphere
from smartsan.model.times import HOUR

_LIKED = 0.5
_AT_A_PLACE_M, _PLACES_NEARBY, _A_VISIT_LASTS = 50.0, 8, 3 * HOUR


def stated(sharing: Mapping[str, bool]) -> dict[str, bool]:
    """By `category/slot` in lower case. A slot's own entry wins over the whole day's."""
    spelled = {"/".join(map(str.strip, key.casefold().split("/"))): v for key, v in sharing.items()}
    all_day = {f"{key}/{slot}": v for key, v in spelled.items() if "/" not in key for slot in SLOTS}
    return all_day | {key: value for key, value in spelled.items() if "/" in key}


class Disclosure:
    """What the user stated decides. Elsewhere locPref's prediction does, and with none, yes."""

    def __init__(self, city: City, user: str, predicted: Mapping[str, float]) -> None:
        self._city, self._user = city, user
        self._stated = stated(city.users[user].sharing)
        shares = {context: odds > SHARE_ABOVE for context, odds in predicted.items()} | self._stated
        self.hidden = {context for context, share in shares.items() if not share}

    def facts(self, task: TaskName) -> tuple[list[Fact], list[Fact]]:
        """The facts to give out, and those to keep. A visit with no rating is neither."""
        if task == "preferences":
            return [(context, int(share)) for context, share in self._stated.items()], []
        public: list[Fact] = []
        private: list[Fact] = []
        latest = {
            f.service: (f.rating, f.time)
            for f in self._city.history(self._user)
            if f.rating is not None
        }
        for service, (rating, time) in latest.items():
            into = private if self.hides(service, time or 0.0) else public
            if task == "ratings":
                into.append((service, rating))
            elif rating >= _LIKED and (offered := self._city.service(service)):
                into += [(service, tag) for tag in terms_of(offered)]
        return public, private

    def silent(self, now: float) -> bool:
        """Whether the user may be somewhere that they hide. To answer a peer would give it away."""
        if not self.hidden:
            return False
        city, services = self._city, self._city.services
        here = city.position(user_owner(self._user))
        visits = [f for f in city.history(self._user, 1) if now - (f.time or 0) < _A_VISIT_LASTS]
        maybe = [f.service for f in visits if not here or (here.time or 0) <= (f.time or 0)]
        if here:
            point = np.array(on_sphere(here.lat, here.lon))
            for kind in sorted({context.rpartition("/")[0] for context in self.hidden}):
                for slot in services.nearest(point, _PLACES_NEARBY, kind).tolist():
                    site = services.sites[slot]
                    if distance_m(here.lat, here.lon, site.lat, site.lon) <= _AT_A_PLACE_M:
                        maybe.append(services.ids[slot])
        return any(self.hides(service, now) for service in maybe)

    def hides(self, service: str, time: float) -> bool:
        """Where the kind of place or its clock is no longer known, any that is hidden counts."""
        if not self.hidden:
            return False
        offered = self._city.service(service)
        if offered is None:
            return True
        site = self._city.services.sites.get(self._city.services.find(service))
        slots = [_slot(time, site.lat, site.lon)] if site else SLOTS
        kind = (offered.category or "").casefold()
        return any(f"{kind}/{slot}" in self.hidden for slot in slots)


def _slot(time: float, lat: float, lon: float) -> str:
    return SLOTS[datetime.fromtimestamp(time, _zone(lat, lon)).hour // 6]


@lru_cache(maxsize=4096)
def _zone(lat: float, lon: float) -> tzinfo:
    always = opening_hours.OpeningHours("24/7", coords=(lat, lon))
    start, *_ = next(iter(always.intervals(datetime(2027, 1, 1, tzinfo=ZoneInfo("UTC")))))
    return start.tzinfo or UTC
