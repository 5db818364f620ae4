"""The two kinds of behaviour that the roles are made of: one answers, one repeats."""

import asyncio
from collections.abc import Awaitable, Callable
from enum import Enum
from typing import Any

from pydantic import BaseModel

from smartsan.model.errors import InputError
from smartsan.platform import fipa, names
from smartsan.platform.fipa import ADMIN, PRINCIPAL, Action, Failure
from smartsan.platform.spade_internals import Envelope, HostedBehaviour
from smartsan.platform.turns import Turns

MAX_AT_ONCE = 20_000


class Access(Enum):
    """Who may use an action besides the society's own agents."""

    INSIDE = "nobody else"
    ADMIN = "the admin"
    OWNER = "the admin and the agent's owner"
    MEMBER = "any token; the handler checks the rest"


class Responder(HostedBehaviour):
    """Reads each message of one action, calls the handler, and answers if an answer is wanted."""

    __slots__ = ("access", "action", "at_once", "handler")

    def __init__(
        self,
        action: Action[Any, Any],
        handler: Callable[[Any, Envelope], Awaitable[BaseModel | None]],
        access: Access,
        concurrent: bool,
    ) -> None:
        super().__init__()
        self.action = action
        self.handler = handler
        self.access = access
        self.at_once: set[asyncio.Task[None]] | None = set() if concurrent else None

    def match(self, message: Envelope) -> bool:  # type: ignore[override]
        metadata = message.metadata
        return metadata.get("action") == self.action.name and "in-reply-to" not in metadata

    def start(self) -> None:
        self.is_running = True
        if self.has_work():
            self.wake()

    def has_work(self) -> bool:
        return bool(self.queue.qsize())

    async def run(self) -> None:
        message = self.queue.take()
        if self.at_once is None:
            await self.answer(message)
        elif len(self.at_once) >= MAX_AT_ONCE:
            self.agent.host.bounce(message, "busy", f"{self.agent.name} has too much to do")
        else:
            task = self.agent.loop.create_task(self.answer(message))
            self.at_once.add(task)
            task.add_done_callback(self.at_once.discard)

    async def answer(self, message: Envelope) -> None:
        host = self.agent.host
        try:
            if (principal := message.metadata.get(PRINCIPAL)) is not None:
                self.admit(principal)
            answer = await self.handler(self.action.read(message.content), message)
        except Failure as failure:
            host.bounce(message, failure.code, failure.reason)
        except InputError as error:
            host.bounce(message, "invalid", str(error))
        except asyncio.CancelledError:
            host.bounce(message, "not-found", f"{self.agent.name} has stopped")
            raise
        except Exception as error:
            host.log.error(self.agent.name, self.action.name, error)
            host.bounce(message, "internal", "the agent failed; its host's log has the cause")
        else:
            if "reply-with" in message.metadata:
                host.reply(message, "inform", "{}" if answer is None else fipa.write(answer))

    def admit(self, principal: str) -> None:
        if self.access is Access.INSIDE:
            raise Failure("forbidden", f"only the society's agents may send {self.action.name!r}")
        if self.access is not Access.MEMBER:
            owner = names.owner_of(self.agent.name) if self.access is Access.OWNER else ADMIN
            fipa.require(principal, owner)


class Repeater(HostedBehaviour):
    """Calls `work` on the loop's clock. `work` returns the seconds until its next call, or None to
    rest until `soon`. Between calls there is only a timer. After a failure it is tried again."""

    __slots__ = ("__weakref__", "due", "first", "queued", "retry", "timer", "turns", "work")

    def __init__(
        self,
        work: Callable[[], Awaitable[float | None]],
        first: float | None = 0.0,
        turns: Turns | None = None,
    ) -> None:
        super().__init__()
        self.work, self.first, self.turns = work, first, turns
        self.queued = False
        self.due: Callable[[], None] | None = None
        """While it is time to work: what to call afterwards."""
        self.retry = 0.5
        self.timer: asyncio.TimerHandle | None = None

    def match(self, message: Envelope) -> bool:  # type: ignore[override]
        return False

    def start(self) -> None:
        self.is_running = True
        if self.first is not None:
            self.soon(self.first)

    def soon(self, delay: float = 0.0) -> None:
        """Call `work` within `delay` seconds."""
        loop = self.agent.loop
        if self.timer is not None:
            if self.timer.when() <= loop.time() + delay:
                return
            self.timer.cancel()
        # uvloop turns a delay under a millisecond into a handle that has no `when`.
        self.timer = loop.call_later(max(delay, 0.001), self.ring)

    def ring(self) -> None:
        self.timer = None
        if self.turns is None:
            self.begin(lambda: None)
        elif not self.queued:
            self.queued = True
            self.turns.queue(self.begin)

    def begin(self, done: Callable[[], None]) -> None:
        self.queued, self.due = False, done
        if self.is_running:
            self.wake()
        else:
            done()

    def has_work(self) -> bool:
        return self.due is not None

    async def run(self) -> None:
        done, self.due = self.due, None
        assert done is not None
        try:
            delay = await self.work()
            self.retry = 0.5
        except Exception as error:
            if not (isinstance(error, Failure) and error.passing):
                self.agent.host.log.error(self.agent.name, self.work.__name__, error)
            delay = self.retry = min(2 * self.retry, 30)
        done()
        if delay is not None:
            self.soon(delay)

    def kill(self, exit_code: Any = None) -> None:
        if self.timer is not None:
            self.timer.cancel()
        super().kill(exit_code)
