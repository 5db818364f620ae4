"""The logs that a device offers, in the order in which they last changed."""

from bisect import bisect_left, bisect_right
from itertools import compress, repeat
from operator import ne


class Shelf:
    """Parallel lists, so that "what changed since" is a slice and costs no loop in Python."""

    def __init__(self, clock: int) -> None:
        self.clock = clock
        self.changed_at: dict[str, int] = {}
        self._times: list[int] = []
        self._authors: list[str] = []
        self._lengths: list[int] = []
        self._bringers: list[str] = []

    def put(self, author: str, length: int, bringer: str = "") -> None:
        if author in self.changed_at:
            self.remove(author)
        self.changed_at[author] = self.clock = self.clock + 1
        self._times.append(self.clock)
        self._authors.append(author)
        self._lengths.append(length)
        self._bringers.append(bringer)

    def remove(self, author: str) -> None:
        if (time := self.changed_at.pop(author, None)) is not None:
            at = bisect_left(self._times, time)
            del self._times[at], self._authors[at], self._lengths[at], self._bringers[at]

    def forget(self, bringer: str) -> None:
        self._bringers = ["" if name == bringer else name for name in self._bringers]

    def news(self, peer: str, since: int) -> dict[str, int]:
        """The length of each log that changed, except the peer's own and those that it brought."""
        if since >= self.clock:
            return {}
        first = bisect_right(self._times, since)
        entries = zip(self._authors[first:], self._lengths[first:], strict=True)
        bringers = self._bringers[first:]
        if peer in bringers:
            news = dict(compress(entries, map(ne, bringers, repeat(peer))))
        else:
            news = dict(entries)
        news.pop(peer, None)
        return news
