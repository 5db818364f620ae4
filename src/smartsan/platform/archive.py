"""A whole store as JSON Lines: a header, one line a record, and a last line that counts them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import orjson
from pydantic import ValidationError

from smartsan.model.base import Model
from smartsan.model.errors import InputError, explain
from smartsan.platform import database, fipa
from smartsan.platform.records import FEEDBACK, KINDS, Change
from smartsan.platform.store import InUse, Store

VERSION = 1


class Header(Model):
    format: Literal["smartsan"]
    version: int
    scenario: str | None


def export_lines(store: Store) -> Iterator[bytes]:
    """One consistent state, also while the society runs."""
    if not database.is_current(store.engine):
        raise InputError("there is no store to export; start the society once, or check --data")
    header = Header(format="smartsan", version=VERSION, scenario=store.claim(None))
    bodies = store.since(0, KINDS.values()).bodies
    yield fipa.write(header).encode() + b"\n"
    for kind, records in bodies:
        for body in records:
            yield b'{"kind":"%b","record":%b}\n' % (kind.name.encode(), body.encode())
    yield b'{"records":%d}\n' % sum(len(records) for _, records in bodies)


def is_export(file: Path) -> bool:
    with file.open("rb") as lines:
        return lines.readline(100).startswith(b'{"format":"smartsan"')


def read_archive(lines: Iterator[bytes], source: str) -> tuple[Header, list[Change]]:
    header, changes, counted, seen = None, [], None, set()
    for number, line in enumerate(lines, 1):
        try:
            if not (line := line.removeprefix(b"\xef\xbb\xbf").strip()):
                continue
            entry: Any = orjson.loads(line)
            if header is None:
                header = _read_header(entry)
            elif "kind" in entry:
                kind = KINDS[entry["kind"]]
                record = kind.model.model_validate(entry["record"])
                if kind is FEEDBACK and record.id is None:
                    record = record.model_copy(update={"id": f"line-{number}"})
                if (kind, kind.key(record)) in seen:
                    raise InputError(f"line {number} repeats an earlier {kind.name}")
                seen.add((kind, kind.key(record)))
                changes.append(Change(kind, kind.key(record), record, fipa.write(record)))
            else:
                counted = entry["records"]
        except ValidationError as error:
            raise InputError(f"{source}, line {number}: {explain(error)}") from None
        except InputError as error:
            raise InputError(f"{source}: {error}") from None
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{source}, line {number}: not a line of a SMARTSAN export") from None
    if header is None or counted is None:
        raise InputError(f"{source}: it is cut short; its last line, the count, is missing")
    if counted != len(changes):
        raise InputError(
            f"{source}: it has {len(changes)} records, but its last line says {counted}"
        )
    return header, changes


def _read_header(entry: Any) -> Header:
    if entry["format"] == "smartsan" and entry["version"] > VERSION:
        raise InputError(f"it has format {entry['version']}, from a newer SMARTSAN")
    return Header.model_validate(entry)


def restore(store: Store, header: Header, changes: list[Change]) -> None:
    """All or nothing, and only into a store that has nobody and nothing."""
    database.migrate(store.engine)
    try:
        store.hold()
    except InUse as error:
        raise InputError(f"{error}; stop it first") from None
    present = store.since(0, [KINDS["user"], KINDS["object"], KINDS["feedback"]])
    if any(records for _, records in present.bodies):
        raise InputError("the store is not empty; import into a new --data folder or --database")
    store.claim(header.scenario)
    store.commit(present.head, changes)
