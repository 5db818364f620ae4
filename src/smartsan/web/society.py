"""Routes for the society as a whole: its health, groups, events and pace."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from smartsan.iot_sim.city import SET_PACE, Pace
from smartsan.model.base import Model
from smartsan.model.groups import Group
from smartsan.model.records import Clock
from smartsan.model.times import Instant
from smartsan.platform import names
from smartsan.platform.fipa import Failure
from smartsan.platform.link import BEAT_EVERY
from smartsan.platform.records import CLOCK, GROUP, OBJECT, REGISTRATION, USER
from smartsan.web.front import Admin, Front

router = APIRouter(tags=["society"])


class Health(Model):
    ready: bool
    problems: dict[str, str] = {}


class HostStatus(Model):
    agents: int
    messages: int
    cpu_s: float
    events: dict[str, int]
    behind: int
    """How many changes its view lacked when it last spoke."""


class Status(Health):
    users: int
    objects: int
    groups: int
    time: Instant
    speed: float | None
    """Of a simulated city."""
    hosts: dict[str, HostStatus]


class Groups(Model):
    total: int
    items: list[Group]


@router.get("/health/live")
async def live() -> dict[str, bool]:
    return {"live": True}


@router.get("/health/ready", responses={503: {"model": Health}})
async def ready(request: Request, response: Response) -> Health:
    """Ready only while every host and the store answer."""
    problems = request.app.state.front.process.problems()
    response.status_code = 503 if problems else 200
    brief = {host: problem.partition(":")[0] for host, problem in problems.items()}
    return Health(ready=not problems, problems=brief)


def status_of(front: Front) -> Status:
    view, problems, clock = front.view, front.process.problems(), front.view[CLOCK].get("")
    hosts = {
        host: HostStatus(
            **{key: status[key] for key in ("agents", "messages", "cpu_s", "events")},
            behind=max(0, view.head - status["head"]) * status["follows"],
        )
        for host, status in front.process.statuses().items()
    }
    return Status(
        ready=not problems,
        problems=problems,
        users=len(view[USER]),
        objects=len(view[OBJECT]),
        groups=len(view[GROUP]),
        time=view.now(),
        speed=clock and clock.speed,
        hosts=hosts,
    )


@router.get("/v1/status")
async def status(caller: Admin) -> Status:
    return status_of(caller.front)


@router.get("/v1/groups")
async def groups(caller: Admin) -> Groups:
    found = sorted(caller.view[GROUP].values(), key=lambda group: group.id)
    return Groups(total=len(found), items=found)


@router.put("/v1/pace")
async def set_pace(pace: Pace, caller: Admin) -> Clock:
    """Pause, resume or speed up a simulated city."""
    if not caller.view[CLOCK]:
        raise Failure("conflict", "this city is not simulated")
    return await caller.ask(names.CITY, SET_PACE, pace)


@router.get(
    "/v1/events",
    response_class=StreamingResponse,
    responses={200: {"content": {"text/event-stream": {}}}},
)
async def events(
    caller: Admin,
    messages: Annotated[bool, Query(description="Also every message between agents")] = False,
    agent: Annotated[list[str] | None, Query(description="Only from or to these agents")] = None,
    conversation: str | None = None,
) -> StreamingResponse:
    """Server-sent events, from all hosts. The stream ends when the admin's token changes."""
    registration = caller.view[REGISTRATION].get(caller.principal)

    def wanted(event: dict[str, Any]) -> bool:
        if conversation and event.get("conversation_id") != conversation:
            return False
        return not agent or event["agent"] in agent or event.get("receiver") in agent

    async def stream() -> AsyncIterator[bytes]:
        with caller.front.process.watch.watching(messages) as watcher:
            await asyncio.sleep(BEAT_EVERY)  # by now the other hosts have heard of this watcher
            yield b": watching\n\n"
            while caller.view[REGISTRATION].get(caller.principal) == registration:
                try:
                    batch = [await asyncio.wait_for(watcher.events.get(), 5)]
                except TimeoutError:
                    batch = []
                batch += [watcher.events.get_nowait() for _ in range(watcher.events.qsize())]
                lines = [b"data: %b\n\n" % orjson.dumps(event) for event in batch if wanted(event)]
                yield b"".join(lines) or b":\n\n"

    headers = {"Cache-Control": "no-store"}
    return StreamingResponse(stream(), media_type="text/event-stream", headers=headers)


class Metrics(Collector):
    def __init__(self, status: Status) -> None:
        self.status = status

    def collect(self) -> Iterator[Metric]:
        for name in ("ready", "users", "objects", "groups"):
            yield GaugeMetricFamily(f"smartsan_{name}", name, getattr(self.status, name))
        for name, family, meaning in (
            ("agents", GaugeMetricFamily, "Agents on the host"),
            ("behind", GaugeMetricFamily, "Changes that the host's view lacks"),
            ("messages", CounterMetricFamily, "Messages that the host's agents sent"),
            ("cpu_s", CounterMetricFamily, "The host's processor time in seconds"),
        ):
            metric = family(f"smartsan_{name}", meaning, labels=["host"])
            for host, status in self.status.hosts.items():
                metric.add_metric([host], getattr(status, name))
            yield metric
        logged = CounterMetricFamily("smartsan_events", "Events", labels=["host", "event"])
        for host, status in self.status.hosts.items():
            for event, count in status.events.items():
                logged.add_metric([host, event], count)
        yield logged


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
async def metrics(caller: Admin) -> Response:
    """For Prometheus."""
    return Response(
        generate_latest(Metrics(status_of(caller.front))), media_type=CONTENT_TYPE_LATEST
    )
