"""Hosts beside stock SPADE, which has a login per agent: round trips, start time and memory.

Both run the same plain SPADE behaviours, with the same number of agents and of messages in flight,
in two processes, over the same embedded server. The hosts' frames are sealed and acknowledged.
"""

import argparse
import asyncio
import gc
import json
import logging
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

import psutil
import uvloop
from spade.agent import Agent
from spade.behaviour import CyclicBehaviour
from spade.message import Message

import servers

BODY = json.dumps({"text": "x" * 186})
PAIRS, IN_FLIGHT = 20, 100
IDLE_HOSTED = 2000


class Ping(CyclicBehaviour):
    done = 0

    def __init__(self, peer):
        super().__init__()
        self.peer = peer

    async def ping(self):
        await self.send(Message(to=self.peer, body=BODY, metadata={"performative": "request"}))

    async def run(self):
        if await self.receive(timeout=60):
            Ping.done += 1
            await self.ping()


class Pong(CyclicBehaviour):
    async def run(self):
        if message := await self.receive(timeout=60):
            reply = message.make_reply()
            reply.set_metadata("performative", "inform")
            await self.send(reply)


async def stock_maker(side, port):
    return lambda name: Agent(f"{name}@localhost", "benchmark", port), "{}@localhost".format


async def hosted_maker(side, port):
    from smartsan.platform import names
    from smartsan.platform.connection import Connection, Server
    from smartsan.platform.events import EventLog
    from smartsan.platform.host import Host
    from smartsan.platform.link import BEAT_EVERY, Link
    from smartsan.platform.spade_internals import HostedAgent
    from smartsan.platform.view import View

    log = EventLog(time.time)
    connection = Connection(Server((("127.0.0.1", port),), "localhost"), side, "benchmark", log)
    link = Link(connection, "benchmark", ["ping", "pong"])
    host = Host(side, View(log), link)

    async def beat():
        while True:
            link.beat()
            await asyncio.sleep(BEAT_EVERY)

    host.duties = asyncio.gather(connection.run(), beat())
    while not connection.connected:
        await asyncio.sleep(0.05)
    return (
        lambda name: HostedAgent(host, names.on_host(name, side)),
        lambda name: names.to_jid(names.on_host(name, "pong")),
    )


async def start_all(make, names, behaviour):
    """CPU seconds and bytes for each agent, once it runs a behaviour that waits for a message."""
    gc.collect()
    memory, cpu = psutil.Process().memory_info().rss, time.process_time()
    started = []
    for name in names:
        started.append(agent := make(name))
        agent.add_behaviour(behaviour(name))
        await agent.start(auto_register=True)
    await asyncio.sleep(0.1)
    cpu = time.process_time() - cpu
    gc.collect()
    return started, cpu / len(names), (psutil.Process().memory_info().rss - memory) / len(names)


async def worker(kind, side, port, seconds):
    logging.disable(logging.CRITICAL)
    make, address = await {"stock": stock_maker, "hosted": hosted_maker}[kind](side, port)
    names = [f"{side}{number}" for number in range(PAIRS)]

    def behaviour(name):
        return Pong() if side == "pong" else Ping(address(name.replace("ping", "pong")))

    first, _, _ = await start_all(make, names[:1], behaviour)  # it pays for the lazy imports
    rest, cpu, memory = await start_all(make, names[1:], behaviour)
    if side == "pong":
        if kind == "hosted":  # twenty are too few to show in the resident size
            idle = [f"idle{number}" for number in range(IDLE_HOSTED)]
            _, cpu, memory = await start_all(make, idle, behaviour)
        print(json.dumps({"start_ms": cpu * 1000, "memory_kb": memory / 1000}), flush=True)
        await asyncio.Event().wait()
    await asyncio.to_thread(sys.stdin.readline)
    for agent in first + rest:
        for _ in range(IN_FLIGHT):
            await agent.behaviours[0].ping()
    while Ping.done < PAIRS * IN_FLIGHT:
        await asyncio.sleep(0.1)
    await asyncio.sleep(0.5)
    before, started = Ping.done, time.perf_counter()
    await asyncio.sleep(seconds)
    rate = (Ping.done - before) / (time.perf_counter() - started)
    print(json.dumps({"round_trips_per_s": rate}), flush=True)
    await asyncio.Event().wait()


def measure(kind, port, seconds):
    def spawn(side):
        command = [sys.executable, __file__, "--worker", kind, side, str(port), str(seconds)]
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    with spawn("pong") as pong, spawn("ping") as ping:
        try:
            costs = json.loads(pong.stdout.readline())
            print(file=ping.stdin, flush=True)
            return costs | json.loads(ping.stdout.readline())
        finally:
            ping.kill()
            pong.kill()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--worker", nargs=4, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.worker:
        kind, side, port, seconds = options.worker
        uvloop.run(worker(kind, side, int(port), float(seconds)))
    port, seconds = servers.free_port(), 3 if options.quick else 15
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "smartsan", "host", "xmpp", f"--data={folder}"]
        with servers.Server([*command, f"--xmpp-port={port}"], Path(folder) / "log", port):
            hosted, stock = measure("hosted", port, seconds), measure("stock", port, seconds)
    ratios = {
        "round_trips_ratio": hosted["round_trips_per_s"] / stock["round_trips_per_s"],
        "start_ratio": stock["start_ms"] / hosted["start_ms"],
        "memory_ratio": stock["memory_kb"] / hosted["memory_kb"],
    }
    if options.json:
        print(json.dumps(ratios | {"stock": stock, "hosted": hosted}))
        return
    print(f"{'':20}{'stock SPADE':>14}{'hosts':>14}{'times better':>14}")
    for key, ratio in zip(
        ("round_trips_per_s", "start_ms", "memory_kb"), ratios.values(), strict=True
    ):
        print(f"{key:20}{stock[key]:14,.2f}{hosted[key]:14,.2f}{ratio:14,.0f}")


if __name__ == "__main__":
    main()
