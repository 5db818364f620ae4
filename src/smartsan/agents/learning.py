"""Keeps what a host's ranker has learned in the store."""

from typing import Any

from smartsan.agents.residence import Residence
from smartsan.model.feedback import Feedback
from smartsan.model.records import Note
from smartsan.platform import names, records
from smartsan.platform.ontology import NOTE, Notes
from smartsan.platform.role import Role

TOPIC = "learned"
SAVE_WITHIN = 2.0


class Learning(Role):
    def __init__(self, home: Residence) -> None:
        super().__init__(home.host, names.on_host("learning", home.host.account))
        self.home = home
        self.has_learned = False
        self.stored: dict[str, Any] = {}
        home.on_notes(TOPIC, lambda note: self.stored.update({note.key: note.value}))

    async def setup(self) -> None:
        """A host that is new to the society starts from what the first one learned."""
        first = self.stored.get(names.agents_account(0))
        self.home.ranker.restore(self.stored.get(self.host.account) or first or {})
        self.saving = self.repeat(self.save, first=None)
        self.host.view.listen(records.FEEDBACK, self.note_feedback)

    def note_feedback(self, old: Feedback | None, new: Feedback | None) -> None:
        if new is not None and names.recommender(new.user) in self.host.agents:
            self.has_learned = True
            self.saving.soon(SAVE_WITHIN)

    async def save(self) -> None:
        learned = self.home.ranker.learned()
        if self.has_learned and learned != self.stored.get(self.host.account, {}):
            note = Note(topic=TOPIC, key=self.host.account, value=learned)
            await self.ask(names.DF, NOTE, Notes(put=[note]))
