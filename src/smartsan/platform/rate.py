"""The limit on each token's requests, the same over HTTP and XMPP."""

from collections.abc import Callable

from smartsan.platform.fipa import ADMIN, Failure

PER_SECOND = 200
BURST = 2000
"""The admin has no such limit: bridges and bulk loads act for many."""


class RateLimit:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._free_at: dict[str, float] = {}

    def spend(self, principal: str) -> None:
        if principal == ADMIN:
            return
        now = self._clock()
        if len(self._free_at) > 100_000:
            self._free_at = {who: at for who, at in self._free_at.items() if at > now}
        free_at = max(self._free_at.get(principal, now), now) + 1 / PER_SECOND
        if free_at - now > BURST / PER_SECOND:
            raise Failure("too-many", f"a token may make {PER_SECOND} requests a second")
        self._free_at[principal] = free_at
