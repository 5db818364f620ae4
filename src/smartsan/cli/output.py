"""What the commands share: the `--json` switch and the two ways to print a result."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import Annotated

import typer

from smartsan.model.text import printable

JsonOption = Annotated[bool, typer.Option("--json", help="Print only JSON on standard output.")]


def print_json(document: object) -> None:
    print(json.dumps(document, allow_nan=False))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    """Cells are shown as text, never as markup or terminal codes."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(*columns, title=Text(title) if title else None, box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)


def note(message: str) -> None:
    """Progress and warnings go to standard error."""
    print(printable(message), file=sys.stderr)
