"""Brings the events of all hosts, and on request their messages, to whoever watches a front."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from smartsan.platform.events import Event
from smartsan.platform.host import Host
from smartsan.platform.link import Link
from smartsan.platform.spade_internals import Envelope

BACKLOG = 10_000


@dataclass(eq=False)
class Watcher:
    """One that falls `BACKLOG` events behind misses some."""

    messages: bool
    events: asyncio.Queue[Event] = field(default_factory=lambda: asyncio.Queue(BACKLOG))


class Watch:
    def __init__(self, host: Host, link: Link) -> None:
        self._host, self._link = host, link
        self._watchers: set[Watcher] = set()
        self._peers: list[str] = []
        self._outgoing: list[Event] = []
        self.verbose: Callable[[Event], None] | None = None
        """Is given an event for every message that this host's agents send."""
        host.log.sinks.append(self._share)
        host.on_events = self._show

    @contextmanager
    def watching(self, messages: bool) -> Iterator[Watcher]:
        self._watchers.add(watcher := Watcher(messages))
        self.tune()
        self._link.beat()
        try:
            yield watcher
        finally:
            self._watchers.discard(watcher)

    def wanted(self) -> dict[str, bool]:
        return {"watch": bool(self._watchers), "sniff": any(w.messages for w in self._watchers)}

    def tune(self) -> None:
        """Do only the work that somebody wants."""
        living = self._link.living()
        self._peers = [peer for peer, status in living.items() if status.get("watch")]
        sniffed = any(status.get("sniff") for status in (self.wanted(), *living.values()))
        self._host.tap = self._sniff if sniffed or self.verbose else None

    def _sniff(self, message: Envelope) -> None:
        log = self._host.log
        event = log.message(message.origin, message.receiver, message.metadata, message.content)
        self._share(event)
        if self.verbose:
            self.verbose(event)

    def _share(self, event: Event) -> None:
        if self._watchers:
            self._show([event])
        if self._peers:
            if not self._outgoing:
                self._host.loop.call_later(0.05, self._send)
            self._outgoing.append(event)

    def _send(self) -> None:
        events, self._outgoing = self._outgoing, []
        for peer in self._peers:
            if peer not in self._link.behind:
                self._link.send(peer, {"events": events})

    def _show(self, events: list[Event]) -> None:
        for watcher in self._watchers:
            for event in events:
                if (watcher.messages or event["event"] != "message") and not watcher.events.full():
                    watcher.events.put_nowait(event)
