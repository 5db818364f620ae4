"""Shows events: as JSON lines, or as a calm log for a person."""

import os
import sys
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

import orjson

from smartsan.model.text import printable

Event = dict[str, Any]
COLOURS = {"recommendation": 32, "group_joined": 36, "group_left": 33, "error": 31, "ready": 1}
LINES_PER_SECOND = {"registered": 3, "group_joined": 6, "group_left": 3, "object_state": 2}
OTHER_LINES_PER_SECOND = 25
ALWAYS = ("message", "ready", "finished")


def write(line: bytes) -> None:
    try:
        while line:
            line = line[os.write(1, line) :]
    except BrokenPipeError:  # as in `smartsan simulate | head`; children stop with this process
        os._exit(0)
    except OSError:  # a full disk loses log lines, but must not end the society
        pass


def json_lines(event: Event) -> None:
    write(orjson.dumps(event, option=orjson.OPT_APPEND_NEWLINE))


class CalmLog:
    """Shows the events that have a text. A burst of one kind is cut short, and counted."""

    def __init__(self, virtual_time: bool = False) -> None:
        self.virtual_time = virtual_time
        self.colour = sys.stdout.isatty() and "NO_COLOR" not in os.environ
        self.second = 0
        self.seen: Counter[str] = Counter()

    def __call__(self, event: Event) -> None:
        kind = event["event"]
        if not event.get("text"):
            return
        stamp = event["time"][5:16].replace("T", " ") if self.virtual_time else time.strftime("%X")
        second = hash(stamp) if self.virtual_time else int(time.monotonic())
        if second != self.second:
            for other, count in self.seen.items():
                if (more := count - _allowance(other)) > 0:
                    self.line(stamp, "", f"and {more:,} more {other.replace('_', ' ')}", 2)
            self.second, self.seen = second, Counter()
        self.seen[kind] += kind not in ALWAYS
        if self.seen[kind] <= _allowance(kind):
            self.line(stamp, kind.partition("_")[0], event["text"], COLOURS.get(kind, 0))
            if "traceback" in event:
                print("\n".join(map(printable, event["traceback"].split("\n"))), file=sys.stderr)

    def line(self, stamp: str, label: str, text: str, colour: int) -> None:
        label = f"\033[{colour}m{label:<14}\033[0m" if self.colour else f"{label:<14}"
        write(f"{stamp}  {label}  {printable(text)}\n".encode())


def _allowance(kind: str) -> int:
    return LINES_PER_SECOND.get(kind, OTHER_LINES_PER_SECOND)


def console(as_json: bool, virtual_time: bool = False) -> Callable[[Event], None]:
    return json_lines if as_json else CalmLog(virtual_time)
