"""Where the rows start in a table that has no header to say so."""

from collections.abc import Sequence

from smartsan.formats.cells import has_no_value
from smartsan.formats.columns import Column


def first_row(
    rows: dict[int, list[str]], columns: Sequence[Column], places: dict[str, int], spaced: bool
) -> int | None:
    """The first line that is not a title or a header. A faulty row is neither, and is returned."""
    wanted = [column for column in columns if column.name in places]
    needed = max((places[column.name] + 1 for column in wanted if column.required), default=1)
    counted = [places[column.name] for column in wanted if column.kind != "text"]
    lines = list(rows.values())
    for position, (number, cells) in enumerate(rows.items()):
        below = lines[position + 1 :]
        typical = below[len(below) // 2 :] if len(below) > 4 else below
        if len(cells) == 1 < needed:
            continue
        if _is_data(cells, below, typical, counted, needed, spaced):
            return number
    return None


def _is_data(
    cells: list[str],
    below: list[list[str]],
    typical: list[list[str]],
    counted: list[int],
    needed: int,
    spaced: bool,
) -> bool:
    widths = set(map(len, typical))
    if spaced and len(widths) == 1 and any(map(_is_word, cells[max(widths) :])):
        return all(map(_has_digit, cells[:needed]))
    if cells[0].isdecimal():
        return True
    if len(cells) < needed:
        return not spaced or all(map(_has_digit, cells))
    if any(_is_word(cells[index]) for index in counted if index < len(cells)):
        return False
    if any(cells[0] in row or (cells[1:] and cells[1] in row) for row in below):
        return True
    # Words above nothing but numbers: "node1 node2", "Friends 2024".
    numbers = all(cell.isdecimal() for row in typical for cell in row[:needed])
    return len(typical) < 2 or not numbers or bool(counted and counted[0] < len(cells))


def _is_word(cell: str) -> bool:
    return not (_has_digit(cell) or has_no_value(cell))


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))
