"""Finds a table in a file: its separator, its header, and the line on which its rows start."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from smartsan.formats.cells import shown
from smartsan.formats.columns import Column, locate, plain
from smartsan.formats.headerless import first_row
from smartsan.model.errors import InputError

SPACES = " "
SEPARATORS = ("\t", ";", "|", "::", ",", SPACES)
COMMENT_MARKS = ("#", "%", "//", "```")
MAX_PREAMBLE = 200
MAX_COLUMNS = 4096
_SAMPLE = 50


@dataclass(frozen=True)
class Layout:
    separator: str
    header: list[str]
    """Empty when the file has none."""
    places: dict[str, int]
    """The position of each column that was found."""
    skip: int
    """The lines before the first row."""


def split_line(line: str, separator: str) -> list[str]:
    if '"' not in line or len(separator) > 1:
        return line.split() if separator == SPACES else [c.strip() for c in line.split(separator)]
    if separator == SPACES:
        line = line.replace("\t", " ").strip()
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return [line]
    return [cell.strip() for cell in cells]


def find_layout(
    text: str, source: str, columns: Sequence[Column], positional: Sequence[str], any_header: bool
) -> Layout | None:
    """None for a file that holds nothing."""
    top = [found[0][:-1] for found in islice(re.finditer(".*\n", text), MAX_PREAMBLE + _SAMPLE)]
    separators: Sequence[str] = SEPARATORS
    if top and (declared := re.fullmatch(r'"?sep=(.)"?[,;\t]*', top[0], re.IGNORECASE)):
        separators, top[0] = [declared[1]], ""
    lines = {number: line for number, line in enumerate(top) if line.strip(' \t,;|"')}
    data = {number: line for number, line in lines.items() if not _is_comment(line)}
    if not data and len(top) < MAX_PREAMBLE + _SAMPLE:
        return None
    required = [column for column in columns if column.required]
    closest: Layout | None = None
    for layout in _headers(lines, data, separators, columns):
        if len(layout.header) > MAX_COLUMNS:
            raise InputError(f"{source}, line {layout.skip}: more than {MAX_COLUMNS} columns")
        if required and all(column.name in layout.places for column in required):
            return _without_twins(layout, source)
        if closest is None or len(layout.places) > len(closest.places):
            closest = layout
    if closest and not required:
        return _without_twins(closest, source)
    separator = _separator(list(data.values()), separators)
    rows = {number: _trimmed(split_line(line, separator)) for number, line in data.items()}
    widths = Counter(map(len, rows.values()))
    width = max(widths, key=lambda width: (widths[width], width), default=0)
    first = next((n for n, cells in rows.items() if len(cells) >= width), 0)
    found = Layout(separator, rows.get(first, []), {}, first + 1)
    places = {name: index for index, name in enumerate(positional) if name}
    start = first_row(rows, columns, places, separator == SPACES) if positional else None
    if start is not None and not _is_all_headings(rows[start], columns):
        # What stands above the rows and is as wide may be a header that names another order.
        header = next((rows[n] for n in rows if n < start and len(rows[n]) == width), [])
        named = locate(columns, header)
        in_order = all(places.get(name) == index for name, index in named.items())
        title = separator == SPACES and not named
        if not header or title or (any_header and in_order):
            return Layout(separator, [], places, start)
    if closest and (not positional or closest.skip <= found.skip):
        found = closest
    absent = next((c for c in required if c.name not in found.places), columns[0])
    advice = f"; name it one of: {', '.join(absent.spellings[:6])}" if absent.aliases else ""
    advice += f"; or say which with {absent.options}" * bool(absent.options)
    raise InputError(
        f"{source}, line {found.skip}: no column for {absent.name!r} among "
        f"{', '.join(map(shown, found.header[:12])) or 'the headings'}{advice}"
    )


def _is_all_headings(cells: list[str], columns: Sequence[Column]) -> bool:
    """`target,weight` is a header that lacks a column, and no edge between two nodes."""
    return len(locate(columns, cells)) == len(cells) > 1


def _is_comment(line: str) -> bool:
    return line.lstrip(' \t"').startswith(COMMENT_MARKS)


def _headers(
    lines: dict[int, str],
    data: dict[int, str],
    separators: Sequence[str],
    columns: Sequence[Column],
) -> Iterator[Layout]:
    """Each line that names a column and fits the rows below it, from the top."""
    words = {plain(spelling) for column in columns for spelling in column.spellings}
    for number, line in lines.items():
        below = [row for n, row in data.items() if n > number][:5]
        for separator in separators:
            header = split_line(line, separator)
            if number not in data and header and header[0] not in COMMENT_MARKS:
                header[0] = header[0].lstrip("#%/ ")
            elif number not in data and separator == SPACES:
                header = header[1:]
            if words.isdisjoint(map(plain, header[: MAX_COLUMNS + 1])):
                continue
            widths = [len(split_line(row, separator)) for row in below]
            places = locate(columns, header)
            # A title or a comment may hold the same words: "Trips from source to target".
            prose = number not in data or separator == SPACES or len(header) == 1
            if prose and len(places) < len(header) and len(header) not in widths:
                continue
            if len(header) > 1 and widths and max(widths) == 1 and len(places) < len(header):
                continue
            if number not in data and below and len(header) not in widths:
                continue
            if number not in data and below and locate(columns, split_line(below[0], separator)):
                continue
            yield Layout(separator, header, places, number + 1)


def _without_twins(layout: Layout, source: str) -> Layout:
    headings = Counter(heading.casefold() for heading in layout.header)
    for index in layout.places.values():
        if headings[layout.header[index].casefold()] > 1:
            raise InputError(
                f"{source}, line {layout.skip}: two columns are named "
                f"{shown(layout.header[index])}; rename one"
            )
    return layout


def _trimmed(cells: list[str]) -> list[str]:
    """A spreadsheet pads a title with empty cells."""
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _separator(lines: list[str], separators: Sequence[str]) -> str:
    """The first that splits most lines. Commas inside spaced numbers are decimal commas."""
    sample = lines[-_SAMPLE:]
    for separator in separators:
        split = [split_line(line, separator) for line in sample]
        if 2 * sum(len(cells) > 1 for cells in split) <= len(sample):
            continue
        if separator == "," and all(
            re.fullmatch(r"[^,]*[^,\s]\s+-?\d+,\d+(\s+[^,\s]+(,\d+)?)*\s*", line)
            for line in sample[1:] or sample
            if "," in line
        ):
            continue
        return separator
    return next((s for s in separators if sample and s in sample[-1]), separators[-1])
