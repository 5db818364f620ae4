"""The base of every role: a hosted SPADE agent that asks, tells, serves and repeats."""

from collections.abc import Awaitable, Callable
from typing import Any

from smartsan.platform import fipa
from smartsan.platform.behaviours import Access, Repeater, Responder
from smartsan.platform.fipa import Action, Answer, Body
from smartsan.platform.host import ASK_TIMEOUT
from smartsan.platform.spade_internals import Envelope, HostedAgent
from smartsan.platform.turns import Turns


class Role(HostedAgent):
    def serve(
        self,
        action: Action[Body, Answer],
        handler: Callable[[Body, Envelope], Awaitable[Answer | None]],
        access: Access = Access.INSIDE,
        concurrent: bool = False,
    ) -> None:
        """Answer `action`, one message after another unless `concurrent`."""
        self.add_behaviour(Responder(action, handler, access, concurrent))

    def repeat(
        self,
        work: Callable[[], Awaitable[float | None]],
        first: float | None = 0.0,
        turns: Turns | None = None,
    ) -> Repeater:
        behaviour = Repeater(work, first, turns)
        self.add_behaviour(behaviour)
        return behaviour

    async def ask(
        self,
        receiver: str,
        action: Action[Body, Answer],
        body: Body,
        principal: str | None = None,
        timeout: float = ASK_TIMEOUT,
    ) -> Answer:
        """The receiver's answer. Raises `Failure` with its reason, or when none comes."""
        content = await self.ask_json(receiver, action, body, principal, timeout)
        return action.answer.model_validate_json(content)

    async def ask_json(
        self,
        receiver: str,
        action: Action[Body, Any],
        body: Body,
        principal: str | None = None,
        timeout: float = ASK_TIMEOUT,
    ) -> str:
        metadata = action.metadata()
        if principal is not None:
            metadata[fipa.PRINCIPAL] = principal
        request = Envelope(receiver, self.name, fipa.write(body), metadata)
        return await self.host.request(request, timeout)

    def tell(self, receiver: str, action: Action[Body, Any], body: Body) -> None:
        """Send without waiting, and without an answer."""
        self.host.post(Envelope(receiver, self.name, fipa.write(body), action.metadata()))

    def log(self, event: str, text: str = "", **fields: Any) -> None:
        """Log an event. `text` is its line for a person; without one it shows only in JSON."""
        self.host.log.event(event, self.name, text, **fields)
