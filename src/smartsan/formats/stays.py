"""Visits with a start and an end or a duration, or check-ins with one time."""

import re
from pathlib import Path

import numpy as np

from smartsan.formats.columns import PLACE, TIME, USER
from smartsan.formats.table import Column, read_table
from smartsan.model.stays import StayLog, check_in_ends
from smartsan.model.times import HOUR, MINUTE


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
_UNITS = {"s": 1.0, "sec": 1.0, "seconds": 1.0, "min": MINUTE, "mins": MINUTE, "minutes": MINUTE}
_UNITS |= {"h": HOUR, "hours": HOUR}
_LENGTHS = [
    f"{name} {unit}" for name in ("duration", "dwell time", "stay") for unit in ("", *_UNITS)
]
_LENGTH = Column("duration", (*_LENGTHS, "seconds", "minutes", "hours"), "number", required=False)


def read_stays(path: Path, stay: float = HOUR) -> StayLog:
    """A row with no end is a check-in: it lasts `stay` seconds, or until that user's next row."""
    table = read_table(path, [USER, PLACE, _START, _END, _LENGTH])
    (users, (user,)), (places, (place,)) = table.codes("user"), table.codes("place")
    start, end = table.times("start"), table.times("end")
    if "duration" in table and "end" not in table:
        unit = _UNITS.get(re.findall("[a-z]+", table.heading("duration").lower())[-1])
        if unit is None:
            raise table.error(0, "the durations need a unit in their heading, as in duration (min)")
        end = start + unit * table.numbers("duration", low=0)
    for row in np.flatnonzero(end < start)[:1]:
        raise table.error(int(row), "the visit ends before it starts")
    end = np.where(np.isnan(end), check_in_ends(user, start, stay), end)
    return StayLog(users, places, user, place, start, end)
