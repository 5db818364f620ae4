"""OppCF (survey 5.1.1): CF among the people who were in the same place at the same time."""

from collections.abc import Collection, Mapping
from typing import Any

from smartsan.methods.opportunistic.device import Outfit
from smartsan.methods.opportunistic.user_cf import Pearson
from smartsan.model.devices import OppCFSettings


class OppCF(Pearson[OppCFSettings]):
    def __init__(self, name: str, settings: OppCFSettings, outfit: Outfit) -> None:
        super().__init__(name, settings, outfit)
        self._together_s: dict[str, float] = {}

    def sources(self) -> Collection[str]:
        return [author for author in self.logs if author == self.name or self._is_near(author)]

    def forget(self, author: str) -> None:
        super().forget(author)
        self._together_s.pop(author, None)

    def memory_of(self, other: str) -> dict[str, Any]:
        seconds = self._together_s.get(other)
        return super().memory_of(other) | ({"together_s": seconds} if seconds else {})

    def recall(self, other: str, memory: Mapping[str, Any]) -> None:
        super().recall(other, memory)
        if "together_s" in memory:
            self._together_s[other] = memory["together_s"]

    def remembered(self) -> list[str]:
        return [*self.logs, *self._together_s]

    def _meets(self, peer: str, seconds: float) -> bool:
        self.on_change([peer])
        self._together_s[peer] = self._together_s.get(peer, 0.0) + seconds
        return self._is_near(peer)

    def _is_near(self, other: str) -> bool:
        return self._together_s.get(other, -1.0) >= self.settings.together_s
