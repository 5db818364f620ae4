"""Opens the store's database, SQLite or PostgreSQL, and brings it to this version's format."""

import contextlib
import sqlite3
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from smartsan.model.errors import InputError, missing_extra

society = sa.table("society", sa.column("head"), sa.column("scenario"))
records = sa.table(
    "records", *map(sa.column, ("key", "kind", "seq", "first_user", "second_user", "body"))
)
removals = sa.table("removals", sa.column("seq"), sa.column("key"))


def connect(url: str) -> sa.Engine:
    """An engine whose transactions each see one state, and whose commits are on disk."""
    try:
        parsed = sa.make_url(url.replace("postgres://", "postgresql://", 1))
    except (sa.exc.ArgumentError, ValueError):
        raise InputError("--database is no URL such as postgresql://user@host/name") from None
    if parsed.get_backend_name() == "sqlite":
        engine = sa.create_engine(parsed, connect_args={"timeout": 30}, hide_parameters=True)
        sa.event.listen(engine, "connect", _tune_sqlite)
        sa.event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN"))
        return engine
    if parsed.get_backend_name() != "postgresql":
        raise InputError("--database must be a sqlite:// or a postgresql:// URL")
    try:
        return sa.create_engine(
            parsed.set(drivername="postgresql+psycopg"),
            isolation_level="REPEATABLE READ",
            hide_parameters=True,
            connect_args={
                "connect_timeout": 5,
                "tcp_user_timeout": 10_000,
                "keepalives_idle": 5,
                "keepalives_interval": 2,
            },
        )
    except ImportError:
        raise missing_extra("PostgreSQL", "postgres") from None


def _tune_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None
    for pragma in ("synchronous=FULL", "secure_delete=ON", "cache_size=-32000"):
        connection.execute(f"PRAGMA {pragma}")


def _config() -> Config:
    config = Config()
    location = str(Path(__file__).parent / "migrations").replace("%", "%%")
    config.set_main_option("script_location", location)
    return config


def is_current(engine: sa.Engine) -> bool:
    """Whether the store has this version's format. One from a newer version is refused."""
    scripts = ScriptDirectory.from_config(_config())
    with engine.connect() as connection:
        found = MigrationContext.configure(connection).get_current_revision()
    if found is not None and found not in {script.revision for script in scripts.walk_revisions()}:
        raise InputError(
            f"the store has format {found}, from a newer SMARTSAN; upgrade SMARTSAN to open it"
        )
    return found == scripts.get_current_head()


def migrate(engine: sa.Engine) -> None:
    if is_current(engine):
        return
    if engine.name == "sqlite":
        with contextlib.closing(engine.raw_connection()) as outside_a_transaction:
            outside_a_transaction.cursor().execute("PRAGMA journal_mode=WAL")
    config = _config()
    with engine.begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "head")


def clear_log(engine: sa.Engine) -> bool:
    """Empty SQLite's write-ahead log, unless a reader is in the way."""
    try:
        with contextlib.closing(sqlite3.connect(str(engine.url.database), timeout=0.2)) as direct:
            return not direct.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    except sqlite3.Error:
        return False


def lasting_connection(engine: sa.Engine) -> sa.Connection:
    """One to PostgreSQL that the server drops, with its locks, soon after this host is gone."""
    connection = engine.connect().execution_options(isolation_level="AUTOCOMMIT")
    for setting in ("idle = 4", "interval = 2", "count = 2"):
        connection.exec_driver_sql(f"SET tcp_keepalives_{setting}")
    return connection
