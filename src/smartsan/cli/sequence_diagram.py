"""Messages between agents, drawn line by line as a sequence diagram for a terminal."""

from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Any

from smartsan.model.text import printable

GAP = 4
MARGIN = " " * len("12:00:00.000  ")


class SequenceDiagram:
    """Each chosen agent has a lifeline; the others share one for each role, such as `device/*`.

    With `chosen` None, every agent has its own.
    """

    def __init__(self, chosen: Collection[str] | None) -> None:
        self.chosen = chosen
        self.lanes: dict[str, int] = {}

    def lane_of(self, agent: str) -> str:
        role, slash, _ = agent.partition("/")
        return f"{role}/*" if slash and not (self.chosen is None or agent in self.chosen) else agent

    def lines(self, message: dict[str, Any]) -> Iterator[str]:
        """The heads of any new lifelines, and then the message's arrow."""
        sender, receiver = message["agent"], message["receiver"]
        ends = self.lane_of(sender), self.lane_of(receiver)
        for lane in ends:
            if lane not in self.lanes:
                yield f"{MARGIN}{self._lifelines()}┌ {printable(lane)}"
                self.lanes[lane] = len(self.lanes) * GAP
        stamp = datetime.fromisoformat(message["time"]).astimezone().strftime("%H:%M:%S.%f")[:-3]
        said = [message.get("performative"), message.get("action")]
        parts = [" ".join(filter(None, said)), f"{sender} → {receiver}"]
        if conversation := message.get("conversation_id"):
            parts.append(f"[{conversation}]")
        arrow = self._arrow(*(self.lanes[lane] for lane in ends))
        yield f"{stamp}  {arrow}{printable('  '.join([*parts, message['body']]))}"

    def _lifelines(self) -> str:
        return "│".ljust(GAP) * len(self.lanes)

    def _arrow(self, start: int, end: int) -> str:
        shaft = "─" * (abs(end - start) - 2)
        arrow = "├↩" if start == end else f"├{shaft}▶│" if start < end else f"│◀{shaft}┤"
        left, lifelines = min(start, end), self._lifelines()
        return lifelines[:left] + arrow + lifelines[left + len(arrow) :]
