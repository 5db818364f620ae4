"""OppCF (survey 5.1.1): CF among the people who were in the same place at the same time."""

from collections.abc import Collection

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

    def _meets(self, peer: str, seconds: float) -> bool:
        self._together_s[peer] = self._together_s.get(peer, 0.0) + seconds
        return self._is_near(peer)

    def _is_near(self, other: str) -> bool:
        return self._together_s.get(other, -1.0) >= self.settings.together_s
