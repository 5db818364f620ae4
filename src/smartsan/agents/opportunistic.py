"""The device methods, as behaviours."""

from smartsan.agents.residence import Residence


def install(home: Residence) -> None:
    pass
