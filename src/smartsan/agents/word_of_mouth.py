"""What a social agent does with announcements: it makes offers, and weighs those of others."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Mapping

import numpy as np

from smartsan.agents.noticeboard import Noticeboard
from smartsan.agents.residence import Resident
from smartsan.methods.influence.diffusion import acceptance
from smartsan.model.announcements import Inbox, Received
from smartsan.model.base import Model
from smartsan.model.owners import user_owner
from smartsan.platform import names
from smartsan.platform.behaviours import Access
from smartsan.platform.fipa import Action, Answer, Body, Failure, Nothing
from smartsan.platform.role import Role
from smartsan.platform.spade_internals import Envelope

ASKED_AT_ONCE, TRIES = 64, 6
OFFER_TIMEOUT, TURN_TIMEOUT = 5.0, 30.0


class Turn(Model):
    """A social agent's turn to pass an announcement on, with its influence on each listener."""

    id: str
    listeners: dict[str, float]


class Takers(Model):
    accepted: dict[str, float]
    offers: int


class Offer(Model):
    id: str
    step: int
    strength: float


class Verdict(Model):
    probability: float | None
    """From all the offers of this step so far. None while they fall short of the threshold."""


PASS_ON = Action("pass-on", Turn, Takers)
OFFER = Action("offer", Offer, Verdict, "propose")
INBOX = Action("announcements", Nothing, Inbox, "query-ref")


async def ask_social_agents(
    asker: Role, action: Action[Body, Answer], bodies: Mapping[str, Body], timeout: float
) -> AsyncIterator[tuple[str, Answer]]:
    """Each user's answer, a few at a time so that no mailbox fills. An erased user gives none."""
    waiting = deque((user, 1) for user in bodies)
    while batch := [waiting.popleft() for _ in range(min(len(waiting), ASKED_AT_ONCE))]:
        asked = (
            asker.ask(names.social(user_owner(user)), action, bodies[user], timeout=timeout)
            for user, _ in batch
        )
        answers = await asyncio.gather(*asked, return_exceptions=True)
        for (user, tries), answer in zip(batch, answers, strict=True):
            if not isinstance(answer, BaseException):
                yield user, answer
            elif isinstance(answer, Failure) and answer.passing and tries < TRIES:
                waiting.append((user, tries + 1))
            elif not (isinstance(answer, Failure) and answer.code == "not-found"):
                raise answer


class WordOfMouth:
    __slots__ = ("agent", "board")

    def __init__(self, board: Noticeboard, agent: Resident) -> None:
        self.board, self.agent = board, agent
        agent.serve(PASS_ON, self.pass_on)
        agent.serve(OFFER, self.weigh)
        agent.serve(INBOX, self.inbox, Access.OWNER)

    async def pass_on(self, turn: Turn, request: Envelope) -> Takers:
        mine = self.board[turn.id].receipts.get(self.agent.id)
        if mine is None:
            return Takers(accepted={}, offers=0)
        offers = {
            user: Offer(id=turn.id, step=mine.step + 1, strength=mine.probability * influence)
            for user, influence in turn.listeners.items()
        }
        verdicts = ask_social_agents(self.agent, OFFER, offers, OFFER_TIMEOUT)
        accepted = {user: v.probability async for user, v in verdicts if v.probability is not None}
        return Takers(accepted=accepted, offers=len(offers))

    async def weigh(self, offer: Offer, request: Envelope) -> Verdict:
        """Equations 9 and 10. An offer that is made again counts once."""
        notice = self.board[offer.id]
        if self.agent.id in notice.receipts or offer.step != notice.progress.step + 1:
            return Verdict(probability=None)
        offers = notice.offers.setdefault(self.agent.id, {})
        offers[request.origin.partition("/")[2]] = offer.strength
        strengths, said = np.sort(list(offers.values())), notice.announcement
        me = np.zeros(len(strengths), np.intp)
        _, probability = acceptance(offer.step, me, strengths, said.rat1, said.rat2)
        return Verdict(probability=probability.item() if len(probability) else None)

    async def inbox(self, body: Nothing, request: Envelope) -> Inbox:
        held = (notice.announcement for notice in self.board.held_by(self.agent.id))
        return Inbox(items=[Received.model_validate(one, from_attributes=True) for one in held])
