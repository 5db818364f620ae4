"""The options through which a command finds a running society."""

from pathlib import Path
from typing import Annotated

import typer

DEFAULT_DATA = Path(".smartsan")

DataOption = Annotated[
    Path, typer.Option("--data", envvar="SMARTSAN_DATA", help="The society's data folder.")
]
UrlOption = Annotated[
    str | None, typer.Option("--url", envvar="SMARTSAN_URL", help="The society's HTTP address.")
]
TokenOption = Annotated[
    str | None, typer.Option("--token", envvar="SMARTSAN_TOKEN", help="By default the admin's.")
]
DatabaseOption = Annotated[
    str | None,
    typer.Option(
        "--database",
        envvar="SMARTSAN_DATABASE",
        metavar="URL",
        help="PostgreSQL, in place of SQLite in the data folder.",
    ),
]
