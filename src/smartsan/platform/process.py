"""Runs one host as a process: opens the store, loads the view, logs in, and says how it is."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass
from typing import Any

from smartsan.model.errors import InputError
from smartsan.platform import database, names
from smartsan.platform.connection import Connection, Server
from smartsan.platform.data_folder import DataFolder
from smartsan.platform.events import EventLog
from smartsan.platform.gateway import Gateway
from smartsan.platform.host import Host
from smartsan.platform.link import BEAT_EVERY, Link
from smartsan.platform.store import InUse, Store, StoreError
from smartsan.platform.view import View
from smartsan.platform.watch import Watch

QUIET_START = 2.0
"""Hosts that open a new store at once may find it locked for a moment, which is no news."""
LOCK_PATIENCE = 15.0
"""A platform that was cut off holds the database until the server misses it."""


@dataclass(frozen=True)
class Placement:
    """What every host of one society must agree on."""

    folder: DataFolder
    server: Server
    database: str | None = None
    hosts: int = 1


class HostProcess:
    def __init__(self, account: str, placement: Placement, log: EventLog) -> None:
        self.account, self.placement, self.log = account, placement, log
        folder, secret = placement.folder, placement.folder.secret()
        folder.lock(account)
        self.store = Store(placement.database or folder.store_url())
        self.view = View(log, self.store)
        accounts = [account, names.AMS, names.DF] if account == names.PLATFORM else [account]
        self.connections = [Connection(placement.server, name, secret, log) for name in accounts]
        self.members = [names.PLATFORM, *map(names.agents_account, range(placement.hosts))]
        """The hosts without which the society is not ready."""
        self.link = Link(self.connections[0], secret, [*self.members, names.IOT_SIM])
        self.link.status = self.status
        self.host = Host(account, self.view, self.link, placement.hosts)
        self.watch = Watch(self.host, self.link)
        self.fault: Callable[[], str | None] = lambda: None
        self.duties: list[Coroutine[Any, Any, Any]] = []
        """They run for as long as the host does. If one ends, the host cannot go on."""
        self.before_stop: list[Callable[[], Awaitable[Any]]] = []

    async def open_store(self, scenario: str | None = None) -> None:
        """Wait for the store, which the platform creates, and check whose it is."""
        said, started = None, time.monotonic()
        patience = started + LOCK_PATIENCE
        while True:
            try:
                if self.account == names.PLATFORM:
                    await self.store.run(database.migrate, self.store.engine)
                    await self.store.run(self.store.hold)
                if await self.store.run(database.is_current, self.store.engine):
                    await self.store.run(self.store.claim, scenario)
                    return
            except StoreError as error:
                if not isinstance(error, InUse):
                    patience = time.monotonic() + LOCK_PATIENCE
                elif time.monotonic() > patience:
                    raise InputError(f"--database: {error}") from None
                if time.monotonic() > started + QUIET_START and said != (said := str(error)):
                    self.log.event("waiting", self.account, f"waiting for the store: {error}")
            await asyncio.sleep(0.1)

    async def load(self) -> None:
        self.view.follows = self.account != names.PLATFORM
        while not self.view.loaded:
            try:
                await self.view.catch_up()
            except StoreError:
                await asyncio.sleep(0.5)

    def own_problem(self) -> str | None:
        if not all(connection.connected for connection in self.connections):
            return "not connected to the XMPP server"
        if self.account != names.PLATFORM:
            platform = self.link.living().get(names.PLATFORM)
            if platform is None:
                return "does not hear the platform"
            if platform.get("hosts") != self.host.hosts:
                return "its --hosts is not the platform's"
            if self.view.stuck:
                return "cannot read what it missed from the store"
        return self.fault()

    def status(self) -> dict[str, Any]:
        return {
            "problem": self.own_problem(),
            "hosts": self.host.hosts,
            "members": self.members,
            "head": self.view.head,
            "follows": self.view.follows,
            "agents": len(self.host.agents),
            "messages": self.host.sent,
            "cpu_s": round(time.process_time(), 2),
            "events": dict(self.log.counts),
            **self.watch.wanted(),
        }

    def statuses(self) -> dict[str, dict[str, Any]]:
        heard = {peer: status for peer, status in self.link.living().items() if status}
        return dict(sorted({**heard, self.account: self.status()}.items()))

    def problems(self) -> dict[str, str]:
        """By host, why the society is not ready. Empty when it is."""
        statuses = self.statuses()
        members = {self.account, *statuses.get(names.PLATFORM, {}).get("members", self.members)}
        found = {m: statuses[m]["problem"] if m in statuses else "does not answer" for m in members}
        return {member: problem for member, problem in sorted(found.items()) if problem}

    async def run(self, stop: asyncio.Event) -> None:
        if self.view.loaded:
            await Gateway(self.host, self.connections).start()
        duties = [connection.run() for connection in self.connections] + self.duties
        duties += [self._beat(), self.view.keep_up(), stop.wait()]
        tasks = [asyncio.create_task(duty) for duty in duties]
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        (self.placement.folder.path / "ready" / self.account).unlink(missing_ok=True)
        for task in done:
            task.result()
        if not stop.is_set():
            raise RuntimeError(f"a part of the host {self.account} has ended")
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(2):
                await asyncio.gather(*(step() for step in self.before_stop), return_exceptions=True)

    async def _beat(self) -> None:
        mark = self.placement.folder.path / "ready" / self.account
        while True:
            self.link.beat()
            self.watch.tune()
            self.host.give_up_on_silent_hosts()
            if self.view.follows:
                self.view.expect(self.link.channel(names.PLATFORM).status.get("head", 0))
            if self.own_problem() is None:
                with contextlib.suppress(OSError):
                    mark.touch(0o600)
            await asyncio.sleep(BEAT_EVERY)
