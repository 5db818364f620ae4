"""Splits the rows of a table into columns of raw cells."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from smartsan.formats.layout import COMMENT_MARKS, SPACES, Layout, split_line

Cells = dict[int, list[str]]
Complain = Callable[[int, str], None]
_CHUNK = 2**20

# An area drawn as WKT is far longer than the csv module's default limit of 128 KB a cell.
csv.field_size_limit(16 * 2**20)


def split_rows(
    text: str, layout: Layout, wanted: Sequence[int], complain: Complain
) -> tuple[Cells, NDArray[np.int64]]:
    """The `wanted` columns, and each row's line. `complain` hears of rows that cannot be split."""
    start = 0
    for _ in range(layout.skip):
        start = text.index("\n", start) + 1
    columns: Cells = {index: [] for index in wanted}
    lines = [np.empty(0, np.int64)]
    line = layout.skip + 1
    quoted = text.find('"', start) >= 0
    while start < len(text):
        # Pieces bound the memory, and one odd line slows only its own. Quotes may span lines.
        end = len(text) if quoted else text.find("\n", start + _CHUNK) + 1 or len(text)
        piece = text[start:end]
        count = piece.count("\n")
        if not quoted and _split_regular(piece, count, layout, columns):
            lines.append(np.arange(line, line + count))
        else:
            lines.append(np.array(_split_any(piece, line, layout, columns, complain), np.int64))
        start, line = end, line + count
    return columns, np.concatenate(lines)


def _split_regular(piece: str, count: int, layout: Layout, columns: Cells) -> bool:
    """One `str.split` for all the rows, when each is a row of data and all are equally wide."""
    separator = layout.separator
    marked = piece.replace("\n", f"{separator}\0{separator}")
    cells = marked.split() if separator == SPACES else marked.split(separator)[:-1]
    width = cells.index("\0")
    step = width + 1
    if not width or len(cells) != count * step or cells[width::step].count("\0") != count:
        return False
    if layout.header and width != len(layout.header):
        return False
    firsts = set(map(str.strip, cells[::step]))
    if "" in firsts or (layout.header and layout.header[0] in firsts):
        return False
    if any(mark in piece and any(c.startswith(mark) for c in firsts) for mark in COMMENT_MARKS):
        return False
    for index, column in columns.items():
        column += cells[index::step] if index < width else [""] * count
    return True


def _split_any(
    piece: str, first_line: int, layout: Layout, columns: Cells, complain: Complain
) -> list[int]:
    lines = []
    header, width = layout.header, len(layout.header)
    needed = max(columns, default=0) + 1
    for line, cells in _records(piece, first_line, layout.separator, complain):
        first = cells[0].strip() if cells else ""
        if not first and not "".join(cells).strip():
            continue
        if first.startswith(COMMENT_MARKS) and (
            len(cells) < width or not header or first.startswith("# ") or layout.separator == SPACES
        ):
            continue
        if header and first == header[0] and [cell.strip() for cell in cells] == header:
            continue
        if header and len(cells) > width and "".join(cells[width:]).strip():
            cause = f"{len(cells)} cells under {width} headings"
            complain(line, f"{cause}; put quotes around a cell that holds {layout.separator!r}")
            continue
        if len(cells) < needed:
            cells += [""] * (needed - len(cells))
        for index, column in columns.items():
            column.append(cells[index])
        lines.append(line)
    return lines


def _records(
    piece: str, first_line: int, separator: str, complain: Complain
) -> Iterator[tuple[int, list[str]]]:
    if separator == SPACES or len(separator) > 1:
        for line, row in enumerate(piece.split("\n"), first_line):
            yield line, split_line(row, separator)
        return
    # The last line is one that only an unclosed quote can swallow.
    reader = csv.reader(io.StringIO(piece + "\0"), delimiter=separator, skipinitialspace=True)
    line = first_line
    try:
        for cells in reader:
            if cells and cells[-1].endswith("\0"):
                if cells != ["\0"]:
                    complain(line, "a quote opens here and never closes")
            elif reader.line_num + first_line - line > 1 and _swallows_rows(cells, separator):
                complain(line, "a quote opens here and closes only in a later row")
            else:
                yield line, cells
            line = first_line + reader.line_num
    except csv.Error as error:
        complain(line, f"cannot be read from here on: {error}")


def _swallows_rows(cells: list[str], separator: str) -> bool:
    """Whether a cell of several lines is really the end of one row and the start of another."""
    return len(cells) > 2 and any(
        "\n" in cell
        and cell.count(separator) == cell.count("\n") * (len(cells) - 1)
        and cell.partition("\n")[0].count(separator) == len(cells) - 1 - index
        and f"{separator} " not in cell
        for index, cell in enumerate(cells)
    )
