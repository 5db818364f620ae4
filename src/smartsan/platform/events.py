"""A host's log of events. Every event has `event`, `time` and `agent`."""

import re
import traceback
from collections import Counter
from collections.abc import Callable
from typing import Any

from smartsan.model.times import iso

Event = dict[str, Any]
TOKEN = re.compile(r"ss_[\w-]{20,}")
SHOWN_BODY = 2000


class EventLog:
    def __init__(self, clock: Callable[[], float]) -> None:
        self.clock = clock
        self.sinks: list[Callable[[Event], None]] = []
        self.counts: Counter[str] = Counter()

    def event(self, event: str, agent: str, text: str = "", /, **fields: Any) -> None:
        self.counts[event] += 1
        record = self._record(event, agent, text, fields)
        for sink in self.sinks:
            sink(record)

    def error(self, agent: str, doing: str, error: BaseException) -> None:
        trace = TOKEN.sub("[token]", "".join(traceback.format_exception(error)))
        text = f"{agent} failed in {doing} and goes on: {type(error).__name__}: {error}"
        self.event("error", agent, TOKEN.sub("[token]", text), traceback=trace)

    def message(self, sender: str, receiver: str, metadata: dict[str, str], body: str) -> Event:
        """The event for one message, without its secrets."""
        fields = {key.replace("-", "_"): value for key, value in metadata.items() if key != "token"}
        fields |= {"receiver": receiver, "body": TOKEN.sub("[token]", body)[:SHOWN_BODY]}
        said = f"{metadata.get('performative', '')} {metadata.get('action', '')}"
        text = f"{sender} → {receiver}: {said} {fields['body'][:160]}"
        return self._record("message", sender, text, fields)

    def _record(self, event: str, agent: str, text: str, fields: dict[str, Any]) -> Event:
        head = {"event": event, "time": iso(round(self.clock(), 3)), "agent": agent}
        return {**head, **fields, **head, "text": text}
