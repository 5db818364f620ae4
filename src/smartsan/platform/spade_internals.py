"""SPADE's message, behaviour and agent, fitted to live in a host.

Every use of one of SPADE's private names is in this file.
"""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING, Any

import spade.behaviour
from slixmpp import JID
from spade.agent import Agent
from spade.behaviour import CyclicBehaviour, FSMBehaviour
from spade.message import Message
from spade.template import Template

from smartsan.platform import names
from smartsan.platform.mailbox import Mailbox

if TYPE_CHECKING:
    from smartsan.platform.host import Host

MAILBOX_LIMIT = 1000
RUNS_PER_TURN = 64
_UNREAD = asyncio.Event()
"""For FSMBehaviour, which clears an event of each state that it has run."""
Wire = tuple[str, str, str, dict[str, str], str | None]


def _name(address: JID | str | None) -> str:
    jid = address if isinstance(address, JID) else JID(address or "")
    return names.from_node(jid.node) if jid.domain == names.HOSTED_DOMAIN else ""


class Envelope(Message):
    """A SPADE message between named agents. Its JIDs are only built when they are read."""

    __slots__ = ("origin", "receiver")

    def __init__(
        self,
        receiver: str,
        origin: str,
        body: str,
        metadata: dict[str, str],
        thread: str | None = None,
    ) -> None:
        self.receiver = receiver
        self.origin = origin
        self._body = body
        self._metadata = metadata
        self._thread = thread
        self.sent = False

    @classmethod
    def of(cls, message: Message, origin: str) -> "Envelope":
        """A copy of `message` from `origin`, whichever sender it claims."""
        receiver = message.receiver if isinstance(message, Envelope) else _name(message._to)
        return cls(receiver, origin, message._body or "", message._metadata.copy(), message._thread)

    @property
    def metadata(self) -> dict[str, str]:
        return self._metadata

    @property
    def content(self) -> str:
        return self._body or ""

    @property
    def to(self) -> JID:
        return JID(names.to_jid(self.receiver))

    @to.setter
    def to(self, jid: JID | str | None) -> None:
        self.receiver = _name(jid)

    @property
    def sender(self) -> JID:
        return JID(names.to_jid(self.origin))

    @sender.setter
    def sender(self, jid: JID | str | None) -> None:
        self.origin = _name(jid)

    def make_reply(self) -> "Envelope":
        return Envelope(
            self.origin, self.receiver, self._body or "", self._metadata.copy(), self._thread
        )

    def wire(self) -> Wire:
        return self.receiver, self.origin, self._body or "", self._metadata, self._thread

    def __str__(self) -> str:
        return f"<message from={self.origin!r} to={self.receiver!r}>"


async def _nothing() -> None:
    pass


class HostedBehaviour(CyclicBehaviour):
    """A behaviour that is logged and restarted when it raises, and that costs nothing while idle.

    `receive()` blocks until a message comes; `receive(0)` only looks.
    """

    __slots__ = ()
    agent: Any
    queue: Any

    def __init__(self) -> None:
        # SPADE's own constructor builds a threading.Event, which is most of an idle agent's size.
        self.agent = self.template = self.queue = self.presence = self.web = None
        self._force_kill = False  # type: ignore[assignment]
        self._exit_code = 0
        self.is_running = False
        for hook in ("on_start", "on_end"):
            if getattr(type(self), hook) is getattr(CyclicBehaviour, hook):
                setattr(self, hook, _nothing)

    def set_agent(self, agent: "HostedAgent") -> None:
        self.agent = agent
        self.queue = self.queue or Mailbox(agent.mailbox_limit)
        self._force_kill, self._is_done = False, _UNREAD  # type: ignore[assignment]

    def match(self, message: Envelope) -> bool:  # type: ignore[override]
        template = self.template
        if template is None:
            return True
        if type(template) is Template and not (
            template._body or template._thread or template._to.domain or template._sender.domain
        ):
            return template._metadata.items() <= message._metadata.items()
        return bool(template.match(message))

    def has_work(self) -> bool:
        """While this is false the behaviour holds no task. `wake` gives it one again."""
        return True

    def start(self) -> None:
        self.is_running = True
        self.agent.tasks[self] = self.agent.loop.create_task(self._supervise(first=True))

    def wake(self) -> None:
        if self.is_running and self not in self.agent.tasks:
            self.agent.tasks[self] = self.agent.loop.create_task(self._supervise(first=False))

    async def _supervise(self, first: bool) -> None:
        runs, pause = 0, 0.05
        try:
            while not self._force_kill:
                try:
                    if first:
                        await self.on_start()
                        first = False
                    if not self.has_work():
                        return
                    if self._done():
                        break
                    await self._run()
                    pause = 0.05
                except Exception as error:
                    self.agent.host.log.error(self.agent.name, type(self).__name__, error)
                    await asyncio.sleep(pause)
                    pause = min(2 * pause, 5)
                runs += 1
                if runs % RUNS_PER_TURN == 0 or (not self.queue.qsize() and self.has_work()):
                    await asyncio.sleep(0)
        except asyncio.CancelledError:
            if not self._force_kill:
                raise
        finally:
            del self.agent.tasks[self]
        self._retire()
        await self.on_end()

    def _retire(self) -> None:
        self.is_running, self._force_kill = False, True  # type: ignore[assignment]
        self.agent.behaviours = [other for other in self.agent.behaviours if other is not self]

    def kill(self, exit_code: Any = None) -> None:
        self._force_kill = True  # type: ignore[assignment]
        if exit_code is not None:
            self._exit_code = exit_code
        task = self.agent.tasks.get(self)
        if task is None:
            self._retire()
        elif task is not asyncio.current_task(self.agent.loop):
            self.agent.loop.call_soon(task.cancel)

    def is_killed(self) -> bool:
        return bool(self._force_kill)

    def is_done(self) -> bool:
        return self.is_killed() and not self.is_running

    async def enqueue(self, message: Message) -> None:
        if self.queue.offer(message):
            self.wake()

    async def receive(self, timeout: float | None = None) -> Envelope | None:
        message: Envelope | None = self.queue.take()
        if message is None and timeout != 0:
            message = await self.queue.wait(timeout)
        return message

    async def send(self, msg: Message) -> None:
        envelope = Envelope.of(msg, self.agent.name)
        if not envelope.receiver:
            raise ValueError(f"{msg.to} is no hosted agent; use its `jid`, or names.to_jid(name)")
        host = self.agent.host
        if host.behind:
            await host.room_for(envelope.receiver)
        host.post(envelope)
        msg.sent = True


