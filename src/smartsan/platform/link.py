"""A host's channels to all other hosts, over its one XMPP connection."""

import asyncio
import secrets
import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from smartsan.platform.channel import BACKLOG_BYTES, SILENT_AFTER, WINDOW, Channel, Frame
from smartsan.platform.connection import Connection
from smartsan.platform.sealing import seal, unseal

BEAT_EVERY = 0.5
GIVE_UP_AFTER = 5.0
"""Requests for a host that has been silent this long fail, and new ones are refused."""


class Link:
    def __init__(self, connection: Connection, secret: str, peers: Iterable[str]) -> None:
        self.connection, self.account, self._secret = connection, connection.account, secret
        self.boot = f"{time.time_ns() // 1_000_000:011x}{secrets.token_hex(4)}"
        self.on_batch: Callable[[str, Any], None] = lambda peer, batch: None
        self.on_restart: Callable[[str], None] = lambda peer: None
        self.status: Callable[[], dict[str, Any]] = dict
        self.channels: dict[str, Channel] = {}
        self.behind: set[str] = set()
        """Senders that can wait do so for these hosts, well before messages are refused."""
        self._loop = asyncio.get_running_loop()
        self._started = self._last_beat = self._loop.time()
        self._ack_timer: asyncio.TimerHandle | None = None
        connection.on_frame, connection.on_connect = self._frame, self.beat
        for peer in peers:
            if peer != self.account:
                self.channel(peer)

    def channel(self, peer: str) -> Channel:
        if peer not in self.channels:
            self.channels[peer] = Channel(
                self.boot,
                partial(self._transmit, peer),
                lambda batch: self.on_batch(peer, batch),
                lambda: self.on_restart(peer),
                self._loop.time,
            )
        return self.channels[peer]

    def living(self) -> dict[str, dict[str, Any]]:
        """The status of each host that was heard lately."""
        since = self._loop.time() - SILENT_AFTER
        return {peer: c.status for peer, c in self.channels.items() if c.heard > since}

    def reachable(self, peer: str) -> bool:
        heard = max(self.channel(peer).heard, self._started)
        return self._loop.time() - heard < GIVE_UP_AFTER

    def congested(self, peer: str) -> bool:
        return self.channel(peer).backlog > BACKLOG_BYTES

    def send(self, peer: str, batch: Any) -> None:
        channel = self.channel(peer)
        channel.send(batch)
        if channel.backlog > BACKLOG_BYTES // 8:
            self.behind.add(peer)

    def beat(self) -> None:
        now = self._loop.time()
        if now - self._last_beat > SILENT_AFTER:  # this process stood still; the others may be fine
            self._started = now
        self._last_beat = now
        status = self.status()
        for channel in self.channels.values():
            channel.own_status = status
            channel.beat()

    def _transmit(self, peer: str, frame: Frame) -> None:
        self.connection.send_text(peer, seal(self._secret, self.account, peer, frame))

    def _frame(self, text: str) -> None:
        opened = unseal(self._secret, self.account, text)
        if opened is None:
            return
        channel = self.channel(opened[0])
        channel.receive(opened[1])
        if channel.backlog <= BACKLOG_BYTES // 8:
            self.behind.discard(opened[0])
        if channel.owed >= WINDOW // 2:
            channel.acknowledge()
        elif channel.owed and self._ack_timer is None:
            self._ack_timer = self._loop.call_later(0.05, self._acknowledge)

    def _acknowledge(self) -> None:
        """Most acknowledgements ride on a reply. These found none."""
        self._ack_timer = None
        for channel in self.channels.values():
            if channel.owed:
                channel.acknowledge()
