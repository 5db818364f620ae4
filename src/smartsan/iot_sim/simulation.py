"""The whole society in one host and in virtual time: the same agents, with no sockets or store."""

import asyncio
import contextlib
import selectors
from collections.abc import AsyncIterator, Callable, Coroutine
from datetime import datetime
from random import Random
from typing import Any, TypeVar

import looptime

from smartsan.agents.population import Population
from smartsan.agents.residence import Residence
from smartsan.iot_sim.city import SimulatedCity, places_of, start_time
from smartsan.model.scenario import Scenario
from smartsan.platform import names
from smartsan.platform.events import Event, EventLog
from smartsan.platform.host import Host
from smartsan.platform.ledger import Ledger
from smartsan.platform.services import start_services
from smartsan.platform.spade_internals import Envelope, behaviours_on_clock
from smartsan.platform.view import View

T = TypeVar("T")
EMPTY_START = 1_798_761_600.0


class LossyHost(Host):
    """Delays and loses messages at random, as the scenario's `[network]` says."""

    def __init__(self, view: View, scenario: Scenario) -> None:
        super().__init__(names.IOT_SIM, view)
        self.network, self.random = scenario.network, Random(f"network {scenario.seed}")

    def deliver(self, message: Envelope) -> None:
        if self.network.loss and self.random.random() < self.network.loss:
            self.log.counts["lost"] += 1
        elif self.network.delay:
            delay = self.random.expovariate(1 / self.network.delay)
            self.loop.call_later(delay, super().deliver, message)
        else:
            super().deliver(message)


@contextlib.asynccontextmanager
async def society_in_memory(
    scenario: Scenario, sink: Callable[[Event], None] = lambda event: None
) -> AsyncIterator[Residence]:
    """A running society, on whichever loop runs this."""
    loop = asyncio.get_running_loop()
    places = places_of(scenario) if scenario.city.simulated else []
    zero = (start_time(scenario, places) if places else EMPTY_START) - loop.time()
    log = EventLog(lambda: view.now())
    log.sinks.append(sink)
    view = View(log, wall=lambda: zero + loop.time())
    home = Residence(LossyHost(view, scenario), scenario)
    population, ledger = Population(home), Ledger(home.host)
    if places:
        SimulatedCity(home, places)
    await view.catch_up()
    writer = loop.create_task(ledger.run())
    with behaviours_on_clock(lambda: datetime.fromtimestamp(view.wall())):
        await start_services(ledger, lambda token: None)
        await population.start()
        try:
            yield home
        finally:
            log.sinks.clear()
            for agent in list(home.host.agents.values()):
                await agent.stop()
            writer.cancel()


class _NoSockets(selectors.SelectSelector):
    """Saves a system call on every turn of the loop."""

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        return []


def in_virtual_time(main: Coroutine[Any, Any, T]) -> T:
    """Run `main` on a loop whose clock jumps ahead whenever there is nothing to do."""

    def new_loop() -> asyncio.AbstractEventLoop:
        return looptime.patch_event_loop(asyncio.SelectorEventLoop(_NoSockets()), noop_cycles=0)

    with asyncio.Runner(loop_factory=new_loop) as runner:
        return runner.run(main)


def simulate(
    scenario: Scenario, duration: float, sink: Callable[[Event], None], verbose: bool = False
) -> None:
    """Give `sink` the events of `duration` seconds of the city's time."""

    async def main() -> None:
        async with society_in_memory(scenario, sink) as home:
            log = home.host.log
            if verbose:
                home.host.tap = lambda m: sink(
                    log.message(m.origin, m.receiver, m.metadata, m.content)
                )
            log.event("ready", names.CITY, f"simulating {scenario.identity()}")
            await asyncio.sleep(duration / scenario.city.speed)
            counts = dict(sorted(log.counts.items()))
            text = (
                f"{home.host.sent:,} messages, {log.counts['recommendation']:,} recommendations,"
                f" {log.counts['visit']:,} visits, {len(home.city.groups):,} groups"
            )
            log.event("finished", names.CITY, text, messages=home.host.sent, counts=counts)

    in_virtual_time(main())
