"""A real society for a test: `smartsan up` on free ports, and agents that join from outside."""

import asyncio
import contextlib
import json
import signal
import subprocess
import sys
import threading
import uuid

import httpx
import psutil

from servers import free_port, wait_until
from smartsan import Client


class Society:
    def __init__(self, data, *options):
        self.data, self.options = data, [str(option) for option in options]
        self.port, self.xmpp_port = free_port(), free_port()
        if "--xmpp" in self.options:
            self.xmpp_port = int(self.options[self.options.index("--xmpp") + 1].split(":")[1])
        self.url = f"http://127.0.0.1:{self.port}"
        self.events = []

    def start(self):
        ports = ["--port", str(self.port), "--xmpp-port", str(self.xmpp_port)]
        command = [sys.executable, "-m", "smartsan", "up", "--json", "--data", str(self.data)]
        self.process = subprocess.Popen([*command, *ports, *self.options], stdout=subprocess.PIPE)
        self.events.clear()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        try:
            self.wait_for("ready")
        except BaseException:
            self.stop()
            raise
        self.client = Client(self.url, data=self.data, patience=60)
        self.token = self.client.token
        return self

    def _read(self):
        with self.process.stdout as lines:
            for line in lines:
                self.events.append(json.loads(line))

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        code = self.process.wait(60)
        self._reader.join(10)
        return code

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def found(self, event, where=lambda event: True, **fields):
        wanted = ({"event": event} | fields).items()
        return [one for one in list(self.events) if wanted <= one.items() and where(one)]

    def wait_for(self, event, where=lambda event: True, **fields):
        def first():
            assert self.process.poll() is None, f"the society ended: {self.events[-5:]}"
            return self.found(event, where, **fields)

        return wait_until(first, f"the event {event} {fields}")[0]

    def http(self, token=None):
        """A plain HTTP client, with no retries. By default the admin's; "" sends no token."""
        token = self.token if token is None else token
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return httpx.Client(base_url=self.url, headers=headers, timeout=60, verify=False)

    def run(self, *arguments):
        """A `smartsan` command that is pointed at this society."""
        command = [sys.executable, "-m", "smartsan", *map(str, arguments), "--data", str(self.data)]
        return subprocess.run(command, capture_output=True, text=True, timeout=120)

    def child(self, *words):
        """The process whose command line has these words, such as "host", "agents"."""
        for child in psutil.Process(self.process.pid).children():
            with contextlib.suppress(psutil.Error):
                if all(word in child.cmdline() for word in words):
                    return child
        return None


@contextlib.asynccontextmanager
async def outsider(xmpp_port):
    """A stock SPADE agent with a login of its own, and `ask`, `send` and `inbox` on it."""
    from spade.agent import Agent
    from spade.behaviour import CyclicBehaviour
    from spade.container import Container
    from spade.message import Message

    Container().loop = asyncio.get_running_loop()

    class Listen(CyclicBehaviour):
        async def run(self):
            if message := await self.receive(1):
                waiting = self.agent.asked.pop(message.get_metadata("in-reply-to"), None)
                (waiting.set_result if waiting else self.agent.inbox.put_nowait)(message)

    class Outsider(Agent):
        async def setup(self):
            self.asked, self.inbox, self.listen = {}, asyncio.Queue(), Listen()
            self.add_behaviour(self.listen)

        async def send(self, to, body, **metadata):
            await self.listen.send(Message(f"{to}@localhost", body=body, metadata=metadata))

        async def ask(self, to, action, body, token=None, **more):
            """(performative, body) of the answer."""
            key = uuid.uuid4().hex
            metadata = {"performative": "request", "ontology": "smartsan", "action": action}
            metadata |= {"reply-with": key} | ({"token": token} if token else {}) | more
            self.asked[key] = answer = asyncio.get_running_loop().create_future()
            await self.send(to, body if isinstance(body, str) else json.dumps(body), **metadata)
            message = await asyncio.wait_for(answer, 60)
            return message.get_metadata("performative"), json.loads(message.body)

    agent = Outsider(f"test-{uuid.uuid4().hex[:8]}@localhost", "a password", port=xmpp_port)
    await agent.start(auto_register=True)
    try:
        yield agent
    finally:
        agent.listen.kill()
        await asyncio.wait_for(agent.listen.join(), 10)
        await agent.stop()
