"""One host's conversation with one other: in order, acknowledged, resent, and never twice.

It does no I/O. Frames go in through `receive`, and come out through the `transmit` callback.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import orjson

FRAME_BYTES = 96_000
"""The most that a stanza carries: 128 kB in base64, half of what servers usually allow."""
WINDOW = 16
RESEND_AFTER = 1.0
SILENT_AFTER = 3.0
"""A host that says nothing for this long makes the society not ready."""
BACKLOG_BYTES = 64_000_000


class Frame(NamedTuple):
    boot: str
    """The sender's run. Each start of a host draws a new one, which sorts after the last."""
    addressed: str
    """The receiver's run, as the sender knows it. Frames for another run are never acted on."""
    number: int
    """Rises with every frame, resent ones too, so a frame that does not raise it is a replay."""
    ack: int
    seq: int
    """The place of `data` in the stream, from 1; 0 when there is none."""
    last: bool
    status: dict[str, Any] | None
    data: bytes


@dataclass
class _Run:
    """The state of the exchange with one run of the peer."""

    number: int = 0
    received: int = 0
    parts: list[bytes] = field(default_factory=list)
    sent: int = 0
    unacked: deque[tuple[int, bool, bytes]] = field(default_factory=deque)


class Channel:
    def __init__(
        self,
        boot: str,
        transmit: Callable[[Frame], None],
        deliver: Callable[[Any], None],
        on_restart: Callable[[], None],
        clock: Callable[[], float],
    ) -> None:
        self._boot, self._clock = boot, clock
        self._transmit, self._deliver, self._on_restart = transmit, deliver, on_restart
        self._ended: set[str] = set()
        self._peer = ""
        self._run = _Run()
        self._count = 0
        self._waiting: deque[tuple[bool, bytes]] = deque()
        self._progress = 0.0
        self.own_status: dict[str, Any] = {}
        self.status: dict[str, Any] = {}
        self.heard = -float("inf")
        self.backlog = 0
        self.owed = 0
        """Frames received and not yet acknowledged."""

    def send(self, batch: Any) -> None:
        data = orjson.dumps(batch)
        self.backlog += len(data)
        for start in range(0, len(data), FRAME_BYTES):
            end = start + FRAME_BYTES
            self._waiting.append((end >= len(data), data[start:end]))
        self._fill_window()

    def beat(self) -> None:
        """Say that this host lives, and resend what the peer has not acknowledged for a while."""
        self.acknowledge(self.own_status)
        stalled = self._clock() - self._progress > RESEND_AFTER
        if self._run.unacked and stalled and self.heard > self._progress:
            self._progress = self._clock()
            for seq, last, data in self._run.unacked:
                self._frame(self._peer, seq, last, None, data)

    def acknowledge(self, status: dict[str, Any] | None = None) -> None:
        self._frame(self._peer, 0, False, status, b"")

    def receive(self, frame: Frame) -> None:
        if frame.addressed != self._boot:
            self._frame(frame.boot, 0, False, self.own_status, b"")
            return
        if frame.boot != self._peer:
            # A run that sorts earlier is a late frame, unless the peer's clock was set back.
            late = frame.boot < self._peer and self._clock() - self.heard < SILENT_AFTER
            if late or frame.boot in self._ended:
                return
            self._switch(frame.boot)
        run = self._run
        if frame.number <= run.number:
            return
        run.number, self.heard = frame.number, self._clock()
        if frame.status is not None:
            self.status = frame.status
        while run.unacked and run.unacked[0][0] <= frame.ack:
            self.backlog -= len(run.unacked.popleft()[2])
            self._progress = self.heard
        self.owed += bool(frame.seq)
        if frame.seq == run.received + 1:
            run.received += 1
            run.parts.append(frame.data)
            if frame.last:
                data, run.parts = b"".join(run.parts), []
                self._deliver(orjson.loads(data))
        self._fill_window()

    def _switch(self, boot: str) -> None:
        """What was meant for the peer's earlier run is dropped, and its senders are told so."""
        earlier, self._peer, self._run, self.status = self._peer, boot, _Run(), {}
        if earlier:
            self._ended.add(earlier)
            self._waiting.clear()
            self.backlog = 0
            self._on_restart()
        self.acknowledge(self.own_status)

    def _fill_window(self) -> None:
        run = self._run
        while self._peer and self._waiting and len(run.unacked) < WINDOW:
            if not run.unacked:
                self._progress = self._clock()
            run.sent += 1
            last, data = self._waiting.popleft()
            run.unacked.append((run.sent, last, data))
            self._frame(self._peer, run.sent, last, None, data)

    def _frame(
        self, to: str, seq: int, last: bool, status: dict[str, Any] | None, data: bytes
    ) -> None:
        self._count += 1
        ack = 0
        if to == self._peer:
            ack, self.owed = self._run.received, 0
        self._transmit(Frame(self._boot, to, self._count, ack, seq, last, status, data))
