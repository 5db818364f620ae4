"""Keeps a role's state in the store as notes, in batches and behind the work that changes it."""

from collections.abc import Iterable
from typing import Any, Protocol

import orjson
from pydantic import JsonValue

from smartsan.agents.residence import Residence
from smartsan.model.records import Note
from smartsan.platform import names
from smartsan.platform.ontology import NOTE, Notes
from smartsan.platform.records import USER
from smartsan.platform.role import Role

SAVE_WITHIN = 5.0
NOTES_A_SECOND = 1000
Key = tuple[Any, ...]
"""Keys with the same first part are saved in one commit."""


class Subject(Protocol):
    def users(self, key: Key) -> tuple[str, ...]:
        """The people whom the note is about."""

    def value(self, key: Key) -> JsonValue:
        """What the note should say now. None drops it."""

    def restore(self, key: Key, value: Any) -> None:
        """Take a note that was stored before this host started."""


class Scribe(Role):
    """Make it before the view loads, and only on a host that has a store."""

    def __init__(self, home: Residence, topic: str, subject: Subject) -> None:
        super().__init__(home.host, names.on_host(topic, home.host.account))
        self.topic, self.subject = topic, subject
        self.unsaved: dict[object, dict[Key, None]] = {}
        self.sending: list[Key] = []
        self.saving = self.repeat(self.save, first=SAVE_WITHIN)
        home.on_notes(topic, self._load)
        home.singletons.append(lambda _: self)
        # A batch that is under way must not pass to a new user of the same name.
        home.city.on_erase.append(lambda user: self.changed(self.sending))

    def changed(self, keys: Iterable[Key]) -> None:
        for key in keys:
            self.unsaved.setdefault(key[0], {})[key] = None
        if self.unsaved:
            self.saving.soon(SAVE_WITHIN)

    async def save(self) -> float | None:
        keys: list[Key] = []
        while self.unsaved and len(keys) < NOTES_A_SECOND:
            keys += self.unsaved.pop(next(iter(self.unsaved)))
        self.sending = keys
        try:
            notes = self._notes(keys)
            if notes.put or notes.drop:
                await self.ask(names.DF, NOTE, notes)
        except Exception:
            self.changed(keys)
            raise
        finally:
            self.sending = []
        if not self.unsaved:
            return None
        return len(keys) / NOTES_A_SECOND if len(keys) >= NOTES_A_SECOND else SAVE_WITHIN

    def _notes(self, keys: list[Key]) -> Notes:
        put, drop, known = [], [], self.host.view[USER]
        for key in keys:
            users, name = self.subject.users(key), orjson.dumps(key).decode()
            if not all(user in known for user in users):
                continue  # Their erasure took the note with it.
            if (value := self.subject.value(key)) is None:
                drop.append((self.topic, name))
            else:
                put.append(Note(topic=self.topic, key=name, users=users, value=value))
        return Notes(put=put, drop=drop)

    def _load(self, note: Note) -> None:
        if not self.host.view.loaded:
            self.subject.restore(tuple(orjson.loads(note.key)), note.value)
