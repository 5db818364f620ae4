"""The one reader of delimited tables, as people save them."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress, count
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from smartsan.formats.cells import MISSING, decimal_mark, has_no_value, parse_number, shown
from smartsan.formats.columns import Column, plain
from smartsan.formats.csv_writer import unguarded
from smartsan.formats.layout import Layout, find_layout
from smartsan.formats.rows import Complain, split_rows
from smartsan.formats.spreadsheets import ends_in_total, is_rounded, whole_ids
from smartsan.formats.text import read_text
from smartsan.formats.times import counted_times, is_clock, time_parser
from smartsan.model.errors import InputError

__all__ = ["Column", "Table", "parse_table", "read_table"]


@dataclass(frozen=True)
class Table:
    source: str
    lines: NDArray[np.int64]
    """The line of the file on which each row starts."""
    others: tuple[str, ...]
    layout: Layout
    columns: dict[str, Column]
    cells: dict[str, list[str]]

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, name: str) -> bool:
        return name in self.cells

    @property
    def has_header(self) -> bool:
        return bool(self.layout.header)

    def heading(self, name: str) -> str:
        """What the file calls a column."""
        places = self.layout.places
        return self.layout.header[places[name]] if self.has_header and name in places else name

    def error(self, row: int, cause: str) -> InputError:
        return InputError(f"{self.source}, line {self.lines[row]}: {cause}")

    def where(self, keep: ArrayLike) -> "Table":
        mask = np.asarray(keep, dtype=bool)
        flags = mask.tolist()
        cells = {name: list(compress(column, flags)) for name, column in self.cells.items()}
        return replace(self, lines=self.lines[mask], cells=cells)

    def text(self, name: str) -> list[str]:
        """A missing value is "" in a column that may have blanks, and an error in any other."""
        cells = self._raw(name)
        if MISSING.isdisjoint(cells):
            return list(cells)
        self._allow_blank(name, next(row for row, cell in enumerate(cells) if cell in MISSING))
        return ["" if cell in MISSING else cell for cell in cells]

    def codes(self, *names: str) -> tuple[list[str], list[NDArray[np.int64]]]:
        """The distinct values in order of first appearance, and each column as indexes of them."""
        columns = [self.text(name) for name in names]
        index: defaultdict[str, int] = defaultdict(count().__next__)
        in_order = map(index.__getitem__, chain.from_iterable(zip(*columns, strict=True)))
        codes = np.fromiter(in_order, np.int64, len(self) * len(names))
        return list(index), list(codes.reshape(-1, len(names)).T.copy())

    def numbers(
        self, name: str, low: float = -math.inf, high: float = math.inf
    ) -> NDArray[np.float64]:
        """A missing value is NaN in a column that may have blanks."""
        cells = self._raw(name)
        values = _plain_numbers(cells)
        if values is None:
            mark = decimal_mark(cells) or ("," if self.layout.separator == ";" else None)
            values = self._parsed(name, lambda cell: parse_number(cell, mark, max(-low, high)))
        for row in np.flatnonzero((values < low) | (values > high))[:1]:
            bound = f"below {low:g}" if values[row] < low else f"above {high:g}"
            raise self.error(int(row), f"{self.heading(name)}: {shown(cells[row])} is {bound}")
        return values

    def times(self, name: str) -> NDArray[np.float64]:
        """Seconds since 1970; plain numbers are seconds as they stand."""
        cells = self._raw(name)
        values = _plain_numbers(cells)
        if values is None and _mostly_counts(cells):
            values = self.numbers(name)
        try:
            values = None if values is None else counted_times(values, cells, self.heading(name))
        except ValueError as error:
            raise self.error(0, f"{self.heading(name)}: {error}") from None
        return self._parsed(name, time_parser(cells)) if values is None else values

    def _raw(self, name: str) -> list[str]:
        return self.cells[name] if name in self.cells else [""] * len(self)

    def _allow_blank(self, name: str, row: int) -> None:
        column = self.columns[name]
        if column.required and not column.blanks:
            raise self.error(row, f"no value for {self.heading(name)}")

    def _parsed(self, name: str, parse: Callable[[str], float]) -> NDArray[np.float64]:
        cells = self._raw(name)
        values = dict.fromkeys(cells, math.nan)
        for cell in values:
            if has_no_value(cell):
                self._allow_blank(name, cells.index(cell))
                continue
            try:
                values[cell] = parse(cell)
            except ValueError as error:
                raise self.error(cells.index(cell), f"{self.heading(name)}: {error}") from None
        return np.fromiter(map(values.__getitem__, cells), np.float64, len(cells))


def read_table(
    path: Path,
    columns: Sequence[Column],
    *,
    positional: Sequence[str] = (),
    any_header: bool = False,
    others: bool = False,
    allow_empty: bool = False,
) -> Table:
    """Read `columns` from a file.

    `positional` is their order in a file with no header, "" for a column to pass over; with
    `any_header` it also serves under a header of unknown names. `others` keeps the remaining
    columns of the header as text.
    """
    table = parse_table(
        read_text(path),
        str(path),
        columns,
        positional=positional,
        any_header=any_header,
        others=others,
    )
    if not len(table) and not allow_empty:
        raise InputError(f"{path}: holds no rows")
    return table


def parse_table(
    text: str,
    source: str,
    columns: Sequence[Column],
    *,
    positional: Sequence[str] = (),
    any_header: bool = False,
    others: bool = False,
    complain: Complain | None = None,
) -> Table:
    """`read_table` for text. `complain` is told of each row that cannot be split into cells."""

    def refuse(line: int, cause: str) -> None:
        raise InputError(f"{source}, line {line}: {cause}")

    text = (text if text.endswith("\n") else text + "\n").replace("\xa0", " ")
    text = unicodedata.normalize("NFC", text)
    layout = find_layout(text, source, columns, positional, any_header)
    layout = layout or Layout(",", [], {}, text.count("\n"))
    wanted = {column.name: column for column in columns}
    places = {name: index for name, index in layout.places.items() if name in wanted}
    unclaimed = {h: i for i, h in enumerate(layout.header) if h and i not in places.values()}
    extra = {h: i for h, i in unclaimed.items() if others and h not in wanted}
    halves = [i for h, i in unclaimed.items() if plain(h) in ("date", "day", "visitdate")][:1]
    indexes = [*places.values(), *extra.values(), *halves]
    split, lines = split_rows(text, layout, indexes, complain or refuse)
    guarded = "'" in text or '="' in text
    for index, raw in split.items():
        stripped = map(str.strip, raw)
        split[index] = list(map(unguarded, stripped) if guarded else stripped)
    cells = {name: split[index] for name, index in (places | extra).items()}
    for name in places:
        if not layout.header and not wanted[name].required and not any(cells[name]):
            del cells[name]
        elif wanted[name].kind == "text":
            cells[name] = whole_ids(cells[name])
        elif wanted[name].kind == "time" and halves and any(map(is_clock, cells[name][:10])):
            pairs = zip(split[halves[0]], cells[name], strict=True)
            cells[name] = [f"{date} {clock}".strip() for date, clock in pairs]
    wanted |= {heading: Column(heading, required=False) for heading in extra}
    table = Table(source, lines, tuple(extra), layout, wanted, cells)
    if "E+" in text:
        _refuse_rounded(table)
    return table.where(lines < lines[-1]) if ends_in_total(cells.values()) else table


def _refuse_rounded(table: Table) -> None:
    for name, cells in table.cells.items():
        if table.columns[name].required and table.columns[name].kind != "number":
            for cell in filter(is_rounded, cells):
                cause = f"a spreadsheet rounded this to {shown(cell)}; format the column as text"
                raise table.error(cells.index(cell), f"{table.heading(name)}: {cause}")


def _plain_numbers(cells: list[str]) -> NDArray[np.float64] | None:
    try:
        values = np.fromiter(map(float, cells), np.float64, len(cells))
    except ValueError:
        return None
    return values if np.isfinite(values).all() else None


def _mostly_counts(cells: list[str]) -> bool:
    sample = [cell for cell in cells[:: len(cells) // 200 + 1] if not has_no_value(cell)]
    counts = sum(cell.count(".") < 2 and not cell.strip("0123456789,.+ ") for cell in sample)
    return 2 * counts >= len(sample)
