"""Keeps what a host's devices and carriers know across restarts.

A note is one holder's memory, under one method, of one user: their log, and having met them.
"""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from pydantic import JsonValue

from smartsan.agents.contacts import Contacts
from smartsan.agents.gossip import Gossip, agent_of, one_copy
from smartsan.agents.repertoire import Repertoire
from smartsan.agents.residence import Residence
from smartsan.agents.scribe import Key, Scribe
from smartsan.model.owners import split_owner
from smartsan.platform import names
from smartsan.platform.records import OBJECT

TOPIC = "device-memory"


class DeviceMemory:
    def __init__(self, home: Residence, fitted: Mapping[str, Contacts]) -> None:
        self.home, self.fitted = home, fitted
        self.stored: dict[str, dict[str, dict[str, Any]]] = {}
        """By holder, method and user, until the holder's agent starts."""
        self.scribe = Scribe(home, TOPIC, self)

    def users(self, key: Key) -> tuple[str, ...]:
        holder, _, other = key
        owners = map(split_owner, dict.fromkeys((holder, other)))
        return tuple(name for kind, name in owners if kind == "user")

    def value(self, key: Key) -> JsonValue:
        holder, method, other = key
        contacts = self.fitted.get(agent_of(holder))
        gossip = contacts.repertoire.running.get(method) if contacts else None
        return (gossip.device.memory_of(other) or None) if gossip else None

    def restore(self, key: Key, value: Any) -> None:
        holder, method, other = key
        if not self.home.holds(agent_of(holder)):
            return
        kind, name = split_owner(holder)
        if kind == "object" and name not in self.home.view[OBJECT]:
            self.scribe.changed([key])
            return
        if "log" in value:
            value = value | {"log": tuple(one_copy(tuple(fact)) for fact in value["log"])}
        self.stored.setdefault(holder, {}).setdefault(method, {})[other] = value

    def attach(self, repertoire: Repertoire) -> None:
        """Give a starting agent what it knew, and from then on save what changes."""
        holder = names.owner_of(repertoire.agent.name) or ""
        for method, memories in self.stored.pop(holder, {}).items():
            lost: Iterable[str] = memories
            if repertoire.in_common([method]):
                device = repertoire.run(method).device
                for other, memory in memories.items():
                    device.recall(other, memory)
                lost = [o for o in memories if "log" in memories[o] and o not in device.logs]
            self._changed(holder, method, lost)
        repertoire.on_run = self._watch
        for method, gossip in repertoire.running.items():
            self._watch(method, gossip)

    def _watch(self, method: str, gossip: Gossip) -> None:
        gossip.device.on_change = partial(self._changed, gossip.device.name, method)

    def _changed(self, holder: str, method: str, others: Iterable[str]) -> None:
        self.scribe.changed((holder, method, o) for o in others if split_owner(o)[0] == "user")
