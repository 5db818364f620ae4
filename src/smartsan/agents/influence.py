"""The influence agent: picks an announcement's seeds, and calls the steps of its diffusion.

The social agents make and weigh the offers. Each step's receipts are stored together, so a step
that a crash cuts short is taken again, and nobody gets an announcement twice.
"""

import asyncio
from itertools import count

from smartsan.agents.noticeboard import ANNOUNCED, Notice, Noticeboard, as_note
from smartsan.agents.residence import Residence, Resident
from smartsan.agents.word_of_mouth import PASS_ON, TURN_TIMEOUT, Turn, ask_social_agents
from smartsan.methods.city.services import terms_of
from smartsan.methods.influence.society import Audience, is_interested
from smartsan.model.announcements import (
    Announcement,
    AnnouncementFields,
    Progress,
    Receipt,
    Report,
    Reports,
)
from smartsan.model.owners import split_owner
from smartsan.model.records import Note
from smartsan.model.times import DAY
from smartsan.model.wording import first_few
from smartsan.platform import names
from smartsan.platform.behaviours import Access
from smartsan.platform.fipa import ADMIN, PRINCIPAL, Action, Failure, Nothing, require
from smartsan.platform.ontology import NOTE, Named, Notes
from smartsan.platform.spade_internals import Envelope

INFLUENCE = "influence"
ANNOUNCE = Action("announce", AnnouncementFields, Report)
REPORT = Action("report", Named, Report, "query-ref")
REPORTS = Action("reports", Nothing, Reports, "query-ref")
WITHDRAW = Action("withdraw", Named, Nothing)
A_DAY_PER_OBJECT, A_DAY_IN_ALL = 10, 1000
LISTED = 100


