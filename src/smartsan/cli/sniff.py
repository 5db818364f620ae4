"""The message viewer for a terminal."""

import math
import shutil
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import islice
from queue import SimpleQueue
from typing import Annotated, Any

import typer

from smartsan.cli.connection import DEFAULT_DATA, DataOption, TokenOption, UrlOption
from smartsan.cli.output import JsonOption, note
from smartsan.cli.sequence_diagram import SequenceDiagram
from smartsan.model.errors import SocietyError

Event = dict[str, Any]
HELD_SECONDS = 0.3

app = typer.Typer()


def _sent(message: Event) -> tuple[datetime, bool]:
    return datetime.fromisoformat(message["time"]), "in_reply_to" in message


def in_order(events: Iterable[Event], seconds: float = math.inf) -> Iterator[Event]:
    """The messages among `events`, as they were sent.

    Each host reports its own, so an answer can arrive before its request. A message is therefore
    held for a moment, and those that come meanwhile may pass it.
    """
    inbox: SimpleQueue[Event | Exception] = SimpleQueue()

    def listen() -> None:
        try:
            for event in events:
                if event["event"] == "message":
                    inbox.put(event)
            inbox.put(SocietyError(503, "the society ended the stream of messages"))
        except Exception as error:
            inbox.put(error)

    threading.Thread(target=listen, daemon=True).start()
    end, held = time.monotonic() + seconds, list[Event]()
    while True:
        time.sleep(HELD_SECONDS)
        came = [inbox.get() for _ in range(inbox.qsize())]
        failure = came.pop() if came and isinstance(came[-1], Exception) else None
        over = failure is not None or time.monotonic() >= end
        ripe = max(map(_sent, held), default=None)
        held = sorted([*held, *(one for one in came if isinstance(one, dict))], key=_sent)
        due = len(held) if over else sum(ripe is not None and _sent(one) <= ripe for one in held)
        yield from held[:due]
        del held[:due]
        if isinstance(failure, Exception):
            raise failure
        if over:
            return


@app.command()
def sniff(
    agents: Annotated[
        list[str] | None,
        typer.Argument(metavar="[AGENT]...", help="Such as df or device/ann. By default all."),
    ] = None,
    user: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="All of this user's agents.")
    ] = None,
    thing: Annotated[
        list[str] | None,
        typer.Option("--object", metavar="ID", help="All of this object's agents."),
    ] = None,
    conversation: Annotated[str | None, typer.Option(metavar="ID", help="Only this one.")] = None,
    count: Annotated[int | None, typer.Option("-n", min=1, help="Stop after so many.")] = None,
    duration: Annotated[
        str | None, typer.Option("--for", metavar="DURATION", help="Stop after this long.")
    ] = None,
    data: DataOption = DEFAULT_DATA,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show the agents' FIPA messages as a sequence diagram, as they are sent."""
    from smartsan.cli.console import json_lines, write
    from smartsan.client import Client
    from smartsan.model.owners import object_owner, user_owner
    from smartsan.model.times import parse_duration
    from smartsan.platform.names import agents_of

    seconds = math.inf if duration is None else parse_duration(duration)
    owners = [*map(user_owner, user or ()), *map(object_owner, thing or ())]
    chosen = [*(agents or ()), *(name for owner in owners for name in agents_of(owner))]
    events = Client(url, token, data).events(messages=True, agent=chosen, conversation=conversation)
    diagram = SequenceDiagram(None if conversation else chosen)
    note(f"Watching {', '.join(chosen) or 'all agents'}. Ctrl-C stops.")
    try:
        for message in islice(in_order(events, seconds), count):
            if as_json:
                json_lines(message)
                continue
            width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
            write("".join(f"{line[:width]}\n" for line in diagram.lines(message)).encode())
    except KeyboardInterrupt:
        pass
