"""A host's read-only copy of the society's state, kept current by the platform's commits."""

import asyncio
import contextlib
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Iterator
from typing import Any

from smartsan.model.owners import object_owner, user_owner
from smartsan.platform import names
from smartsan.platform.events import EventLog
from smartsan.platform.records import (
    CLOCK,
    GROUP,
    KINDS,
    OBJECT,
    REGISTRATION,
    USER,
    Commit,
    Kind,
    R,
)
from smartsan.platform.store import Missed, Store, StoreError, digest

TURN_SECONDS = 0.01
Update = tuple[Kind[Any], str, Any]


class View:
    """Without a store it starts empty and keeps nothing, as in a simulation."""

    def __init__(
        self, log: EventLog, store: Store | None = None, wall: Callable[[], float] = time.time
    ) -> None:
        self.log, self.store, self.wall = log, store, wall
        self.head = 0
        self.loaded = False
        """False while listeners are told of what was stored before this host started."""
        self.follows = self.stuck = False
        self.pending = 0
        """At most how many changes come after the one being applied."""
        self.owners: dict[str, str] = {}
        """By the hash of their token."""
        self.providers: dict[str, str] = {}
        """The owner that provides each service."""
        self.memberships: dict[str, set[str]] = {}
        """The ids of each owner's groups."""
        self._tables: dict[Kind[Any], dict[str, Any]] = {k: {} for k in KINDS.values() if k.held}
        self._listeners: dict[Kind[Any], list[Callable[[Any, Any], Any]]] = {}
        self._commits: deque[Commit] = deque()
        self._wanted = 0
        self._news, self._advanced = asyncio.Event(), asyncio.Event()
        self.listen(REGISTRATION, self._index_token)
        self.listen(OBJECT, self._index_services)
        self.listen(USER, self._index_services)
        self.listen(GROUP, self._index_members)

    def __getitem__(self, kind: Kind[R]) -> dict[str, R]:
        return self._tables[kind]

    def listen(
        self, kind: Kind[R], listener: Callable[[R | None, R | None], Awaitable[None] | None]
    ) -> None:
        """Call `listener(old, new)` on each change. Kinds that are not held have no `old`."""
        self._listeners.setdefault(kind, []).append(listener)

    def now(self) -> float:
        """The city's time, which only in a simulated city is not the real one."""
        clock = self[CLOCK].get("")
        if clock is None:
            return self.wall()
        return clock.city + max(0.0, self.wall() - clock.wall) * clock.speed

    def home_of(self, agent: str) -> str | None:
        registration = self[REGISTRATION].get(names.owner_of(agent) or "")
        return registration.home if registration else None

    def has(self, head: int) -> bool:
        return self.head >= head or not self.follows

    def expect(self, head: int) -> None:
        if head > self._wanted:
            self._wanted = head
            self._news.set()

    async def reach(self, head: int) -> None:
        self.expect(head)
        while not self.has(head):
            await self._advanced.wait()

    def follow(self, commit: Commit) -> None:
        self._commits.append(commit)
        self._news.set()

    async def keep_up(self) -> None:
        """Apply commits as they come. After a gap, or a long wait for one, ask the store."""
        while True:
            self._news.clear()
            try:
                await self._apply_commits()
                if self.head >= self._wanted:
                    await self._news.wait()
                    continue
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(0.25):
                        while not self._commits:
                            self._news.clear()
                            await self._news.wait()
                if not self._commits:
                    await self.catch_up()
            except StoreError:
                self.stuck = True
                await asyncio.sleep(0.5)

    async def _apply_commits(self) -> None:
        while self._commits:
            if self._commits[0].previous > self.head:
                await self.catch_up()
            commit = self._commits.popleft()
            if commit.previous == self.head:
                await self.apply(self._read(commit), commit.head)

    def _read(self, commit: Commit) -> Iterator[Update]:
        for name, key, body in commit.changes:
            kind = KINDS[name]
            if kind.held or kind in self._listeners:
                yield kind, key, body and kind.model.model_validate_json(body)

    async def catch_up(self) -> None:
        if self.store is not None:
            kinds = [kind for kind in KINDS.values() if kind.held or kind in self._listeners]
            missed = await self.store.run(self.store.since, self.head, kinds)
            await self.apply(self._missed(missed), missed.head)
        self.loaded = True

    def _missed(self, missed: Missed) -> Iterator[Update]:
        for kind, table in reversed(self._tables.items()) if missed.removed else ():
            for key in [key for key in table if digest(kind, key) in missed.removed]:
                yield kind, key, None
        for kind, bodies in missed.bodies:
            for record in map(kind.model.model_validate_json, bodies):
                yield kind, kind.key(record), record

    async def apply(self, updates: Iterable[Update], head: int) -> None:
        """A long run of updates is cut into turns, so that the host keeps answering."""
        turn_ends = time.monotonic() + TURN_SECONDS
        self.pending = head - self.head
        for kind, key, new in updates:
            self.pending -= 1
            old = None
            if (table := self._tables.get(kind)) is not None:
                old = table.pop(key, None) if new is None else table.get(key)
                if new is not None:
                    table[key] = new
            if old is not None or new is not None:
                for listener in self._listeners.get(kind, ()):
                    try:
                        if (rest := listener(old, new)) is not None:
                            await rest
                    except Exception as error:  # one bad record must not stop every restart too
                        self.log.error("view", f"taking in a {kind.name}", error)
            if self.store is not None and time.monotonic() > turn_ends:
                await asyncio.sleep(0)
                turn_ends = time.monotonic() + TURN_SECONDS
        self.head, self.stuck = head, False
        self._advanced.set()
        self._advanced.clear()

    def _index_token(self, old: Any, new: Any) -> None:
        if old is not None:
            self.owners.pop(old.token_hash, None)
        if new is not None and new.token_hash:
            self.owners[new.token_hash] = new.owner

    def _index_members(self, old: Any, new: Any) -> None:
        for member in old.members if old else ():
            self.memberships[member].discard(old.id)
            if not self.memberships[member]:
                del self.memberships[member]
        for member in new.members if new else ():
            self.memberships.setdefault(member, set()).add(new.id)

    def _index_services(self, old: Any, new: Any) -> None:
        owner, _ = provided(old or new)
        for service in provided(old)[1] if old else ():
            if self.providers.get(service) == owner:
                del self.providers[service]
        for service in provided(new)[1] if new else ():
            self.providers[service] = owner


def provided(record: Any) -> tuple[str, list[str]]:
    """A user's or an object's name as an owner, and the ids of its services."""
    services = [service.id for service in record.services]
    if isinstance(record, USER.model):
        return user_owner(record.id), services
    return object_owner(record.id), services or [record.id]
