"""Contact traces: SocioPatterns' rows, The ONE's events, and tables with a header."""

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from smartsan.formats.columns import TIME, plain
from smartsan.formats.table import Column, Table, parse_table
from smartsan.formats.text import read_text
from smartsan.model.contacts import Trace, merge_sightings
from smartsan.model.errors import InputError

SLOT_S = 20.0
"""How long a sighting lasts when the file does not say: SocioPatterns' resolution."""

_PARTIES = ("node", "user", "person", "device", "id", "host")
_A = Column("a", (*(p + end for p in _PARTIES for end in "1a"), "i", "source", "u", *_PARTIES))
_B = Column(
    "b", (*(p + end for p in _PARTIES for end in "2b"), "j", "target", "v", "peer", "other")
)
_START = Column("time", ("start", "start time", "begin", "time start", *TIME.aliases), "time")
_END = Column("end", ("end time", "stop", "until", "time end"), "time", required=False)
DURATION = Column("duration", ("duration s", "seconds", "length"), "number", required=False)
_STATE = Column("state", ("status",), required=False)
_CLASSES = Column("class a", required=False), Column("class b", required=False)
_EVENT = re.compile(r"^\W*[\d.,]+\W+CONN\W", re.MULTILINE | re.IGNORECASE)
_UNIT_S = {"s": 1.0, "sec": 1.0, "seconds": 1.0, "min": 60.0, "minutes": 60.0, "h": 3600.0}


def read_trace(path: Path) -> Trace:
    """Nodes are sorted by id, so the order of the rows does not matter."""
    text = read_text(path)
    if _EVENT.search(text, endpos=100_000):
        columns = [_START, Column("event"), _A.optional(), _B.optional(), _STATE]
        table = parse_table(text, str(path), columns, positional=[c.name for c in columns])
        table = table.where([event.upper() == "CONN" for event in table.text("event")])
    else:
        columns = [_START, _A, _B, _END, DURATION, _STATE, *_CLASSES]
        order = ("time", "a", "b", *(column.name for column in _CLASSES))
        table = parse_table(text, str(path), columns, positional=order)
    if not len(table):
        raise InputError(f"{path}: holds no contacts")
    ids, ends = table.codes("a", "b")
    a, b = np.argsort(np.argsort(ids))[np.array(ends)]
    for row in np.flatnonzero((a == b) | ("" in ids) & (np.minimum(a, b) == 0))[:1]:
        raise table.error(int(row), "a contact needs two different nodes")
    time = table.times("time")
    if "state" in table:
        rows, end = _ups_and_downs(table, np.minimum(a, b) * len(ids) + np.maximum(a, b), time)
        return merge_sightings(sorted(ids), a[rows], b[rows], time[rows], end)
    return merge_sightings(sorted(ids), a, b, *_intervals(table, time))


def write_one(trace: Trace, path: Path) -> None:
    """The ONE's `time CONN a b up|down` events, into a new file."""
    for node in trace.nodes:
        if node.split() != [node]:
            raise InputError(f"{path}: The ONE's format cannot hold the id {node!r}")
    events = sorted(
        (time, goes_down, a, b)
        for a, b, start, end in trace
        for goes_down, time in ((False, start), (True, end))
    )
    lines = (f"{time} CONN {a} {b} {'down' if down else 'up'}\n" for time, down, a, b in events)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.writelines(lines)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def durations(table: Table) -> NDArray[np.float64]:
    """The `DURATION` column in seconds. Its heading may name a unit: `duration (min)`."""
    unit = re.search(r"[(\[](.*)[)\]]", table.heading("duration").lower())
    if unit and unit[1] not in _UNIT_S:
        raise table.error(0, f"{table.heading('duration')}: give it in s, min or h")
    return table.numbers("duration", low=0) * _UNIT_S[unit[1] if unit else "s"]


def _intervals(
    table: Table, time: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    if not table.has_header:
        fourth = set(table.text("class a")) if "class b" not in table else {""}
        if all(re.fullmatch(r"[\d.,]+|up|down", cell.lower()) for cell in fourth):
            raise table.error(
                0, "cannot tell what the four columns are; add a header such as start,end,a,b"
            )
        return time - SLOT_S, time
    if "end" in table:
        end = table.times("end")
    elif "duration" in table:
        end = time + durations(table)
    elif [plain(table.heading(name)) for name in ("time", "a", "b")] == ["t", "i", "j"]:
        return time - SLOT_S, time
    else:
        end = time + SLOT_S
    for row in np.flatnonzero(end < time)[:1]:
        raise table.error(int(row), "the contact ends before it starts")
    return time, np.where(np.isnan(end), time + SLOT_S, end)


def _ups_and_downs(
    table: Table, pairs: NDArray[np.intp], time: NDArray[np.float64]
) -> tuple[list[int], list[float]]:
    """The row on which each contact comes up, and its end. One left up ends with the trace."""
    states, pair = table.text("state"), pairs.tolist()
    up: dict[int, int] = {}
    ends: dict[int, float] = {}
    for row in np.argsort(time, kind="stable").tolist():
        state = states[row].lower()
        if state == "up":
            up.setdefault(pair[row], row)
        elif state != "down":
            raise table.error(row, "the state must be up or down")
        elif pair[row] in up:
            ends[up.pop(pair[row])] = time[row]
    last = time.max()
    ends |= {row: max(last, time[row] + SLOT_S) for row in up.values()}
    if not ends:
        raise InputError(f"{table.source}: no contact comes up")
    return list(ends), list(ends.values())
