"""Checks the token, the size and the load before anything reads a request's body."""

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from smartsan.platform.fipa import ADMIN, Failure
from smartsan.web.errors import refusal
from smartsan.web.front import Caller, Front

ADMIN_BODY = 32_000_000
MEMBER_BODY = 2_000_000
MAX_AT_ONCE = 512
GUARDED = ("/v1/", "/metrics")


class Guard:
    def __init__(self, app: ASGIApp, front: Front) -> None:
        self.app, self.front = app, front
        self.at_once = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not scope["path"].startswith(GUARDED):
            await self.app(scope, receive, send)
            return
        scope["path"] = scope["raw_path"].decode("latin-1")
        headers = dict(scope["headers"])
        scheme, _, token = headers.get(b"authorization", b"").decode("latin-1").partition(" ")
        try:
            principal = await self.front.identify(token.strip() * (scheme.lower() == "bearer"))
            limit = ADMIN_BODY if principal == ADMIN else MEMBER_BODY
            if int(headers.get(b"content-length", 0)) > limit:
                raise Failure("too-large", _too_large(limit))
            if self.at_once >= MAX_AT_ONCE:
                raise Failure("busy", f"{MAX_AT_ONCE} requests are already under way")
        except Failure as failure:
            await refusal(failure)(scope, receive, send)
            return
        scope["caller"] = Caller(self.front, principal)
        if headers.get(b"content-type", _FORM) == _FORM and scope["method"] != "GET":
            # `curl -d` says this unless told otherwise. With no cookies there is nothing to forge.
            scope["headers"] = list((headers | {b"content-type": b"application/json"}).items())
        if b"transfer-encoding" in headers:
            receive = _limited(receive, limit)
        self.at_once += 1
        try:
            await self.app(scope, receive, send)
        finally:
            self.at_once -= 1


_FORM = b"application/x-www-form-urlencoded"


def _too_large(limit: int) -> str:
    return f"a body may have {limit // 1_000_000} MB; send it in parts"


def _limited(receive: Receive, limit: int) -> Receive:
    received = 0

    async def limited() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise HTTPException(413, _too_large(limit))
        return message

    return limited