class InfluenceAgent(Resident):
    def __init__(self, board: Noticeboard, home: Residence) -> None:
        super().__init__(home, INFLUENCE)
        self.board = board
        self.audiences: dict[str, Audience] = {}
        """For each announcement under way, the ties as they were when it began."""
        self.writing = asyncio.Lock()

    async def setup(self) -> None:
        self.serve(ANNOUNCE, self.announce, Access.MEMBER)
        self.serve(REPORT, self.report, Access.MEMBER)
        self.serve(REPORTS, self.reports, Access.MEMBER)
        self.serve(WITHDRAW, self.withdraw, Access.MEMBER)
        spreading = self.repeat(self.spread)
        self.home.on_notes(ANNOUNCED, lambda note: spreading.soon())

    async def announce(self, asked: AnnouncementFields, request: Envelope) -> Report:
        by, now = self.announcer(asked, request), self.home.view.now()
        if known := self.board.notices.get(asked.id or ""):
            said = known.announcement
            if (said.by, said.service, said.text) != (by, asked.service, asked.text):
                raise Failure("conflict", f"another announcement has the id {asked.id!r}")
            return known.report()
        today = [
            n.announcement.by
            for n in self.board.notices.values()
            if n.announcement.time > now - DAY
        ]
        if len(today) >= A_DAY_IN_ALL or (by != ADMIN and today.count(by) >= A_DAY_PER_OBJECT):
            limits = f"{A_DAY_PER_OBJECT} announcements a day, and the city {A_DAY_IN_ALL}"
            raise Failure("too-many", f"an object may make {limits}")
        city, service = self.home.city, self.home.city.service(asked.service)
        assert service is not None
        given = asked.model_dump(include={"top", "rat1", "rat2"}, exclude_none=True)
        settings = self.home.scenario.influence.model_copy(update=given)
        tags = tuple(tag.casefold() for tag in asked.tags) or terms_of(service)
        audience = Audience(city, settings, tags, bool(asked.tags))
        seeds = audience.seeds(settings.top)
        kind, provider = split_owner(self.home.view.providers[asked.service])
        said = Announcement(
            id=asked.id
            or next(
                f"a{n}"
                for n in count(len(self.board.notices) + 1)
                if f"a{n}" not in self.board.notices
            ),
            by=by,
            service=asked.service,
            person=provider if kind == "user" else None,
            text=asked.text,
            tags=tags,
            targeted=bool(asked.tags),
            time=now,
            until=now + asked.lasts,
            top=settings.top,
            rat1=settings.rat1,
            rat2=settings.rat2,
            people=len(city.users),
            interested=len(audience.interested),
            flooding=audience.flooding(seeds),
        )
        forgotten = [n for n in self.board.notices.values() if n.is_forgotten_at(now)]
        put = [as_note(said, said), *self.receipts(said, 1, dict.fromkeys(seeds, 1.0))]
        notes = Notes(put=put, drop=[k for n in forgotten for k in n.note_keys()])
        await self.ask(names.DF, NOTE, notes)
        self.audiences[said.id] = audience
        text = f"{service.name or service.id} announces “{said.text}” to {len(seeds)} seeds"
        self.log("announced", text, id=said.id, service=said.service, by=by, seeds=seeds)
        return self.board[said.id].report()

    def announcer(self, asked: AnnouncementFields, request: Envelope) -> str:
        by, provider = (
            request.metadata.get(PRINCIPAL, ADMIN),
            self.home.view.providers.get(asked.service),
        )
        if by != ADMIN and (by != provider or by.startswith("user:")):
            raise Failure(
                "forbidden",
                "only the admin, or the object that offers the service, may announce it",
            )
        if by != ADMIN and (asked.top, asked.rat1, asked.rat2) != (None, None, None):
            raise Failure("forbidden", "only the admin may set top, rat1 and rat2")
        if provider is None:
            raise Failure("not-found", f"there is no service {asked.service!r}")
        return by

    async def spread(self) -> float | None:
        """Take one step of each announcement that is under way."""
        under_way = {k: n for k, n in self.board.notices.items() if n.progress.state == "spreading"}
        self.audiences = {key: known for key, known in self.audiences.items() if key in under_way}
        for notice in under_way.values():
            await self.step(notice)
        return 0 if under_way else None

    async def step(self, notice: Notice) -> None:
        said, before = notice.announcement, notice.progress
        if said.id not in self.audiences:
            self.audiences[said.id] = Audience(
                self.home.city, self.home.scenario.influence, said.tags, said.targeted
            )
        front = [r.user for r in notice.receipts.values() if r.step == before.step]
        turns = {
            user: Turn(id=said.id, listeners=listeners)
            for user in (front if notice.holds_at(self.home.view.now()) else ())
            if (listeners := self.audiences[said.id].listeners(user, but=notice.receipts))
        }
        accepted: dict[str, float] = {}
        messages = before.messages
        async for _, takers in ask_social_agents(self, PASS_ON, turns, TURN_TIMEOUT):
            messages += takers.offers
            accepted |= {u: max(p, accepted.get(u, 0)) for u, p in takers.accepted.items()}
        state = "spreading" if accepted else "done"
        progress = Progress(id=said.id, state=state, step=before.step + 1, messages=messages)
        put = [*self.receipts(said, progress.step, accepted), as_note(progress, said)]
        async with self.writing:
            if notice.progress is before:  # else it was withdrawn meanwhile
                await self.ask(names.DF, NOTE, Notes(put=put))
                self.log_step(notice, sorted(accepted))

    def receipts(self, said: Announcement, step: int, users: dict[str, float]) -> list[Note]:
        receipts = (
            Receipt(
                id=said.id,
                user=user,
                step=step,
                probability=probability,
                interested=is_interested(self.home.city, user, said.tags),
            )
            for user, probability in users.items()
        )
        return [as_note(receipt, said) for receipt in receipts]

    def log_step(self, notice: Notice, users: list[str]) -> None:
        said, step = notice.announcement, notice.progress.step
        if users:
            who = first_few([self.home.label(user) for user in users], 3)
            text = f"“{said.text}” reaches {who} at step {step}"
            self.log(
                "announcement_step", text, id=said.id, step=step, reached=len(users), users=users
            )
            return
        ours, theirs = notice.report().diffusion, said.flooding
        text = (
            f"“{said.text}” reached {ours.reached} people, {ours.interested} of them interested,"
            f" with {ours.messages} messages; flooding would reach {theirs.reached},"
            f" {theirs.interested} of them interested, with {theirs.messages}"
        )
        self.log("announcement_done", text, id=said.id, diffusion=dict(ours), flooding=dict(theirs))

    async def report(self, named: Named, request: Envelope) -> Report:
        return self.own(named, request).report()

    async def reports(self, body: Nothing, request: Envelope) -> Reports:
        asker, newest = (
            request.metadata.get(PRINCIPAL, ADMIN),
            reversed(self.board.notices.values()),
        )
        own = [notice for notice in newest if asker in (ADMIN, notice.announcement.by)]
        return Reports(items=[notice.report() for notice in own[:LISTED]])

    async def withdraw(self, named: Named, request: Envelope) -> None:
        notice = self.own(named, request)
        async with self.writing:
            ended = notice.progress.model_copy(update={"state": "withdrawn"})
            await self.ask(names.DF, NOTE, Notes(put=[as_note(ended, notice.announcement)]))
        self.log(
            "announcement_withdrawn", f"“{notice.announcement.text}” is withdrawn", id=named.id
        )

    def own(self, named: Named, request: Envelope) -> Notice:
        notice = self.board[named.id]
        require(request.metadata.get(PRINCIPAL), notice.announcement.by)
        return notice
