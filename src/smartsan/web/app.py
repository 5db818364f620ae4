"""Puts the HTTP API together, and serves it."""

import contextlib
import socket
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from typing import Any

import uvicorn
from fastapi import FastAPI
from starlette.middleware.cors import CORSMiddleware

from smartsan.web import (
    announcements,
    communities,
    contacts,
    feeds,
    geojson,
    objects,
    pages,
    recommendations,
    society,
    suggestions,
    tokens,
    users,
)
from smartsan.web.errors import Problem, answer_errors
from smartsan.web.front import Front
from smartsan.web.guard import GUARDED, Guard

ROUTES = (
    recommendations,
    users,
    objects,
    tokens,
    society,
    feeds,
    geojson,
    suggestions,
    communities,
    announcements,
    contacts,
    pages,
)


class Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """The guard checks tokens outside of FastAPI, so that is added to the description here."""
        schema = super().openapi()
        schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        for path, operations in schema["paths"].items():
            for operation in operations.values() if path.startswith(GUARDED) else ():
                operation["security"] = [{"token": []}]
        return schema


def make_app(front: Front, origins: Sequence[str] = ()) -> FastAPI:
    app = Api(
        title="SMARTSAN",
        version=version("smartsan"),
        docs_url=None,  # those pages load their code from a CDN
        redoc_url=None,
        redirect_slashes=False,
        responses={"4XX": {"model": Problem}, "5XX": {"model": Problem}},
    )
    app.state.front = front
    for module in ROUTES:
        app.include_router(module.router)
    answer_errors(app)
    app.add_middleware(Guard, front=front)
    if origins:
        everything = ["*"]
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=everything,
            allow_headers=everything,
        )
    return app


class _Server(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The host decides when to stop."""
        yield


async def serve(app: FastAPI, listener: socket.socket) -> None:
    config = uvicorn.Config(
        app,
        lifespan="off",
        ws="none",
        log_config=None,
        log_level="error",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        timeout_keep_alive=75,
    )
    await _Server(config).serve([listener])
