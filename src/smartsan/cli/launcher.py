"""What `up` does: starts the server and the hosts as processes, shows their events, restarts one
that dies, and leaves none behind."""

import asyncio
import contextlib
import os
import signal
import sys
import time
from collections.abc import Callable, Mapping, Sequence

import orjson

from smartsan.cli.console import Event, write
from smartsan.model.times import iso

GIVE_UP_AFTER = 5
"""Failures in a row, each within `HEALTHY_AFTER` seconds of starting. Being killed is none."""
HEALTHY_AFTER = 30.0
STOP_SECONDS = 5.0


class Launcher:
    def __init__(
        self,
        commands: Mapping[str, Sequence[str]],
        environment: Mapping[str, str],
        show: Callable[[Event], None] | None,
        on_ready: Callable[[Event], None],
    ) -> None:
        """They are stopped in the reverse of their order. Without `show`, lines pass unread."""
        self.commands, self.environment = commands, {**os.environ, **environment}
        self.show, self.on_ready = show, on_ready
        self.children: dict[str, asyncio.subprocess.Process] = {}
        self.ready = self.refused = False

    async def run(self, duration: float | None) -> int:
        """`duration` counts from the moment that the society is ready."""
        self.duration, loop = duration, asyncio.get_running_loop()
        self.ended: asyncio.Future[int] = loop.create_future()
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                loop.add_signal_handler(number, self.end, 0)
        keepers = [loop.create_task(self.keep(name)) for name in self.commands]
        for keeper in keepers:
            keeper.add_done_callback(lambda _: self.end(1))
        code = await self.ended
        for name in reversed(list(self.commands)):
            await self.stop(name)
        await asyncio.gather(*keepers)
        return code

    def end(self, code: int) -> None:
        if not self.ended.done():
            self.ended.set_result(code)

    async def keep(self, name: str) -> None:
        failures = 0
        while not self.ended.done():
            started = time.monotonic()
            child = self.children[name] = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "smartsan", *self.commands[name]),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.PIPE,
                env={**self.environment, "SMARTSAN_PARENT": "1"},
                start_new_session=True,  # so that Ctrl-C reaches only this process
                limit=2**26,
            )
            if self.ended.done():
                _signal(child, signal.SIGKILL)
            await asyncio.gather(_read(child.stdout, self.take), _read(child.stderr, self.complain))
            code = await child.wait()
            failures = failures * (time.monotonic() - started < HEALTHY_AFTER) + (code > 0)
            if code == 2 or failures >= GIVE_UP_AFTER:
                self.end(code)
            elif not self.ended.done():
                text = f"{name} ended with code {code} and is started again"
                event = {
                    "event": "restarted",
                    "time": iso(time.time()),
                    "agent": name,
                    "text": text,
                }
                self.take(orjson.dumps(event) + b"\n")
                await asyncio.sleep(failures * 0.5)

    def take(self, line: bytes) -> None:
        if not (line.startswith(b'{"event":') and line.endswith(b"}\n")):
            self.complain(line)  # a plug-in's own output, or a line cut short by a kill
            return
        if line.startswith(b'{"event":"waiting"') and self.server_is_starting(line):
            return
        if self.show is None:
            write(line)
        else:
            self.show(orjson.loads(line))
        if line.startswith(b'{"event":"ready"') and not self.ready:
            self.ready = True
            self.on_ready(orjson.loads(line))
            if self.duration is not None:
                self.ended.get_loop().call_later(self.duration, self.end, 0)

    def complain(self, line: bytes) -> None:
        """Bad input stops every host, and once is enough to say so."""
        if not (self.refused and line.startswith(b"smartsan: ")):
            with contextlib.suppress(OSError):
                os.write(2, line)
        self.refused |= line.startswith(b"smartsan: ")

    def server_is_starting(self, line: bytes) -> bool:
        """Waiting for the embedded server at the start is no news."""
        return not self.ready and "xmpp" in self.commands and b"nothing answers" in line

    async def stop(self, name: str) -> None:
        if child := self.children.get(name):
            _signal(child, signal.SIGTERM)
            try:
                await asyncio.wait_for(child.wait(), STOP_SECONDS)
            except TimeoutError:
                _signal(child, signal.SIGKILL)


def _signal(child: asyncio.subprocess.Process, number: int) -> None:
    """`child.send_signal` reaps a child that has just ended, and asyncio then logs a warning."""
    if child.returncode is None:
        with contextlib.suppress(ProcessLookupError):
            os.kill(child.pid, number)


async def _read(stream: asyncio.StreamReader | None, take: Callable[[bytes], None]) -> None:
    assert stream is not None
    async for line in stream:
        take(line)
