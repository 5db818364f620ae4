"""Commands that export and import a store."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from smartsan.cli.connection import DEFAULT_DATA, DatabaseOption, DataOption
from smartsan.cli.output import JsonOption, note, print_json
from smartsan.model.errors import InputError

app = typer.Typer()


@contextmanager
def _plain_errors() -> Iterator[None]:
    from sqlalchemy.exc import DBAPIError

    try:
        yield
    except DBAPIError as error:
        raise InputError(f"the store: {str(error.orig).strip().splitlines()[0]}") from None
    except OSError as error:
        raise InputError(f"{error.filename or 'writing'}: {error.strerror}") from None


def _save(file: Path, lines: Iterator[bytes]) -> None:
    """Only an earlier export is replaced: the name may be that of the store, or of the places."""
    from smartsan.platform.archive import is_export
    from smartsan.platform.data_folder import write_privately

    try:
        if file.exists() and not (file.is_file() and (is_export(file) or not file.stat().st_size)):
            raise InputError(
                f"{file} is there already and is no export; give a new file's name,"
                " or none for standard output"
            )
        write_privately(file.resolve(), lines)
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from None


@app.command()
def export(
    file: Annotated[Path | None, typer.Argument(help="By default standard output.")] = None,
    data: DataOption = DEFAULT_DATA,
    database: DatabaseOption = None,
) -> None:
    """Write everything that is stored, as JSON Lines. The society may be running."""
    from smartsan.platform.archive import export_lines
    from smartsan.platform.data_folder import DataFolder
    from smartsan.platform.store import Store

    if not database and not (data / "store.db").is_file():
        raise InputError(f"--data {data}: there is no store in it")
    with _plain_errors():
        lines = export_lines(Store(database or DataFolder(data).store_url()))
        if file is None or str(file) == "-":
            sys.stdout.buffer.writelines(lines)
        else:
            _save(file, lines)
            note(f"Exported to {file}. It holds people's positions and contacts: keep it private.")


@app.command("import")
def import_(
    file: Annotated[Path, typer.Argument(help="An export, or - for standard input.")],
    data: DataOption = DEFAULT_DATA,
    database: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """Fill a new store from an export. The society must be stopped."""
    from smartsan.platform.archive import read_archive, restore
    from smartsan.platform.data_folder import DataFolder
    from smartsan.platform.names import PLATFORM
    from smartsan.platform.store import Store

    os.umask(0o077)
    with _plain_errors():
        with sys.stdin.buffer if str(file) == "-" else file.open("rb") as lines:
            header, changes = read_archive(lines, str(file))
        folder = DataFolder(data)
        folder.lock(PLATFORM)
        restore(Store(database or folder.store_url()), header, changes)
    if as_json:
        print_json({"records": len(changes), "scenario": header.scenario})
    else:
        print(f"Imported {len(changes):,} records of {header.scenario}.")
