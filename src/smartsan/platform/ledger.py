"""The one writer of the store. Writes that arrive together are committed together, and a write
returns only once it is committed."""

import asyncio
import contextlib
from collections import deque
from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from smartsan.model.groups import Group
from smartsan.platform import fipa
from smartsan.platform.fipa import Failure
from smartsan.platform.host import Host
from smartsan.platform.records import GROUP, OBJECT, USER, Change, Commit, Kind, R
from smartsan.platform.store import StoreError, digest
from smartsan.platform.view import View, provided

T = TypeVar("T")
GROUP_CHANGES = 20_000


class Transaction:
    """The committed state, as changed by the writes that will be committed next."""

    def __init__(self, view: View, stored: set[str]) -> None:
        self.view = view
        self.changes: list[Change] = []
        self._stored = stored
        self._records: dict[tuple[Kind[Any], str], Any] = {}
        self._providers: dict[str, str | None] = {}
        self._joined: dict[str, set[str]] = {}

    def get(self, kind: Kind[R], key: str) -> R | None:
        if (kind, key) in self._records:
            return self._records[kind, key]  # type: ignore[no-any-return]
        return self.view[kind].get(key)

    def groups_of(self, owner: str) -> list[Group]:
        keys = sorted(self.view.memberships.get(owner, set()) | self._joined.get(owner, set()))
        groups = (self.get(GROUP, key) for key in keys)
        return [group for group in groups if group and owner in group.members]

    def holds(self, kind: Kind[Any], key: str) -> bool:
        """For kinds that views do not hold. The write must have named the key in `look_for`."""
        return (kind, key) in self._records or digest(kind, key) in self._stored

    def provider(self, service: str) -> str | None:
        return self._providers.get(service, self.view.providers.get(service))

    def put(self, kind: Kind[R], record: R) -> None:
        self._change(Change(kind, kind.key(record), record, fipa.write(record)))

    def remove(self, kind: Kind[Any], key: str) -> None:
        if not kind.held or self.get(kind, key) is not None:
            self._change(Change(kind, key, None, None))

    def undo(self, length: int) -> None:
        """Forget all but the first `length` changes."""
        if length < len(self.changes):
            kept, self.changes, self._records, self._providers = self.changes[:length], [], {}, {}
            for change in kept:
                self._change(change)

    def _change(self, change: Change) -> None:
        kind, key, record, _ = change
        if kind is OBJECT or kind is USER:
            if old := self.get(kind, key):
                self._providers.update(dict.fromkeys(provided(old)[1]))
            if record:
                owner, services = provided(record)
                self._providers.update(dict.fromkeys(services, owner))
        elif kind is GROUP and record:
            for member in record.members:
                self._joined.setdefault(member, set()).add(key)
        self._records[kind, key] = record
        self.changes.append(change)

    @property
    def closed(self) -> bool:
        """An erasure ends a commit, so that what it removes is just what came before it."""
        if len(self.changes) >= GROUP_CHANGES:
            return True
        return bool(self.changes) and self.changes[-1][::2] == (USER, None)


class _Write(NamedTuple):
    change: Callable[[Transaction], Any]
    look_for: Sequence[str]
    done: asyncio.Future[Any]


class Ledger:
    def __init__(self, host: Host) -> None:
        self.host, self.view, self.store = host, host.view, host.view.store
        self.fault: str | None = None
        """Why the last commit failed, until one succeeds."""
        self._writes: deque[_Write] = deque()
        self._work = asyncio.Event()

    def write(
        self, change: Callable[[Transaction], T], look_for: Sequence[str] = ()
    ) -> asyncio.Future[T]:
        """Run `change`, commit what it did, and give its result. If it raises, it did nothing."""
        done: asyncio.Future[T] = self.host.loop.create_future()
        self._writes.append(_Write(change, look_for, done))
        self._work.set()
        return done

    async def run(self) -> None:
        while True:
            await self._work.wait()
            self._work.clear()
            while self._writes:
                await self._commit()

    async def _commit(self) -> None:
        waiting = len(self._writes)
        results: list[tuple[asyncio.Future[Any], Any]] = []
        try:
            if self.fault:  # the failed commit may have gone through after all
                await self.view.catch_up()
            transaction = Transaction(self.view, await self._stored(waiting))
            while waiting and not transaction.closed:
                waiting -= 1
                change, _, done = self._writes.popleft()
                results.append((done, _attempt(change, transaction)))
            await self._store(transaction.changes)
        except StoreError as error:
            if not self.fault:
                self.host.log.event("error", "store", f"the store cannot write: {error}")
            self.fault = str(error)
            failure = Failure("storage", f"the store could not confirm the write: {error}")
            failed = [done for done, _ in results] or [
                self._writes.popleft().done for _ in range(waiting)
            ]
            results = [(done, failure) for done in failed]
        for done, result in results:
            with contextlib.suppress(asyncio.InvalidStateError):  # its writer may have stopped
                (done.set_exception if isinstance(result, Exception) else done.set_result)(result)

    async def _stored(self, writes: int) -> set[str]:
        wanted = [key for write in islice(self._writes, writes) for key in write.look_for]
        if self.store is None or not wanted:
            return set()
        return await self.store.run(self.store.holding, wanted)

    async def _store(self, changes: list[Change]) -> None:
        if not changes:
            return
        previous, head = self.view.head, self.view.head + len(changes)
        if self.store is not None:
            await self.store.run(self.store.commit, previous, changes)
        self.fault = None
        self.host.publish(Commit(previous, head, [(c.kind.name, c.key, c.body) for c in changes]))
        await self.view.apply((change[:3] for change in changes), head)


def _attempt(change: Callable[[Transaction], Any], transaction: Transaction) -> Any:
    before = len(transaction.changes)
    try:
        return change(transaction)
    except Exception as error:
        transaction.undo(before)
        return error
