"""Checks the token, the size and the load before anything reads a request's body."""

import asyncio
from collections import Counter

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from smartsan.platform.fipa import ADMIN, Failure
from smartsan.web.errors import refusal
from smartsan.web.front import Caller, Front

ADMIN_BODY = 32_000_000
MEMBER_BODY = 2_000_000
MAX_AT_ONCE = 512
"""For the admin, and again for all other tokens together, who so cannot lock the admin out."""
MEMBER_AT_ONCE = 32
BODY_SILENCE = 30.0
GUARDED = ("/v1/", "/metrics")


class Guard:
    def __init__(self, app: ASGIApp, front: Front) -> None:
        self.app, self.front = app, front
        self.at_once: Counter[str] = Counter()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not scope["path"].startswith(GUARDED):
            await self.app(scope, receive, send)
            return
        scope["path"] = scope["raw_path"].decode("latin-1")
        headers = dict(scope["headers"])
        scheme, _, token = headers.get(b"authorization", b"").decode("latin-1").partition(" ")
        try:
            principal = await self.front.identify(token * (scheme.lower() == "bearer"))
            limit = ADMIN_BODY if principal == ADMIN else MEMBER_BODY
            if int(headers.get(b"content-length", 0)) > limit:
                raise Failure("too-large", _too_large(limit))
            pool = ADMIN if principal == ADMIN else "members"
            if principal != ADMIN and self.at_once[principal] >= MEMBER_AT_ONCE:
                raise Failure("too-many", f"a token may have {MEMBER_AT_ONCE} requests under way")
            if self.at_once[pool] >= MAX_AT_ONCE:
                raise Failure("busy", f"{MAX_AT_ONCE} requests are already under way")
        except Failure as failure:
            await refusal(failure)(scope, receive, send)
            return
        scope["caller"] = Caller(self.front, principal)
        kind = headers.get(b"content-type")
        if scope["method"] != "GET" and (kind is None or kind.startswith(_UNSAID)):
            scope["headers"] = list((headers | {b"content-type": b"application/json"}).items())
        if b"transfer-encoding" in headers or int(headers.get(b"content-length", 0)):
            receive = _limited(receive, limit)
        for key in (counted := {pool, principal}):
            self.at_once[key] += 1
        try:
            await self.app(scope, receive, send)
        finally:
            for key in counted:
                self.at_once[key] -= 1
                if not self.at_once[key]:
                    del self.at_once[key]


_UNSAID = (b"application/x-www-form-urlencoded", b"text/plain")
"""What curl and `fetch` say unless told otherwise. With no cookies there is nothing to forge."""


def _too_large(limit: int) -> str:
    return f"a body may have {limit // 1_000_000} MB; send it in parts"


def _limited(receive: Receive, limit: int) -> Receive:
    received, ended = 0, False

    async def limited() -> Message:
        nonlocal received, ended
        try:
            async with asyncio.timeout(None if ended else BODY_SILENCE):
                message = await receive()
        except TimeoutError:
            raise HTTPException(408, "the body stopped coming") from None
        ended = not message.get("more_body")
        received += len(message.get("body", b""))
        if received > limit:
            raise HTTPException(413, _too_large(limit))
        return message

    return limited
