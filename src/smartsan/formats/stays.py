"""Visits with a start and an end or a duration, or check-ins with one time."""

from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from smartsan.formats.columns import PLACE, TIME, USER
from smartsan.formats.table import Column, read_table
from smartsan.formats.traces import DURATION, durations
from smartsan.model.stays import StayLog, check_in_ends
from smartsan.model.times import HOUR


def _timed(*names: str) -> tuple[str, ...]:
    return tuple(name + end for name in names for end in ("", " time", " at", " date", " utc"))


_START = Column(
    "start",
    (
        *_timed("start", "started", "begin", "from", "enter", "entered", "entry", "arrival"),
        *_timed("arrive", "arrived", "check-in", "time start", "time in"),
        *TIME.spellings,
    ),
    "time",
)
_END = Column(
    "end",
    (
        *_timed("end", "ended", "stop", "to", "until", "exit", "leave", "left", "departure"),
        *_timed("depart", "departed", "finish", "finished", "check-out", "time end", "time out"),
    ),
    "time",
    required=False,
)
_LENGTHS = product(("duration", "dwell time"), ("", "s", "seconds", "min", "minutes", "h", "hours"))
_LENGTH = replace(DURATION, aliases=(*map(" ".join, _LENGTHS), "seconds", "minutes", "hours"))


def read_stays(path: Path, stay: float = HOUR) -> StayLog:
    """A row with no end is a check-in: it lasts `stay` seconds, or until that user's next row."""
    table = read_table(path, [USER, PLACE, _START, _END, _LENGTH])
    (users, (user,)), (places, (place,)) = table.codes("user"), table.codes("place")
    start, end = table.times("start"), table.times("end")
    if "duration" in table and "end" not in table:
        if not table.heading("duration").endswith((")", "]")):
            raise table.error(0, "the durations need a unit in brackets, as in duration (min)")
        end = start + durations(table)
    for row in np.flatnonzero(end < start)[:1]:
        raise table.error(int(row), "the visit ends before it starts")
    end = np.where(np.isnan(end), check_in_ends(user, start, stay), end)
    return StayLog(users, places, user, place, start, end)
