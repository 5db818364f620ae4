"""locPref (survey 5.1.4): CF over "share my location here and now", guarded by a reputation."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any

from smartsan.methods.opportunistic.device import Outfit
from smartsan.methods.opportunistic.user_cf import Pearson
from smartsan.model.devices import LocPrefSettings

SHARE_ABOVE = 0.5


class LocPref(Pearson[LocPrefSettings]):
    """A profile's reputation is the number of contacts in which it was there to be received.

    The paper's devices send every profile again each time. These send only news, and count the
    same by remembering which profiles each peer holds.
    """

    def __init__(self, name: str, settings: LocPrefSettings, outfit: Outfit) -> None:
        super().__init__(name, settings, outfit)
        self._encounters: Counter[str] = Counter()
        self._first_shown: dict[str, dict[str, int]] = {}
        self._received_before: Counter[str] = Counter()
        """Recalled as sums, since who showed whose profile is about three people."""

    def reputations(self) -> Counter[str]:
        if self.settings.reputation == "met":
            return self._encounters.copy()
        counts = self._received_before.copy()
        for peer, shown in self._first_shown.items():
            encounters = self._encounters[peer]
            for author, first in shown.items():
                counts[author] += encounters - first + 1
        return counts

    def sources(self) -> Collection[str]:
        """Those received more often than the mean, or all when all are equal."""
        if self.settings.reputation == "off":
            return self.logs.keys()
        received = self.reputations()
        counts = {author: received[author] for author in self.logs if author != self.name}
        total = sum(counts.values())
        above = [author for author, count in counts.items() if count * len(counts) > total]
        return [self.name, *(above or counts)]

    def forget(self, author: str) -> None:
        super().forget(author)
        self._encounters.pop(author, None)
        self._received_before.pop(author, None)
        self.on_change(self._first_shown.pop(author, ()))
        for shown in self._first_shown.values():
            shown.pop(author, None)

    def memory_of(self, other: str) -> dict[str, Any]:
        received = self._received_before[other] + sum(
            self._encounters[peer] - shown[other] + 1
            for peer, shown in self._first_shown.items()
            if other in shown
        )
        counts = {"met": self._encounters[other], "received": received}
        return super().memory_of(other) | {name: n for name, n in counts.items() if n}

    def recall(self, other: str, memory: Mapping[str, Any]) -> None:
        super().recall(other, memory)
        self._encounters[other] = memory.get("met", 0)
        self._received_before[other] = memory.get("received", 0)

    def remembered(self) -> list[str]:
        return [*self.logs, *self._encounters, *self.reputations()]

    def _meets(self, peer: str, seconds: float) -> bool:
        self._encounters[peer] += 1
        self.on_change([peer])
        self.on_change(self._first_shown.get(peer, ()))
        return True

    def _choose(self, peer: str, offered: dict[str, int]) -> dict[str, int]:
        shown = self._first_shown.get(peer, {})
        self._first_shown[peer] = dict.fromkeys(offered, self._encounters[peer]) | shown
        self.on_change(offered)
        return super()._choose(peer, offered)
