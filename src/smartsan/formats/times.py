"""A column of times in any usual spelling, as seconds since 1970. With no offset a time is UTC."""

import math
import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import cache

import numpy as np
from numpy.typing import NDArray

from smartsan.formats.cells import shown

_EPOCH = datetime(1970, 1, 1)
_CLOCK = re.compile(
    r"(?:T|\bat |(?<![\d:+]))(\d\d?)[:h](\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*(?:([ap])\.?m\b\.?|Uhr)?"
    r"\s*(?:Z\b|UTC|GMT)?(?:([-+])(\d\d?):?(\d\d)?)?",
    re.IGNORECASE,
)
_NUMERIC_DATE = re.compile(r"(\d{1,4})([-/.]) ?(\d\d?)\2 ?(\d{1,4})\.?")
_COMPACT = re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?:\d{6})?")
_UNITS = {"s": 1, "ms": 0.001, "min": 60, "minutes": 60, "h": 3600, "hours": 3600, "days": 86400}
_SPREADSHEET_DAYS = (32_874, 54_789)  # 1990 to 2050, counted from 30 December 1899
_SPREADSHEET_EPOCH = 25_569


def is_clock(cell: str) -> bool:
    return bool(_CLOCK.fullmatch(cell))


def counted_times(
    values: NDArray[np.float64], cells: Sequence[str], heading: str
) -> NDArray[np.float64] | None:
    """Plain numbers as seconds, or None where they spell dates, like 20270104."""
    known = values[~np.isnan(values)]
    if not known.size:
        return values
    unit = re.search(r"[(\[](\w+)[)\]]", heading.lower())
    if unit and unit[1] in _UNITS:
        return values * _UNITS[unit[1]]
    if all(_COMPACT.fullmatch(cell) for cell in cells if cell):
        return None
    if _SPREADSHEET_DAYS[0] <= known.min() and known.max() <= _SPREADSHEET_DAYS[1]:
        if "date" in heading.lower():
            return np.round((values - _SPREADSHEET_EPOCH) * 86400)
        if (np.round(known, 3) != known).any():
            raise ValueError(
                f"{shown(cells[0])} may be seconds or a spreadsheet's count of days; "
                "format the column as dates, or name it 'date'"
            )
    # Seconds reach 1e11 in the year 5138, so such numbers are milli-, micro- or nanoseconds.
    scale = 10.0 ** (3 * np.searchsorted([1e11, 1e14, 1e17], np.abs(values), side="right"))
    return np.asarray(values / scale, dtype=np.float64)


def time_parser(cells: Sequence[str]) -> Callable[[str], float]:
    """Reads the cells of one column, whose dates together say whether day or month comes first."""

    @cache
    def orders() -> set[bool]:
        dates = filter(None, map(_NUMERIC_DATE.fullmatch, {_split(cell)[0] for cell in cells}))
        pairs = [(int(date[1]), int(date[3])) for date in dates if len(date[1]) <= 2]
        return {first > 12 for first, second in pairs if (first > 12) != (second > 12)}

    @cache
    def midnight(date: str) -> float:
        return (_date(date, orders) - _EPOCH).total_seconds()

    def parse(cell: str) -> float:
        try:
            return _iso(cell)
        except ValueError:
            pass
        if cell.replace(".", "", 1).isdecimal() and 9 <= len(cell.partition(".")[0]) <= 10:
            return float(cell)
        date, clock = _split(cell)
        try:
            return midnight(date) + (_seconds(clock) if clock else 0)
        except _Ambiguous as doubt:
            raise ValueError(f"{shown(cell)} {doubt}; write dates as 2027-01-31") from None
        except (ValueError, OverflowError):
            raise ValueError(
                f"{shown(cell)} is not a date and time such as 2027-01-31T08:00:00+01:00"
            ) from None

    return parse


class _Ambiguous(Exception):
    pass


def _iso(cell: str) -> float:
    if cell[4:5] != "-":
        if not _COMPACT.fullmatch(cell.replace("T", "").rstrip("Z")):
            raise ValueError
        if cell[8:9].isdigit():
            cell = f"{cell[:8]}T{cell[8:]}"
    time = datetime.fromisoformat(cell)
    return (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp()


def _split(cell: str) -> tuple[str, re.Match[str] | None]:
    clock = _CLOCK.search(cell)
    date = f"{cell[: clock.start()]} {cell[clock.end() :]}" if clock else cell
    return " ".join(date.split()).strip(" ,"), clock


def _seconds(clock: re.Match[str]) -> float:
    hour, minute, second = int(clock[1]), int(clock[2]), float((clock[3] or "0").replace(",", "."))
    if hour * 60 + minute > (779 if clock[4] else 1440) or minute > 59 or math.floor(second) > 60:
        raise ValueError
    if clock[4]:
        hour = hour % 12 + 12 * (clock[4].lower() == "p")
    offset = int(clock[6] or 0) * 3600 + int(clock[7] or 0) * 60
    return hour * 3600 + minute * 60 + second + (offset if clock[5] == "-" else -offset)


def _date(text: str, orders: Callable[[], set[bool]]) -> datetime:
    found = _NUMERIC_DATE.fullmatch(text)
    if not found:
        return _date_in_words(text)
    first, second, third = int(found[1]), int(found[3]), int(found[4])
    if len(found[1]) == 4:
        return datetime(first, second, third)
    if len(found[4]) not in (2, 4):
        raise ValueError
    year = third if len(found[4]) == 4 else third + (2000 if third < 69 else 1900)
    # Dates with dots put the day first wherever they are used.
    day_first = orders() or ({True} if found[2] == "." or first == second else set())
    if len(day_first) > 1:
        raise _Ambiguous("is in a column that puts now the day and now the month first")
    if not day_first:
        raise _Ambiguous("may have the day or the month first")
    return datetime(year, second, first) if True in day_first else datetime(year, first, second)


def _date_in_words(text: str) -> datetime:
    from dateutil.parser import parse

    if not re.search("[A-Za-z]{3}", text) or len(text) > 64:
        raise ValueError
    # dateutil fills in what is missing from `default`, so a whole date is one that ignores it.
    one, other = (parse(text, default=datetime(2000 + 4 * n, 1 + 2 * n, 1 + n)) for n in (0, 1))
    if one != other or one.tzinfo:
        raise ValueError
    return one
