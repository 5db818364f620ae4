"""Replays "Do Not Miss" and "What Is Up" on a trace, with the communities updated once a period."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from smartsan.evaluation.communities import Evolving, contact_only, described
from smartsan.methods.communities.bulletin import Bulletin
from smartsan.methods.communities.percolation import Members
from smartsan.methods.communities.profiles import ENTER, EXIT, MEET, Profiles
from smartsan.model.communities import CommunitySettings
from smartsan.model.errors import InputError

Audience = Callable[[int, int, int], bool]
"""Whether a sender passes a receiver an event or a request about a place."""
Row = dict[str, str | float | None]


class _World:
    """Where everybody is, has been and goes next, and who is in range of whom."""

    def __init__(self, profiles: Profiles, settings: CommunitySettings) -> None:
        self.lifetimes = [settings.lifetime_of(user) for user in profiles.users]
        self.inside: list[list[int]] = [[] for _ in profiles.users]
        self.visited: list[set[int]] = [set() for _ in profiles.users]
        self.plans: list[deque[tuple[float, int]]] = [deque() for _ in profiles.users]
        self._left: dict[tuple[int, int], float] = {}
        self._near: list[dict[int, float]] = [{} for _ in profiles.users]
        for time, _, user, place in profiles[profiles.kind == ENTER]:
            self.plans[user].append((time, place))

    def step(self, time: float, kind: int, user: int, other: int, end: float) -> None:
        if kind == ENTER:
            self.inside[user].append(other)
            self.visited[user].add(other)
            self.plans[user].popleft()
        elif kind == EXIT:
            self.inside[user].remove(other)
            self._left[user, other] = time
        else:
            for one, peer in (user, other), (other, user):
                self._near[one] = {v: until for v, until in self._near[one].items() if until > time}
                self._near[one][peer] = end

    def neighbours(self, user: int) -> list[int]:
        """As of the user's latest contact."""
        return list(self._near[user])

    def has_news(self, user: int, place: int, time: float) -> bool:
        left = self._left.get((user, place), -float("inf"))
        return place in self.inside[user] or time - left <= self.lifetimes[user]


class _DoNotMiss:
    def __init__(self, world: _World, audience: Audience) -> None:
        self.world, self.audience = world, audience
        self.devices = [Bulletin[int, int](lifetime) for lifetime in world.lifetimes]
        self.tries = self.messages = 0
        self.reached: Counter[object] = Counter()

    @property
    def addressed(self) -> int:
        """Nobody is sent an event twice."""
        return self.messages

    def step(self, time: float, kind: int, user: int, other: int) -> None:
        if kind == EXIT:
            self.devices[user].hold(self.tries, other, time)
            self.tries += 1
        elif kind == MEET:
            for sender, receiver in (user, other), (other, user):
                self._share(sender, receiver, time)

    def _share(self, sender: int, receiver: int, time: float) -> None:
        world, peer = self.world, self.devices[receiver]
        for event, place in self.devices[sender].active(time, peer.seen):
            if place not in world.inside[receiver] and self.audience(sender, receiver, place):
                self.messages += 1
                if peer.receive(event, place, time, world.visited[receiver]):
                    self.reached[event] += 1


@dataclass
class _Query:
    met: set[int] = field(default_factory=set)
    asked: set[int] = field(default_factory=set)
    responded: set[int] = field(default_factory=set)


class _WhatIsUp:
    def __init__(self, world: _World, audience: Audience, selective: bool) -> None:
        """A `selective` querist asks only peers in the audience, or with a neighbour in it."""
        self.world, self.audience, self.selective = world, audience, selective
        self._queries: defaultdict[int, _Query] = defaultdict(_Query)
        self.tries = self.messages = 0
        self.addressed = 0
        """The paper's cost: someone whom a relay and the querist both ask counts once."""
        self.reached: Counter[object] = Counter()

    def step(self, time: float, kind: int, user: int, other: int) -> None:
        if kind == ENTER:
            self._queries.pop(user, None)
            self.tries += 1
        elif kind == MEET:
            self._ask(user, other, time)
            self._ask(other, user, time)

    def _ask(self, querist: int, peer: int, time: float) -> None:
        world, query = self.world, self._queries[querist]
        if not world.plans[querist] or peer in query.met:
            return
        arrival, place = world.plans[querist][0]
        if arrival - time > world.lifetimes[querist] or place in world.inside[querist]:
            return
        others = (v for v in world.neighbours(peer) if v != querist and v not in query.asked)
        further = [v for v in others if self.audience(peer, v, place)]
        if further or not self.selective or self.audience(querist, peer, place):
            query.met.add(peer)
            for user in peer, *further:
                self.addressed += user not in query.asked
                query.asked.add(user)
                self.messages += 1
                if user not in query.responded and world.has_news(user, place, time):
                    query.responded.add(user)
                    self.reached[querist, len(world.plans[querist])] += 1


def compare(
    profiles: Profiles, settings: CommunitySettings, train: float, period: float
) -> tuple[list[Row], dict[str, dict[str, float]]]:
    """A row for each application and method, and the final structures' measures."""
    past, future = profiles.split(train, period)
    if not (future.kind == MEET).any():
        raise InputError("nobody meets anybody after the training part, so nothing can be shared")
    evolving = {
        name: Evolving(past, settings.model_copy(update={"first_hand": name == "first-hand"}))
        for name in ("context-aware", "first-hand")
    }
    relayed, direct = (one.tracker for one in evolving.values())
    contacts, world = contact_only(past, relayed), _World(profiles, settings)
    audiences: dict[str, Audience] = {
        "contact-only": lambda u, v, _: _together(u, v, contacts.communities(0)),
        "context-aware": lambda u, v, place: _together(u, v, relayed.communities(place)),
        "first-hand": lambda u, v, place: _together(u, v, direct.communities(place)),
        "visitors": lambda _, v, place: place in world.visited[v],
    }
    sharing = {"epidemic": _everybody} | audiences
    querying = {"neighbour-all": _everybody, "neighbour-none": _nobody} | audiences
    apps: dict[tuple[str, str], _DoNotMiss | _WhatIsUp] = {
        **{("do-not-miss", n): _DoNotMiss(world, a) for n, a in sharing.items()},
        **{("what-is-up", n): _WhatIsUp(world, a, n == "visitors") for n, a in querying.items()},
    }
    for event, end in zip(past, past.end.tolist(), strict=True):
        world.step(*event, end)
    for part in future.periods(period):
        for event, end in zip(part, part.end.tolist(), strict=True):
            world.step(*event, end)
            for app in apps.values():
                app.step(*event)
        for one in evolving.values():
            one.follow(part)
        contacts.update(part.contact_links())
    rows = [_row(*key, app, apps[key[0], "contact-only"]) for key, app in apps.items()]
    return rows, described(profiles, contacts, {"context-aware": relayed, "first-hand": direct})


def _everybody(sender: int, receiver: int, place: int) -> bool:
    return True


def _nobody(sender: int, receiver: int, place: int) -> bool:
    return False


def _together(one: int, other: int, communities: Sequence[Members]) -> bool:
    return any(one in members and other in members for members in communities)


def _row(
    application: str, method: str, app: _DoNotMiss | _WhatIsUp, base: _DoNotMiss | _WhatIsUp
) -> Row:
    successes = len(app.reached)
    cost = app.addressed / successes if successes else None
    return {
        "application": application,
        "method": method,
        "success": successes / max(app.tries, 1),
        "reach": app.reached.total() / successes if successes else None,
        "cost": cost,
        "saving": 1 - cost * len(base.reached) / base.addressed if cost and base.reached else None,
        "messages": app.messages,
    }
