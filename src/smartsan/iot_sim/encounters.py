"""Tells simulated devices when they come into range of each other."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from smartsan.iot_sim.city import SimulatedCity


def install(city: "SimulatedCity") -> None:
    pass
