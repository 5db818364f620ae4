"""A device's knowledge, and its side of an exchange. Each method is a subclass."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import compress, islice, repeat
from operator import gt
from typing import Any, Generic, TypeVar

from smartsan.methods.opportunistic.facts import Facts, Scores
from smartsan.methods.opportunistic.messages import (
    BLANK,
    Ask,
    Fact,
    Log,
    Message,
    Offer,
    Parcel,
    Want,
    fitting,
    size,
    standing,
)
from smartsan.methods.opportunistic.shelf import Shelf
from smartsan.model.devices import MethodSettings

S = TypeVar("S", bound=MethodSettings)

_SUMMARY_SHARE = 3
"""An offer or a want takes at most a third of the room that is left, so facts get the rest."""
_ENVELOPE = size(Offer(10**15, {}, False))


@dataclass(frozen=True)
class Outfit:
    scale: tuple[float, float] = (0.0, 1.0)
    memory_bytes: int | None = None
    carrier: bool = False
    """A carrier has no user, and hands on all that it is handed."""
    clock: int = 0
    """A device that starts again must start above its old clock, which peers remember."""


def _nobody_listens(others: Iterable[str]) -> None:
    pass


class _Link:
    """What a device remembers of one peer."""

    __slots__ = ("lacking", "read_to", "room", "up_to_date")

    def __init__(self) -> None:
        self.read_to = 0
        self.lacking: dict[str, int] = {}
        self.room = 0
        self.up_to_date = False


class Device(Generic[S]):
    """Call `open` when a peer comes in range and `handle` for each of its messages.

    Send the peer whatever they return. A message may be lost at any point: what it held is asked
    for again at the next contact.
    """

    def __init__(self, name: str, settings: S, outfit: Outfit) -> None:
        self.name, self.settings, self.outfit = name, settings, outfit
        self.logs: dict[str, Log] = {name: ()}
        self.lengths = {name: 0}
        self.trust: Mapping[str, float] = {}
        self.sent_bytes = 0
        self.on_change: Callable[[Iterable[str]], None] = _nobody_listens
        """Is told of those whose `memory_of` may have changed."""
        self._shelf = Shelf(outfit.clock)
        self._links: dict[str, _Link] = {}
        self._held_bytes: dict[str, int] = {}
        self._memory_used = 0
        self._private: Log = ()
        self._hands_on_all = outfit.carrier or getattr(settings, "exchange", "own") == "all"

    def score(self, known: Facts) -> Scores:
        """What the method makes of each item. `known` holds the logs of `sources`."""
        raise NotImplementedError

    def opinions(self) -> dict[str, float]:
        """The score of each item on which the device's knowledge has something to say."""
        logs = {author: self.logs[author] for author in self.sources()}
        logs[self.name] += self._private
        known = Facts.of({author: standing(log) for author, log in logs.items()})
        if not known.items:
            return {}
        scores = zip(known.items, self.score(known).items.tolist(), strict=True)
        return {item: score for item, score in scores if not math.isnan(score)}

    def sources(self) -> Collection[str]:
        """The authors whose logs count."""
        return self.logs.keys()

    def publish(self, facts: Iterable[Fact]) -> None:
        """Add to the user's own log."""
        self.logs[self.name] += tuple(facts)
        self.lengths[self.name] = len(self.logs[self.name])
        self._shelf.put(self.name, self.lengths[self.name])

    def restate(self, public: Iterable[Fact], private: Iterable[Fact] = ()) -> None:
        """Make the user's log say just `public`. Only this device's scores use `private`.

        A fact that is no longer public leaves a blank, since peers count places in the log.
        """
        wanted, log = dict.fromkeys(public), self.logs[self.name]
        self.logs[self.name] = tuple(fact if fact in wanted else BLANK for fact in log)
        self._private, said = tuple(private), set(log)
        if news := [fact for fact in wanted if fact not in said]:
            self.publish(news)
        if self.logs[self.name] != log:
            self.on_change([self.name])

    def memory_of(self, other: str) -> dict[str, Any]:
        """What is worth keeping about one user, or the device's own, as JSON that names nobody."""
        log = self.logs.get(other)
        return {"log": list(map(list, log))} if log else {}

    def recall(self, other: str, memory: Mapping[str, Any]) -> None:
        """Give a new device a `memory_of` back, with its log as a `Log`."""
        log = memory.get("log", ())
        if other == self.name:
            self.publish(log)
        elif log:
            source = _Link()
            source.lacking[other] = len(log)
            self._take("", source, Parcel({other: (0, log)}))

    def remembered(self) -> list[str]:
        """At least all those of whom there is a `memory_of`."""
        return [*self.logs, *self._links]

    def forget(self, author: str) -> None:
        """Erase an author's log, and every trace of having met them."""
        self._drop(author)
        self._shelf.forget(author)
        self._links.pop(author, None)
        for link in self._links.values():
            link.lacking.pop(author, None)

    def open(self, peer: str, seconds: float, room: int) -> Message | None:
        """`room` is the most bytes that this device may send during the contact."""
        link = self._links.get(peer) or self._link_to(peer)
        link.room, link.up_to_date = room, False
        if link.lacking:
            link.lacking = self._lacked(link.lacking)
        return self._next_request(link) if self._meets(peer, seconds) else None

    def handle(self, peer: str, message: Message) -> Message | None:
        link = self._links.get(peer)
        if link is None:
            return None
        if isinstance(message, Ask):
            return self._send(link, self._offer(peer, message.since, link.room))
        if isinstance(message, Want):
            return self._give(link, message.want)
        if isinstance(message, Offer):
            link.read_to, link.up_to_date = message.until, not message.more
            link.lacking.update(self._choose(peer, message.logs))
        else:
            self._take(peer, link, message)
        return self._next_request(link)

    # What a method may do differently.

    def _meets(self, peer: str, seconds: float) -> bool:
        """Note an encounter, and say whether to ask the peer for anything."""
        return True

    def _hands_on(self, author: str) -> bool:
        """Whether to offer another's log, for a device that does not offer all."""
        return False

    def _choose(self, peer: str, offered: dict[str, int]) -> dict[str, int]:
        """The offered logs to fetch."""
        return self._lacked(offered)

    def _in_order(self, lacking: dict[str, int]) -> Iterable[str]:
        return lacking

    def _least_useful(self) -> str:
        """The log to drop when memory is full: the one that has gone longest with no news."""
        return next(iter(self._held_bytes))

    def _link_to(self, peer: str) -> _Link:
        return self._links.setdefault(peer, _Link())

    # Giving.

    def _offer(self, peer: str, since: int, room: int) -> Offer | None:
        news = self._shelf.news(peer, since)
        if not news:
            return None
        fit = _summary(news, room)
        if len(fit) == len(news):
            return Offer(self._shelf.clock, news, False)
        return Offer(self._shelf.changed_at[next(reversed(fit))], fit, True)

    def _give(self, link: _Link, want: dict[str, int]) -> Message | None:
        logs, shelf = self.logs, self._shelf.changed_at
        parcel = Parcel({a: (n, logs[a][n:] if a in shelf else ()) for a, n in want.items()})
        if want and self._send(link, parcel):
            return parcel
        parcel = parcel.first(link.room)
        return self._send(link, parcel) if parcel.give else None

    def _send(self, link: _Link, message: Message | None) -> Message | None:
        if message is None or (cost := size(message)) > link.room:
            return None
        link.room -= cost
        self.sent_bytes += cost
        return message

    # Taking.

    def _lacked(self, offered: dict[str, int]) -> dict[str, int]:
        held = map(self.lengths.get, offered, repeat(0))
        return dict(compress(offered.items(), map(gt, offered.values(), held)))

    def _next_request(self, link: _Link) -> Message | None:
        if link.lacking:
            # With an id and a fact, an answer's entry is hardly ever under 24 bytes.
            wanted = islice(self._in_order(link.lacking), 1 + link.room // 24)
            want = {author: self.lengths.get(author, 0) for author in wanted}
            return self._send(link, Want(_summary(want, link.room)))
        return None if link.up_to_date else self._send(link, Ask(link.read_to))

    def _take(self, peer: str, link: _Link, parcel: Parcel) -> None:
        logs, lacking, memory = self.logs, link.lacking, self.outfit.memory_bytes
        hands_on_all = self._hands_on_all
        self.on_change(parcel.give)
        for author, (start, facts) in parcel.give.items():
            promised, end = lacking.pop(author, None), start + len(facts)
            held = self.lengths.get(author, 0)
            if promised is None or not start <= held < end or author == self.name:
                continue
            log = logs[author] + facts[held - start :] if held else facts
            if memory is not None and size({author: log}) > memory:
                continue
            if end < promised:
                lacking[author] = promised
            logs[author], self.lengths[author] = log, end
            if hands_on_all or self._hands_on(author):
                self._shelf.put(author, end, peer)
            else:
                self._shelf.remove(author)
            if memory is not None:
                self._make_room(author, memory)

    def _make_room(self, author: str, memory: int) -> None:
        self._memory_used -= self._held_bytes.pop(author, 0)
        self._held_bytes[author] = size({author: self.logs[author]})
        self._memory_used += self._held_bytes[author]
        while self._memory_used > memory:
            self._drop(self._least_useful())

    def _drop(self, author: str) -> None:
        if author in self.logs:
            self.on_change([author])
        self.logs.pop(author, None)
        self.lengths.pop(author, None)
        self._shelf.remove(author)
        self._memory_used -= self._held_bytes.pop(author, 0)


def _summary(lengths: dict[str, int], room: int) -> dict[str, int]:
    """The first entries, and at least one."""
    limit = room // _SUMMARY_SHARE - _ENVELOPE
    if size(lengths) <= limit:
        return lengths
    return dict(islice(lengths.items(), max(1, fitting(lengths.items(), limit))))
