"""The agent behind the HTTP API, and what every route takes from a request."""

from typing import Annotated
from urllib.parse import unquote

from fastapi import Depends, Request, Response
from pydantic import BeforeValidator

from smartsan.model.base import Id
from smartsan.model.scenario import Scenario
from smartsan.platform import fipa
from smartsan.platform.doorkeeper import Doorkeeper
from smartsan.platform.fipa import ADMIN, Action, Answer, Body
from smartsan.platform.process import HostProcess


class Front(Doorkeeper):
    def __init__(self, process: HostProcess, scenario: Scenario) -> None:
        super().__init__(process.host, "front")
        self.process, self.scenario = process, scenario


class Caller:
    """Whoever sent a request. What they ask of an agent is checked there, as over XMPP."""

    __slots__ = ("front", "principal", "view")

    def __init__(self, front: Front, principal: str) -> None:
        self.front, self.principal, self.view = front, principal, front.view

    def must_be(self, owner: str = ADMIN) -> None:
        """Refuse anyone but `owner` and the admin."""
        fipa.require(self.principal, owner)

    async def ask(self, receiver: str, action: Action[Body, Answer], body: Body) -> Answer:
        return await self.front.ask(receiver, action, body, self.principal)

    async def relay(self, receiver: str, action: Action[Body, Answer], body: Body) -> Response:
        """The agent's answer as it came, without reading it."""
        content = await self.front.ask_json(receiver, action, body, self.principal)
        return Response(content, media_type="application/json")


async def _caller(request: Request) -> Caller:
    caller: Caller = request.scope["caller"]
    return caller


async def _admin(request: Request) -> Caller:
    caller = await _caller(request)
    caller.must_be(ADMIN)
    return caller


Anyone = Annotated[Caller, Depends(_caller)]
Admin = Annotated[Caller, Depends(_admin)]
PathId = Annotated[Id, BeforeValidator(lambda text: unquote(text, errors="strict"))]
"""Routes match the path as it was sent, so that an id may hold a slash."""
