"""Keeps a crowd of agents from doing their background work all at once."""

import asyncio
from collections import deque
from collections.abc import Callable

AT_ONCE = 8
"""Those that start together share their stanzas."""
SHORTEST = 0.032
"""With `AT_ONCE`, this allows 250 turns a second."""
STRETCH = 6
"""A turn lasts this many times its work, so a busy society leaves its time to users' requests."""
LONGEST = 1.0
"""Work that waits for a lost message must not hold up the others."""


class Turns:
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._waiting: deque[Callable[[Callable[[], None]], None]] = deque()
        self._free = AT_ONCE

    def queue(self, start: Callable[[Callable[[], None]], None]) -> None:
        """When its turn comes, `start` is given a function to call once the work is done."""
        self._waiting.append(start)
        self._next(0)

    def _next(self, freed: int) -> None:
        self._free += freed
        if self._free and self._waiting:
            self._free -= 1
            began, overdue = self._loop.time(), self._loop.call_later(LONGEST, self._next, 1)

            def done() -> None:
                taken = self._loop.time() - began
                if STRETCH * taken < LONGEST:
                    overdue.cancel()
                    self._loop.call_later(max(SHORTEST, STRETCH * taken) - taken, self._next, 1)

            self._waiting.popleft()(done)
