"""Every refusal is `{"code": ..., "detail": ...}`, with the same codes as over XMPP."""

import orjson
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from smartsan.model.base import Model
from smartsan.model.errors import InputError, describe, explain
from smartsan.platform.fipa import Code, Failure

STATUS: dict[Code, int] = {
    "not-understood": 422,
    "invalid": 422,
    "unauthorized": 401,
    "forbidden": 403,
    "not-found": 404,
    "conflict": 409,
    "too-large": 413,
    "too-many": 429,
    "busy": 503,
    "unavailable": 503,
    "storage": 503,
    "internal": 500,
}


class Problem(Model):
    code: str
    detail: str


def refusal(failure: Failure, status: int | None = None) -> Response:
    headers = {"Retry-After": "1"} if failure.passing else {}
    if failure.code == "unauthorized":
        headers["WWW-Authenticate"] = "Bearer"
    detail = failure.reason[:2000].encode(errors="backslashreplace").decode()
    body = orjson.dumps({"code": failure.code, "detail": detail})
    return Response(body, status or STATUS[failure.code], headers, "application/json")


async def _answer(request: Request, error: Exception) -> Response:
    if isinstance(error, Failure):
        return refusal(error)
    if isinstance(error, HTTPException):
        code: Code = {404: "not-found", 413: "too-large"}.get(error.status_code, "invalid")  # type: ignore[assignment]
        response = refusal(Failure(code, error.detail), error.status_code)
        response.headers.update(error.headers or {})
        return response
    if isinstance(error, RequestValidationError):
        return refusal(Failure("invalid", describe(error.errors())))
    if isinstance(error, ValidationError):
        return refusal(Failure("invalid", explain(error)))
    return refusal(Failure("invalid", str(error)))


def answer_errors(app: FastAPI) -> None:
    for kind in (Failure, HTTPException, RequestValidationError, ValidationError, InputError):
        app.add_exception_handler(kind, _answer)
