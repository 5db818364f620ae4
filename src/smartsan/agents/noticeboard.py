"""A host's copy of the announcements and of who has them, kept current from the stored notes."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from smartsan.agents.residence import Residence
from smartsan.model.announcements import Announcement, Progress, Reach, Receipt, Report
from smartsan.model.records import Note
from smartsan.model.times import DAY
from smartsan.platform import names
from smartsan.platform.fipa import Failure
from smartsan.platform.records import pair

ANNOUNCED, PROGRESS, RECEIPT = "announcement", "announcement-progress", "announcement-receipt"
KEPT_AFTER_END = 7 * DAY
HINT_IF_INTERESTED, HINT_OTHERWISE = 1.0, 0.5
"""The probability itself would tell a user how near and how alike the one who passed it on is."""


@dataclass
class Notice:
    announcement: Announcement
    progress: Progress
    receipts: dict[str, Receipt] = field(default_factory=dict)
    offers: dict[str, dict[str, float]] = field(default_factory=dict)
    """Within the current step: listener -> speaker -> probability × influence."""

    def holds_at(self, time: float) -> bool:
        return time < self.announcement.until and self.progress.state != "withdrawn"

    def is_forgotten_at(self, time: float) -> bool:
        return time > self.announcement.until + KEPT_AFTER_END

    def report(self) -> Report:
        receipts = self.receipts.values()
        steps = Counter(receipt.step for receipt in receipts)
        interested = sum(receipt.interested for receipt in receipts)
        return Report(
            **dict(self.announcement),
            state=self.progress.state,
            diffusion=Reach(
                reached=len(receipts), interested=interested, messages=self.progress.messages
            ),
            by_step=[steps[step] for step in range(1, max(steps, default=0) + 1)],
        )

    def note_keys(self) -> list[tuple[str, str]]:
        key = self.announcement.id
        return [
            (ANNOUNCED, key),
            (PROGRESS, key),
            *((RECEIPT, pair(key, u)) for u in self.receipts),
        ]


def as_note(record: Announcement | Progress | Receipt, of: Announcement) -> Note:
    value, users = record.model_dump(mode="json"), (of.person,) if of.person else ()
    if isinstance(record, Receipt):
        key = pair(record.id, record.user)
        return Note(topic=RECEIPT, key=key, users=(record.user, *users), value=value)
    topic = PROGRESS if isinstance(record, Progress) else ANNOUNCED
    return Note(topic=topic, key=record.id, users=users, value=value)


class Noticeboard:
    def __init__(self, home: Residence, on_receipt: Callable[[Receipt], None]) -> None:
        self.home, self.on_receipt = home, on_receipt
        self.notices: dict[str, Notice] = {}
        """The oldest first."""
        home.on_notes(ANNOUNCED, lambda note: self._add(Announcement.model_validate(note.value)))
        home.on_notes(PROGRESS, lambda note: self._update(Progress.model_validate(note.value)))
        home.on_notes(RECEIPT, lambda note: self._receive(Receipt.model_validate(note.value)))
        home.city.on_erase.append(self._erase)

    def __getitem__(self, key: str) -> Notice:
        if key not in self.notices:
            raise Failure("not-found", f"there is no announcement {key!r}")
        return self.notices[key]

    def held_by(self, user: str) -> list[Notice]:
        """What the user has received and still holds, the newest first."""
        now = self.home.view.now()
        return [
            n for n in reversed(self.notices.values()) if user in n.receipts and n.holds_at(now)
        ]

    def _add(self, announcement: Announcement) -> None:
        key, time = announcement.id, announcement.time
        self.notices = {k: n for k, n in self.notices.items() if not n.is_forgotten_at(time)}
        self.notices[key] = Notice(announcement, Progress(id=key))

    def _update(self, progress: Progress) -> None:
        notice = self[progress.id]
        notice.progress, notice.offers = progress, {}
        for user in notice.receipts if progress.state == "withdrawn" else ():
            service = notice.announcement.service
            others = [n for n in self.held_by(user) if n.announcement.service == service]
            self._hint(user, others[0] if others else notice)

    def _receive(self, receipt: Receipt) -> None:
        notice = self[receipt.id]
        if notice.receipts.setdefault(receipt.user, receipt) is not receipt:
            return  # a write that seemed to fail was made again
        if self.home.view.loaded or notice.holds_at(self.home.view.now()):
            self._hint(receipt.user, notice)
        if self.home.view.loaded:
            self.on_receipt(receipt)

    def _hint(self, user: str, notice: Notice) -> None:
        if self._advises(user):
            said = notice.announcement
            strength = HINT_IF_INTERESTED if notice.receipts[user].interested else HINT_OTHERWISE
            until = 0 if notice.progress.state == "withdrawn" else said.until
            reason = f"announced: {said.text}"
            self.home.ranker.hint(user, said.service, strength, reason, until, pin=True)

    def _advises(self, user: str) -> bool:
        return self.home.holds(names.recommender(user))

    def _erase(self, user: str) -> None:
        for key, notice in list(self.notices.items()):
            if notice.announcement.person == user:
                del self.notices[key]
                for receiver in filter(self._advises, notice.receipts):
                    self.home.ranker.hint(receiver, notice.announcement.service, 0, "", until=0)
            notice.receipts.pop(user, None)
            notice.offers.pop(user, None)
            for offers in notice.offers.values():
                offers.pop(user, None)
