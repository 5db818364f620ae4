"""How two agents agree that they are in contact, and start the methods that both run.

The admin's word, or the simulated city's, is enough. Otherwise both owners must report the
contact, so that nobody can draw on a device that they are not near.
"""

import asyncio
from collections.abc import Callable
from typing import Annotated
from weakref import WeakKeyDictionary

from pydantic import Field

from smartsan.agents.gossip import Gossip, agent_of
from smartsan.agents.repertoire import Repertoire
from smartsan.agents.residence import Residence, Resident
from smartsan.methods.opportunistic.messages import Message
from smartsan.model.base import Model
from smartsan.model.owners import split_owner
from smartsan.model.times import DAY, MINUTE
from smartsan.platform import names
from smartsan.platform.behaviours import Access
from smartsan.platform.fipa import ADMIN, PRINCIPAL, Action, Failure, Nothing
from smartsan.platform.ontology import Owner
from smartsan.platform.spade_internals import Envelope

Seconds = Annotated[float, Field(gt=0, le=DAY)]
Listener = Callable[[Resident, str, float], None]

REPORTS_APART = 5 * MINUTE
_MOST_UNCONFIRMED = 256
_listeners: WeakKeyDictionary[Residence, list[Listener]] = WeakKeyDictionary()


class Sighting(Model):
    peer: Owner
    seconds: Seconds


class Greeting(Model):
    seconds: Seconds
    witnessed: bool
    methods: tuple[str, ...] | None
    """None from a carrier, which runs whatever its peer runs."""


class Welcome(Model):
    seconds: float = 0
    """0 declines, and does not say why."""
    openings: dict[str, Message | None] = {}


MEET = Action("meet", Sighting, Nothing)
GREET = Action("greet", Greeting, Welcome)


def on_contact(home: Residence, listener: Listener) -> None:
    """Call `listener(agent, peer, seconds)` on both agents of each confirmed contact."""
    _listeners.setdefault(home, []).append(listener)


class Contacts:
    __slots__ = ("agent", "repertoire", "unconfirmed")

    def __init__(self, agent: Resident, repertoire: Repertoire) -> None:
        self.agent, self.repertoire = agent, repertoire
        self.unconfirmed: dict[str, tuple[float, float]] = {}
        agent.serve(MEET, self.meet, Access.OWNER, concurrent=True)
        agent.serve(GREET, self.welcome)

    async def meet(self, sighting: Sighting, request: Envelope) -> None:
        """It answers when the exchange is over, and the same whether or not there was one."""
        agent, peer = self.agent, sighting.peer
        if peer in (ADMIN, names.owner_of(agent.name)):
            raise Failure("invalid", "a contact is between two different devices")
        if "@" in agent.host.locate(agent_of(peer)) or self.repertoire.silent():
            return  # An agent with a login of its own is outside the society's trust.
        witnessed = request.metadata.get(PRINCIPAL, ADMIN) == ADMIN
        if not witnessed:
            self.unconfirmed.pop(peer, None)
            self.unconfirmed[peer] = agent.loop.time(), sighting.seconds
            if len(self.unconfirmed) > _MOST_UNCONFIRMED:
                del self.unconfirmed[next(iter(self.unconfirmed))]
        methods = self.repertoire.chosen()
        greeting = Greeting(seconds=sighting.seconds, witnessed=witnessed, methods=methods)
        try:
            welcome = await agent.ask(agent_of(peer), GREET, greeting)
        except Failure:
            return
        if welcome.seconds and self._exists(peer):
            await self._exchange(peer, welcome)

    async def welcome(self, greeting: Greeting, request: Envelope) -> Welcome:
        peer, seconds = names.owner_of(request.origin) or "", greeting.seconds
        if not greeting.witnessed:
            reported, mine = self.unconfirmed.pop(peer, (0.0, 0.0))
            fresh = self.agent.loop.time() - reported <= REPORTS_APART
            seconds = min(seconds, mine) * fresh
        if not seconds or not self._exists(peer) or self.repertoire.silent():
            return Welcome()
        self._tell_listeners(peer, seconds)
        common = self.repertoire.in_common(greeting.methods)
        openings = {name: self._open(self.repertoire.run(name), peer, seconds) for name in common}
        return Welcome(seconds=seconds, openings=openings)

    async def _exchange(self, peer: str, welcome: Welcome) -> None:
        self.unconfirmed.pop(peer, None)
        self._tell_listeners(peer, welcome.seconds)
        turns = [
            gossip.lead(peer, self._open(gossip, peer, welcome.seconds), welcome.openings[name])
            for name in self.repertoire.in_common(tuple(welcome.openings))
            if (gossip := self.repertoire.run(name))
        ]
        endings = await asyncio.gather(*turns, return_exceptions=True)
        for ending in endings:
            if ending and not isinstance(ending, Failure):
                raise ending
        me = names.owner_of(self.agent.name)
        self.agent.log("contact", a=me, b=peer, seconds=welcome.seconds, cut=any(endings))

    def _exists(self, peer: str) -> bool:
        """A greeting may have set out before its sender was erased."""
        kind, name = split_owner(peer)
        return kind == "object" or name in self.agent.home.city.users

    def _open(self, gossip: Gossip, peer: str, seconds: float) -> Message | None:
        room = self.agent.home.scenario.devices.budget(seconds) // 2
        return gossip.device.open(peer, seconds, room)

    def _tell_listeners(self, peer: str, seconds: float) -> None:
        for listener in _listeners.get(self.agent.home, ()):
            listener(self.agent, peer, seconds)
