"""Gives a host its part in announcements."""

from functools import partial

from smartsan.agents.influence import INFLUENCE, InfluenceAgent
from smartsan.agents.noticeboard import Noticeboard
from smartsan.agents.recommender import Recommender
from smartsan.agents.residence import Residence
from smartsan.agents.social import Social
from smartsan.agents.word_of_mouth import WordOfMouth
from smartsan.model.announcements import Receipt
from smartsan.model.owners import user_owner
from smartsan.platform import names


def install(home: Residence) -> None:
    def received(receipt: Receipt) -> None:
        recommender = home.host.agents.get(names.recommender(receipt.user))
        if isinstance(recommender, Recommender):
            social = names.social(user_owner(receipt.user))
            home.host.log.event("announcement_received", social, **dict(receipt))
            recommender.note_move()

    def take_part(agent: Social) -> None:
        WordOfMouth(board, agent)

    board = Noticeboard(home, received)
    home.equip(Social, take_part)
    if home.holds(INFLUENCE):
        home.singletons.append(partial(InfluenceAgent, board))
