"""How simulated people and objects move, in metres and seconds from 0."""

from smartsan.iot_sim.mobility.carriers import with_carriers
from smartsan.iot_sim.mobility.hcmm import hcmm
from smartsan.iot_sim.mobility.movement import Movement, Stays
from smartsan.iot_sim.mobility.random_waypoint import random_waypoint
from smartsan.iot_sim.mobility.working_day import working_day

__all__ = ["Movement", "Stays", "hcmm", "random_waypoint", "with_carriers", "working_day"]
