"""The base of the agents that stand between the outside and the society. They know tokens."""

import asyncio
import contextlib

from smartsan.platform import names, ontology
from smartsan.platform.fipa import NOTHING, Failure
from smartsan.platform.host import Host
from smartsan.platform.rate import RateLimit
from smartsan.platform.role import Role
from smartsan.platform.store import StoreError
from smartsan.platform.tokens import token_hash

PLATFORM_TIMEOUT = 1.0
STORE_TIMEOUT = 10.0


class Doorkeeper(Role):
    def __init__(self, host: Host, role: str) -> None:
        super().__init__(host, names.on_host(role, host.account))
        self.view = host.view
        self._rate = RateLimit(host.loop.time)
        self._next_check: asyncio.Task[None] | None = None

    async def identify(self, token: str | None) -> str:
        """The admin or the owner whose token this is. Afterwards the view has every write that
        was acknowledged before, by whichever host, so a revoked token is known at once."""
        if not token:
            raise Failure("unauthorized", "this needs a token")
        if self.host.account != names.PLATFORM:
            self._next_check = self._next_check or self.loop.create_task(self._catch_up())
            await asyncio.shield(self._next_check)
        principal = self.view.owners.get(token_hash(token.strip()))
        if principal is None:
            raise Failure("unauthorized", "the token is unknown or revoked")
        self._rate.spend(principal)
        return principal

    async def _catch_up(self) -> None:
        """All the requests of one turn share a question, whose answer waits for the view. While
        the platform is away the store knows as well, so reading goes on without it."""
        self._next_check = None
        if self.host.link and names.PLATFORM in self.host.link.living():
            with contextlib.suppress(Failure):
                await self.ask(names.DF, ontology.HEAD, NOTHING, timeout=PLATFORM_TIMEOUT)
                return
        assert self.view.store is not None
        try:
            async with asyncio.timeout(STORE_TIMEOUT):
                await self.view.reach(await self.view.store.run(self.view.store.head))
        except (StoreError, TimeoutError):
            raise Failure("unavailable", "neither the platform nor the store answers") from None