@cache
def _hosted(kind: type) -> type:
    return type(kind.__name__, (kind, HostedBehaviour), {"__slots__": ()})


class HostedAgent(Agent):
    """A SPADE agent without a login of its own: its host carries its messages."""

    mailbox_limit = MAILBOX_LIMIT
    loop: asyncio.AbstractEventLoop
    client = presence = web = None  # type: ignore[assignment]

    def __init__(self, host: "Host", name: str) -> None:
        # SPADE's own constructor builds a web application and a trace store for every agent.
        self.host = host
        self._name = name
        self._running = False
        self._values = {}
        self.loop = host.loop
        self.behaviours = []
        self.tasks: dict[HostedBehaviour, asyncio.Task[None]] = {}

    @property
    def name(self) -> str:
        return self._name

    @property
    def jid(self) -> JID:  # type: ignore[override]
        return JID(names.to_jid(self._name))

    def is_alive(self) -> bool:
        return self._running

    def add_behaviour(self, behaviour: Any, template: Any = None) -> None:
        """Any SPADE behaviour will do: it is given the hosted ways here."""
        states = behaviour.get_states().values() if isinstance(behaviour, FSMBehaviour) else ()
        for part in (behaviour, *states):
            if not isinstance(part, HostedBehaviour):
                part.__class__ = _hosted(part.__class__)
        super().add_behaviour(behaviour, template)

    def remove_behaviour(self, behaviour: Any) -> None:
        behaviour.kill()

    async def setup(self) -> None:
        pass

    async def start(self, auto_register: bool = True) -> None:
        self.host.agents[self._name] = self
        await self.setup()
        self._running = True
        for behaviour in self.behaviours:
            behaviour.start()

    async def stop(self) -> None:
        self._running = False
        if self.host.agents.get(self._name) is self:
            del self.host.agents[self._name]
        for behaviour in self.behaviours:
            behaviour.kill()

    def dispatch(self, msg: Envelope) -> list[Any]:  # type: ignore[override]
        matched = False
        for behaviour in self.behaviours:
            if behaviour.match(msg):
                matched = True
                if behaviour.queue.offer(msg):
                    behaviour.wake()
                else:
                    self.host.bounce(msg, "busy", f"the mailbox of {self._name} is full")
        if not matched:
            action = msg._metadata.get("action")
            self.host.bounce(msg, "not-understood", f"{self._name} has no action {action!r}")
        return []


@contextmanager
def behaviours_on_clock(now: Callable[[], datetime]) -> Iterator[None]:
    """Make SPADE's periodic and timeout behaviours read `now` in place of the wall clock."""
    wall, spade.behaviour.now = spade.behaviour.now, now  # type: ignore[assignment]
    try:
        yield
    finally:
        spade.behaviour.now = wall


def metadata_of(message: Message) -> dict[str, str]:
    return message._metadata
