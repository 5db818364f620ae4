"""Influence and announcements, in the live city."""

from smartsan.agents.residence import Residence


def install(home: Residence) -> None:
    pass
