"""A behaviour's bounded mailbox. An empty one holds no queue, as most of them are empty."""

import asyncio
from collections import deque
from typing import Generic, TypeVar

T = TypeVar("T")


class Mailbox(Generic[T]):
    __slots__ = ("_alarm", "_deadline", "_items", "_waiter", "limit")

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._items: deque[T] | None = None
        self._waiter: asyncio.Future[T | None] | None = None
        self._alarm: asyncio.TimerHandle | None = None
        self._deadline = 0.0

    def qsize(self) -> int:
        return len(self._items) if self._items else 0

    def offer(self, item: T) -> bool:
        """False when the mailbox is full."""
        if self._waiter is not None and not self._waiter.done():
            self._waiter.set_result(item)
        elif self._items is None:
            self._items = deque((item,))
        elif len(self._items) < self.limit:
            self._items.append(item)
        else:
            return False
        return True

    def take(self) -> T | None:
        if self._items is None:
            return None
        item = self._items.popleft()
        if not self._items:
            self._items = None
        return item

    def wait(self, timeout: float | None) -> asyncio.Future[T | None]:
        """The next item, or None after `timeout`."""
        loop = asyncio.get_running_loop()
        self._waiter = loop.create_future()
        self._deadline = loop.time() + timeout if timeout else float("inf")
        # One alarm serves many waits: setting a timer costs more than the rest of a delivery.
        if self._alarm is not None and self._alarm.when() > self._deadline + 0.001:
            self._alarm.cancel()
            self._alarm = None
        if timeout and self._alarm is None:
            self._alarm = loop.call_later(timeout, self._ring)
        return self._waiter

    def _ring(self) -> None:
        self._alarm = None
        if self._waiter is None or self._waiter.done() or self._deadline == float("inf"):
            return
        loop = self._waiter.get_loop()
        if (left := self._deadline - loop.time()) > 0.001:
            self._alarm = loop.call_later(left, self._ring)
        else:
            self._waiter.set_result(None)
