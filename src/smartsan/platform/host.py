"""A host: one process's agents, and the way of their messages, whether near or far."""

import asyncio
import itertools
from collections import deque
from collections.abc import Callable
from typing import Any

import orjson

from smartsan.platform import fipa, names
from smartsan.platform.events import Event
from smartsan.platform.fipa import Code, Failure
from smartsan.platform.link import Link
from smartsan.platform.records import Commit
from smartsan.platform.spade_internals import Envelope, HostedAgent
from smartsan.platform.view import View

ASK_TIMEOUT = 15.0
HELD_BATCHES = 10_000
BATCH_MESSAGES = 128
"""A full batch leaves at once, so that the other host works while this one still sends."""


class Host:
    """Without a link it is the whole society, as in a simulation."""

    def __init__(self, account: str, view: View, link: Link | None = None, hosts: int = 1) -> None:
        self.account, self.view, self.link, self.hosts = account, view, link, hosts
        self.log = view.log
        self.loop = asyncio.get_running_loop()
        self.agents: dict[str, HostedAgent] = {}
        self.to_outside: Callable[[str, Envelope], None] = lambda jid, message: None
        self.tap: Callable[[Envelope], None] | None = None
        """Sees every message that this host's agents send."""
        self.on_events: Callable[[list[Event]], None] = lambda events: None
        self.behind = link.behind if link else set()
        self.sent = 0
        self._prefix = f"{link.boot}-" if link else "c"
        self._numbers = itertools.count(1)
        self._asked: dict[str, tuple[asyncio.Future[str], str]] = {}
        self._local: list[Envelope] = []
        self._outboxes: dict[str, list[Any]] = {}
        self._flushing = False
        self._held: dict[str, deque[tuple[int, list[Any]]]] = {}
        self._releasing: set[asyncio.Task[None]] = set()
        if link is not None:
            link.on_batch, link.on_restart = self._batch, self._restarted

    def locate(self, name: str) -> str:
        """The account of the agent's host, or the JID of an agent with a login of its own."""
        return self.account if name in self.agents else self.assigned(name)

    def assigned(self, name: str) -> str:
        """Where the agent should live."""
        if name.startswith(("device/", "object/")) and (home := self.view.home_of(name)):
            return home if self.link or "@" in home else self.account
        return names.usual_account(name, self.hosts) if self.link else self.account

    def post(self, message: Envelope) -> None:
        """Send a message. All that one turn of the loop sends to one host travel together."""
        self.sent += 1
        if self.tap is not None:
            self.tap(message)
        account = (
            self.account if message.receiver in self.agents else self.assigned(message.receiver)
        )
        if account == self.account:
            self._local.append(message)
        elif outbox := self._outboxes.get(account):
            outbox.append(message.wire())
            if len(outbox) >= BATCH_MESSAGES:
                self._send_batch(account)
        elif "@" in account or self.link is None:
            self.to_outside(account, message)
        elif not self.link.reachable(account):
            self.bounce(message, "unavailable", f"the host {account} does not answer")
        elif self.link.congested(account):
            self.bounce(message, "busy", f"the host {account} is behind with its messages")
        else:
            self._outboxes[account] = [message.wire()]
        if not self._flushing:
            self._flushing = True
            self.loop.call_soon(self._flush)

    async def room_for(self, receiver: str) -> None:
        """Wait while the receiver's host is behind with its messages."""
        while self.locate(receiver) in self.behind:
            await asyncio.sleep(0.05)

    async def request(self, message: Envelope, timeout: float = ASK_TIMEOUT) -> str:
        """The body of the answer to `message`."""
        key = f"{self._prefix}{next(self._numbers)}"
        message.metadata["reply-with"] = key
        message.metadata.setdefault("conversation-id", key)
        answer: asyncio.Future[str] = self.loop.create_future()
        self._asked[key] = answer, message.receiver
        timer = self.loop.call_later(timeout, self._give_up, key, "gave no answer in time")
        try:
            self.post(message)
            return await answer
        finally:
            timer.cancel()
            del self._asked[key]

    def reply(self, request: Envelope, performative: str, body: str) -> None:
        metadata = fipa.reply_metadata(request.metadata, performative)
        self.post(Envelope(request.origin, request.receiver, body, metadata, request.thread))

    def bounce(self, message: Envelope, code: Code, reason: str) -> None:
        """Tell the sender why its message failed, unless that message was itself an answer."""
        if "reply-with" in message.metadata and "in-reply-to" not in message.metadata:
            failure = Failure(code, reason)
            self.reply(message, failure.performative, failure.body())
        else:
            self.log.counts["dropped"] += 1

    def deliver(self, message: Envelope) -> None:
        metadata = message.metadata
        if asked := self._asked.get(metadata.get("in-reply-to", "")):
            if asked[0].done():
                return
            if metadata["performative"] in fipa.FAILURES:
                asked[0].set_exception(Failure(**orjson.loads(message.content)))
            else:
                asked[0].set_result(message.content)
        elif agent := self.agents.get(message.receiver):
            agent.dispatch(message)
        else:
            owner = names.owner_of(message.receiver)
            kind, _, name = owner.partition(":") if owner else ("agent", "", message.receiver)
            self.bounce(message, "not-found", f"there is no {kind} {name!r}")

    def publish(self, commit: Commit) -> None:
        """Pass a commit to the other hosts. One that misses it will catch up from the store."""
        if self.link is not None:
            for peer, status in self.link.living().items():
                if status.get("follows") and not self.link.congested(peer):
                    self.link.send(peer, {"commit": tuple(commit)})

    def _flush(self) -> None:
        self._flushing = False
        for account in list(self._outboxes):
            self._send_batch(account)
        local, self._local = self._local, []
        for message in local:
            self.deliver(message)

    def _send_batch(self, account: str) -> None:
        assert self.link is not None
        self.link.send(account, {"head": self.view.head, "messages": self._outboxes.pop(account)})

    def _batch(self, peer: str, batch: dict[str, Any]) -> None:
        if "commit" in batch:
            self.view.follow(Commit(*batch["commit"]))
        elif "events" in batch:
            self.on_events(batch["events"])
        elif peer in self._held:
            if len(self._held[peer]) < HELD_BATCHES:
                self._held[peer].append((batch["head"], batch["messages"]))
            else:
                for wire in batch["messages"]:
                    self.bounce(Envelope(*wire), "busy", f"the host {self.account} is catching up")
        elif self.view.has(batch["head"]):
            for wire in batch["messages"]:
                self.deliver(Envelope(*wire))
        else:
            self._held[peer] = deque([(batch["head"], batch["messages"])])
            task = self.loop.create_task(self._release(peer))
            self._releasing.add(task)
            task.add_done_callback(self._releasing.discard)

    async def _release(self, peer: str) -> None:
        """A message waits until this host knows all that its sender knew. So whoever has seen a
        write acknowledged also sees its effects, on whichever host they ask next."""
        held = self._held[peer]
        while held:
            await self.view.reach(held[0][0])
            for wire in held.popleft()[1]:
                self.deliver(Envelope(*wire))
        del self._held[peer]

    def give_up_on_silent_hosts(self) -> None:
        """Else the requests that wait for one host would use up the room of those for the rest."""
        assert self.link is not None
        for peer in self.link.channels if self._asked else ():
            if not self.link.reachable(peer):
                self._give_up_on(peer, "is on a host that does not answer")

    def _restarted(self, peer: str) -> None:
        self._outboxes.pop(peer, None)
        self._give_up_on(peer, "lost the request when its host restarted")

    def _give_up_on(self, peer: str, why: str) -> None:
        for key, (_, receiver) in self._asked.items():
            if self.locate(receiver) == peer:
                self._give_up(key, why)

    def _give_up(self, key: str, why: str) -> None:
        answer, receiver = self._asked[key]
        if not answer.done():
            answer.set_exception(Failure("unavailable", f"{receiver} {why}"))
