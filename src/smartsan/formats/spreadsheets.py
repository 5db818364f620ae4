"""What spreadsheets and data frames do to a table on its way to a file."""

import math
import re
from collections.abc import Collection

_TOTALS = {"total", "totals", "grand total", "sum", "summe", "gesamt"}


def is_rounded(cell: str) -> bool:
    """A spreadsheet saves a long id or timestamp as 1.23457E+15, and the other digits are lost."""
    return bool(re.fullmatch(r"\d[.,]\d{1,5}E\+(09|[1-9]\d)", cell))


def whole_ids(cells: list[str]) -> list[str]:
    """pandas writes a column of ids as 1.0, 2.0 once it has held a gap."""
    if all(cell.endswith(".0") and cell[:-2].isdecimal() for cell in cells if cell):
        return [cell[:-2] for cell in cells]
    return cells


def ends_in_total(columns: Collection[list[str]]) -> bool:
    """Whether the last row says "Total" and holds the sum of a column."""
    labelled = any(cells[2:] and cells[-1].lower().rstrip(":") in _TOTALS for cells in columns)
    return labelled and any(map(_ends_in_sum, columns))


def _ends_in_sum(cells: list[str]) -> bool:
    try:
        *parts, last = (float(cell.replace(",", ".") or 0) for cell in cells)
    except ValueError:
        return False
    return last != 0 and math.isclose(sum(parts), last, rel_tol=1e-4)
