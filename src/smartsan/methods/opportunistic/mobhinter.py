"""MobHinter (survey 5.1.2): CF over an affinity network, fed by an epidemic exchange."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from smartsan.methods.opportunistic.device import Device, Outfit
from smartsan.methods.opportunistic.facts import Facts, Scores, ratio
from smartsan.methods.opportunistic.messages import Fact, Offer, standing
from smartsan.methods.opportunistic.user_cf import own_mean, weighted_opinion
from smartsan.model.devices import MobHinterSettings


class MobHinter(Device[MobHinterSettings]):
    """Affinity is the share of co-rated items on which two users are at most δ apart."""

    def __init__(self, name: str, settings: MobHinterSettings, outfit: Outfit) -> None:
        super().__init__(name, settings, outfit)
        # A difference of exactly δ agrees, whatever rounding does to it.
        self._tolerance = settings.delta * (outfit.scale[1] - outfit.scale[0]) + 1e-9
        self._reconsider: set[str] = set()
        self._mine: dict[str, float] = {}

    def score(self, known: Facts) -> Scores:
        me = known.index(self.name)
        shared = known.shared_with(me)
        agree = np.abs(known.value[shared.mine] - known.value[shared.theirs]) <= self._tolerance
        affinity = ratio(shared.by_author(agree), shared.by_author())
        weights = affinity * (affinity >= self.settings.theta)
        mean = own_mean(known, me, self.outfit.scale)
        return weighted_opinion(known, weights, mean)

    def publish(self, facts: Iterable[Fact]) -> None:
        super().publish(facts)
        if self.settings.exchange in ("neighbours", "met"):
            self._mine = {item: float(rating) for item, rating in standing(self.logs[self.name])}
            self._reconsider.update(self.logs)

    def forget(self, author: str) -> None:
        super().forget(author)
        self._reconsider.discard(author)

    def memory_of(self, other: str) -> dict[str, Any]:
        met = self.settings.exchange == "met" and other in self._links
        return super().memory_of(other) | ({"met": True} if met else {})

    def recall(self, other: str, memory: Mapping[str, Any]) -> None:
        if "met" in memory:
            self._link_to(other)
        super().recall(other, memory)

    def _meets(self, peer: str, seconds: float) -> bool:
        if self.settings.exchange == "met":
            self.on_change([peer])
        if self.settings.exchange == "met" and peer not in self._shelf.changed_at:
            self._reconsider.add(peer)
        return True

    def _hands_on(self, author: str) -> bool:
        exchange = self.settings.exchange
        if exchange == "own":
            return False
        return (exchange == "met" and author in self._links) or self._is_neighbour(author)

    def _is_neighbour(self, author: str) -> bool:
        mine, tolerance = self._mine, self._tolerance
        log = self.logs[author]
        agree = [abs(float(r) - mine[item]) <= tolerance for item, r in log if item in mine]
        return bool(agree) and sum(agree) / len(agree) >= self.settings.theta

    def _offer(self, peer: str, since: int, room: int) -> Offer | None:
        """The user's own new ratings change who the neighbours are."""
        if self._reconsider:
            for author in sorted(self._reconsider.intersection(self.logs) - {self.name}):
                if not (self._hands_on_all or self._hands_on(author)):
                    self._shelf.remove(author)
                elif author not in self._shelf.changed_at:
                    self._shelf.put(author, self.lengths[author])
            self._reconsider.clear()
        return super()._offer(peer, since, room)
