"""A simulated object's day, as a behaviour of its agent: open, closed, busy, or briefly offline."""

from random import Random

from smartsan.agents.iot_object import IoTObject
from smartsan.iot_sim.timeline import Timeline
from smartsan.model.hours import open_until
from smartsan.model.services import State
from smartsan.model.times import HOUR

SPELLS: dict[State, tuple[float, float]] = {
    "open": (0.83, 5 * HOUR),
    "busy": (0.15, HOUR),
    "offline": (0.02, HOUR / 2),
}
"""How likely each state is to come next while the place is not shut, and its mean length."""


class States:
    def __init__(self, agent: IoTObject, timeline: Timeline) -> None:
        self.agent, self.timeline = agent, timeline
        self.spell = 0
        self.due = 0.0
        timeline.follow(agent.repeat(self.step, turns=agent.turns))

    async def step(self) -> float | None:
        now, thing = self.timeline.now(), self.agent.thing
        if self.timeline.until(now) is None:
            return None
        if now >= self.due - 1:
            random = Random(f"state {self.agent.home.scenario.seed} {thing.id} {self.spell}")
            state = random.choices(list(SPELLS), [odds for odds, _ in SPELLS.values()])[0]
            due = now + 60 + random.expovariate(1 / SPELLS[state][1])
            if thing.opening_hours:
                is_open, change = open_until(thing.opening_hours, thing.lat, thing.lon, now + 2)
                state, due = (state, min(due, change)) if is_open else ("closed", change)
            if state != thing.state or thing.lease_s:
                await self.agent.announce(state)
            self.spell, self.due = self.spell + 1, min(due, now + 24 * HOUR)
        wait = self.timeline.until(self.due)
        return min(wait, thing.lease_s / 2) if wait and thing.lease_s else wait
