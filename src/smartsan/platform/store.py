"""The society's state on disk: the latest version of each record, numbered in order of change.

Keys and users are stored as digests, since an id may hold any character and be of any length.
"""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from hashlib import blake2b
from typing import Any, NamedTuple, ParamSpec, TypeVar

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from smartsan.model.errors import InputError
from smartsan.platform import database
from smartsan.platform.database import records, removals, society
from smartsan.platform.records import USER, Change, Kind

REMOVALS_KEPT = 10_000_000
"""A view that is more changes behind than this cannot catch up, and its host starts afresh."""
WRITER_LOCK = int.from_bytes(b"smartsan")
P = ParamSpec("P")
T = TypeVar("T")


class StoreError(Exception):
    """The store did not do it, or may not have."""


class InUse(StoreError):
    pass


class Missed(NamedTuple):
    head: int
    removed: set[str]
    """Digests of keys."""
    bodies: list[tuple[Kind[Any], Sequence[str]]]


def digest(kind: Kind[Any], key: str) -> str:
    return blake2b(f"{kind.name} {key}".encode(), digest_size=16).hexdigest()


class Store:
    def __init__(self, url: str) -> None:
        self.engine = database.connect(url)
        self._thread = ThreadPoolExecutor(1, "store")
        self._lock: sa.Connection | None = None
        self._erased_in_log = True
        insert = (sqlite if self.engine.name == "sqlite" else postgresql).insert(records)
        upsert = insert.on_conflict_do_update(
            index_elements=["key"], set_={c.name: insert.excluded[c.name] for c in records.c[1:]}
        )
        # Compiled once and given plain rows: SQLAlchemy's work per row costs more than the write.
        dialect: Any = type(self.engine.dialect)
        positional = dialect(paramstyle="qmark" if self.engine.name == "sqlite" else "format")
        self._upsert = str(upsert.compile(dialect=positional))

    async def run(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Do `work` off the event loop."""
        try:
            return await asyncio.wrap_future(self._thread.submit(work, *args, **kwargs))
        except sa.exc.DBAPIError as error:
            raise StoreError(str(error.orig).strip().partition("\n")[0]) from None

    def claim(self, scenario: str | None) -> str | None:
        """The scenario that the store belongs to. An unclaimed one goes to `scenario`."""
        with self.engine.begin() as connection:
            found: str | None = connection.scalar(sa.select(society.c.scenario))
            if found is None and scenario is not None:
                connection.execute(sa.update(society).values(scenario=scenario))
        if None not in (found, scenario) and found != scenario:
            raise InputError(
                f"this store belongs to {found}, not to {scenario};"
                " give each its own folder with --data"
            )
        return found or scenario

    def head(self) -> int:
        with self.engine.connect() as connection:
            return int(connection.execute(sa.select(society.c.head)).scalar_one())

    def holding(self, digests: list[str]) -> set[str]:
        found: set[str] = set()
        with self.engine.connect() as connection:
            for start in range(0, len(digests), 5000):
                wanted = records.c.key.in_(digests[start : start + 5000])
                found.update(connection.scalars(sa.select(records.c.key).where(wanted)))
        return found

    def since(self, seq: int, kinds: Iterable[Kind[Any]]) -> Missed:
        with self.engine.begin() as connection:
            head = connection.execute(sa.select(society.c.head)).scalar_one()
            if head < seq or (seq and head - seq > REMOVALS_KEPT):
                raise RuntimeError("the store was replaced, or this host is too far behind it")
            gone = sa.select(removals.c.key).where(removals.c.seq > seq)
            later = sa.select(records.c.body).where(records.c.seq > seq).order_by(records.c.seq)
            return Missed(
                head,
                set(connection.scalars(gone)) if seq else set(),
                [
                    (k, connection.scalars(later.where(records.c.kind == k.name)).all())
                    for k in kinds
                ],
            )

    def commit(self, head: int, changes: list[Change]) -> None:
        """Store `changes` after `head`, all or none. Removing a user must be the last of them."""
        rows: dict[str, tuple[Any, ...]] = {}
        removed, erased = [], []
        for seq, (kind, name, record, body) in enumerate(changes, head + 1):
            key = digest(kind, name)
            if record is None:
                rows.pop(key, None)
                removed.append({"seq": seq, "key": key})
                erased += [key] * (kind is USER)
            else:
                users = [digest(USER, user) for user in kind.users(record)] + [None, None]
                rows[key] = key, kind.name, seq, users[0], users[1], body
        with self.engine.begin() as connection:
            advance = sa.update(society).where(society.c.head == head)
            if connection.execute(advance.values(head=head + len(changes))).rowcount != 1:
                raise StoreError("another writer has changed it")
            if removed:
                connection.execute(sa.insert(removals), removed)
                connection.execute(sa.delete(removals).where(removals.c.seq < head - REMOVALS_KEPT))
                by_key = sa.delete(records).where(records.c.key == sa.bindparam("gone"))
                connection.execute(by_key, [{"gone": row["key"]} for row in removed])
            if rows:
                connection.exec_driver_sql(self._upsert, list(rows.values()))
            for user in erased:
                connection.execute(sa.delete(records).where(records.c.first_user == user))
                connection.execute(sa.delete(records).where(records.c.second_user == user))
        if erased:
            self._erased_in_log = True
            self._clear_log()

    def hold(self) -> None:
        """Check, as its only writer, that the store answers, and finish what is left to do."""
        self.head()
        if self.engine.name == "sqlite":
            self._clear_log()
            return
        try:
            self._lock = self._lock or database.lasting_connection(self.engine)
            if not self._lock.scalar(sa.select(sa.func.pg_try_advisory_lock(WRITER_LOCK))):
                raise InUse("another society is using this database")
        except sa.exc.DBAPIError:
            self._lock = None
            raise

    def _clear_log(self) -> None:
        """SQLite's log holds erased data too. While someone reads from it, this has to wait."""
        if self._erased_in_log and self.engine.name == "sqlite":
            self._erased_in_log = not database.clear_log(self.engine)
