"""CSV that a spreadsheet opens without running anything in it."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from smartsan.model.errors import InputError

# A sign before one plain word or number can call nothing: -1.5, -kX9_q and @ann stay as they are.
_HARMLESS = re.compile(r"[-+@][\w.-]*|[-+][\d.]+[eE]\+\d+")
_FORMULA = re.compile(r"'*\s*[-+@=]")


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    try:
        with open(path, "w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(map(_as_text, header))
            writer.writerows(map(_as_text, row) for row in rows)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def _as_text(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    # The csv module leaves a lone carriage return unquoted, and a spreadsheet starts a row there.
    text = cell.replace("\r", "\n")
    return f"'{text}" if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else text


def unguarded(cell: str) -> str:
    """The text behind the apostrophe that `write_csv` adds, or inside a spreadsheet's `="007"`."""
    if cell.startswith("'") and _FORMULA.match(cell):
        return cell[1:]
    if cell.startswith('="') and cell.endswith('"') and cell.count('"') == 2:
        return cell[2:-1]
    return cell
