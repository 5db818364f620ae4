"""Puts together each kind of host, and runs it until it is told to stop."""

import asyncio
import gc
import logging
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

import uvloop

from smartsan.cli.output import note
from smartsan.cli.ports import listen
from smartsan.model.errors import InputError
from smartsan.model.scenario import Scenario
from smartsan.platform import names
from smartsan.platform.events import Event, EventLog
from smartsan.platform.process import HostProcess, Placement
from smartsan.platform.services import become_platform


@dataclass(frozen=True)
class Http:
    address: str
    port: int
    origins: Sequence[str]


def run_to_the_end(main: Coroutine[Any, Any, None]) -> NoReturn:
    """Nothing is left to save by then, so it does not wait for threads or thousands of agents."""
    os.umask(0o077)
    logging.getLogger("slixmpp").setLevel(logging.CRITICAL)  # its connection says what is wrong
    if os.environ.get("SMARTSAN_PARENT"):
        threading.Thread(target=_end_with_parent, daemon=True).start()
    code = 0
    try:
        uvloop.new_event_loop().run_until_complete(main)
    except InputError as error:
        note(f"smartsan: {error}")
        code = 2
    except KeyboardInterrupt:
        pass
    except BaseException:
        traceback.print_exc()
        code = 1
    sys.stderr.flush()
    os._exit(code)


def _end_with_parent() -> None:
    """`up` holds the other end of standard input, and it closes however `up` ends."""
    while os.read(0, 1):
        pass
    os._exit(0)


async def run_host(
    kind: str,
    index: int,
    placement: Placement,
    scenario: Scenario,
    http: Http,
    sink: Callable[[Event], None],
    verbose: bool,
) -> None:
    if kind == "agents" and index >= placement.hosts:
        raise InputError(f"--index {index} needs --hosts {index + 1} or more")
    account = f"{kind}-{index}" if kind in ("agents", "web") else kind.replace("_", "-")
    log = EventLog(time.time)
    log.sinks.append(sink)
    process = HostProcess(account, placement, log)
    process.watch.verbose = sink if verbose else None
    await process.open_store(scenario.identity() if kind in ("platform", "iot_sim") else None)
    if kind in ("platform", "web"):
        await _serve_http(process, scenario, http)
    elif kind == "agents" or scenario.city.simulated:
        await _hold_agents(process, scenario)
    gc.freeze()
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    await process.run(stop)


async def _hold_agents(process: HostProcess, scenario: Scenario) -> None:
    from smartsan.agents.learning import Learning
    from smartsan.agents.population import Population
    from smartsan.agents.residence import Residence
    from smartsan.agents.scribe import Scribe

    home = Residence(process.host, scenario)
    population = Population(home)
    if process.account == names.IOT_SIM:
        from smartsan.iot_sim.city import SimulatedCity, places_of

        SimulatedCity(home, places_of(scenario))
    await process.load()
    await population.start()
    savers = [a for a in process.host.agents.values() if isinstance(a, Learning | Scribe)]
    process.before_stop += [saver.save for saver in savers]


async def _serve_http(process: HostProcess, scenario: Scenario, http: Http) -> None:
    from smartsan.web.app import make_app, serve
    from smartsan.web.front import Front

    listener = listen(http.address, http.port, "--port")
    local = "127.0.0.1" if http.address in ("0.0.0.0", "::") else http.address
    url = f"http://{f'[{local}]' if ':' in local else local}:{listener.getsockname()[1]}"
    await process.load()
    if process.account == names.PLATFORM:
        process.members += [names.IOT_SIM] * scenario.city.simulated
        await become_platform(process)
        process.placement.folder.write("url", url)
        process.duties.append(_announce_ready(process, url))
    front = Front(process, scenario)
    await front.start()
    process.duties.append(serve(make_app(front, http.origins), listener))


async def _announce_ready(process: HostProcess, url: str) -> None:
    while process.problems():
        await asyncio.sleep(0.05)
    address, port = process.placement.server.addresses[0]
    text = f"the society is ready: HTTP at {url}, XMPP at {address}:{port}"
    process.log.event("ready", process.account, text, url=url, xmpp=f"{address}:{port}")
    await asyncio.Event().wait()
