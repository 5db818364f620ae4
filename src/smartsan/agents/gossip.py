"""One device method, as a behaviour: it carries the method's messages to a peer and back."""

from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import Any

from smartsan.agents.residence import Resident
from smartsan.methods.opportunistic.catalogue import DeviceMethod
from smartsan.methods.opportunistic.device import Device, Outfit
from smartsan.methods.opportunistic.messages import Fact, Message, Messages, Offer, Parcel
from smartsan.model.owners import split_owner
from smartsan.platform import names
from smartsan.platform.behaviours import Access, Responder
from smartsan.platform.fipa import Action
from smartsan.platform.spade_internals import Envelope


@cache
def exchange_action(method: str) -> Action[Messages, Messages]:
    return Action(f"exchange-{method}", Messages, Messages)


def agent_of(owner: str) -> str:
    kind, name = split_owner(owner)
    return names.device(name) if kind == "user" else names.iot_object(name)


class Gossip(Responder):
    """`prepare` brings the user's own log up to date before anything is given out."""

    __slots__ = ("device", "learned", "prepare", "task")

    def __init__(
        self,
        agent: Resident,
        name: str,
        method: DeviceMethod,
        prepare: Callable[[], object],
        learned: Callable[[str], None],
    ) -> None:
        super().__init__(exchange_action(name), self.reply, Access.INSIDE, concurrent=False)
        owner = names.owner_of(agent.name) or ""
        outfit = Outfit(
            memory_bytes=agent.home.scenario.devices.memory_bytes,
            carrier=split_owner(owner)[0] == "object",
            clock=int(1000 * agent.home.view.wall()),
        )
        self.device: Device[Any] = method.device(owner, outfit)
        self.task, self.prepare = method.task, prepare
        self.learned = partial(learned, name)

    async def lead(self, peer: str, mine: Message | None, theirs: Message | None) -> None:
        """Take turns with the peer from the two opening messages, until this side has no more."""
        to_send = [message for message in (mine, *self._handle(peer, [theirs])) if message]
        while to_send:
            answer = await self.agent.ask(agent_of(peer), self.action, Messages(to_send))
            to_send = self._handle(peer, answer.root)

    async def reply(self, messages: Messages, request: Envelope) -> Messages:
        return Messages(self._handle(names.owner_of(request.origin) or "", [*messages.root]))

    def _handle(self, peer: str, messages: list[Message | None]) -> list[Message]:
        self.prepare()
        users, replies = self.agent.home.city.users, []
        for message in messages:
            if isinstance(message, Offer):  # It may have set out before a user was erased.
                message.logs = {a: n for a, n in message.logs.items() if a[len("user:") :] in users}
            elif isinstance(message, Parcel):
                pieces = message.give.items()
                message.give = {a: (at, tuple(map(one_copy, log))) for a, (at, log) in pieces}
                self.learned()
            if message and (reply := self.device.handle(peer, message)):
                replies.append(reply)
        return replies


@lru_cache(maxsize=100_000)
def one_copy(fact: Fact) -> Fact:
    """A host's devices hold much the same facts."""
    return fact
