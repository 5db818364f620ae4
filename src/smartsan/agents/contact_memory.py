"""Keeps the contacts that count for the communities across restarts, one note each."""

from typing import Any

from pydantic import JsonValue

from smartsan.agents.residence import Residence
from smartsan.agents.scribe import Key, Scribe
from smartsan.methods.communities.census import Census

TOPIC = "contact-memory"


class ContactMemory:
    """A key is the two users and the time."""

    def __init__(self, home: Residence, census: Census) -> None:
        self.census, self.scribe = census, Scribe(home, TOPIC, self)
        census.on_trim = self.scribe.changed

    def users(self, key: Key) -> tuple[str, ...]:
        return key[:2]

    def value(self, key: Key) -> JsonValue:
        return self.census.has_contact(*key) or None

    def restore(self, key: Key, value: Any) -> None:
        self.census.contact(*key)
