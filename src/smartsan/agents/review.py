"""How a periodic review slows down while it changes nothing, so a settled society is quiet."""

from collections.abc import Awaitable, Callable

from smartsan.agents.residence import Resident


class Review:
    """Runs `review` every period T. Each run that changes nothing quadruples the wait, up to `most`
    periods, and no run happens unless the city has changed since the last."""

    __slots__ = ("agent", "behaviour", "most", "periods", "review", "seen")

    def __init__(self, agent: Resident, review: Callable[[], Awaitable[bool]], most: int) -> None:
        self.agent, self.review, self.most = agent, review, most
        self.periods, self.seen = 1, -1
        first = agent.stagger(min(self.period, 1.0))
        self.behaviour = agent.repeat(self.run, first, agent.turns)

    @property
    def period(self) -> float:
        return self.agent.home.scenario.groups.period

    def hurry(self) -> None:
        """Something changed that concerns this agent."""
        self.periods, self.seen = 1, -1
        self.behaviour.soon(self.agent.stagger(self.period))

    async def run(self) -> float:
        head, changed = self.agent.host.view.head, False
        if head != self.seen:
            changed = await self.review()
            self.seen = -1 if changed else head
        self.periods = 1 if changed else min(4 * self.periods, self.most)
        return self.periods * self.period
