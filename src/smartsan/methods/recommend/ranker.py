"""Turns a query into recommendations: filters, the chosen method, the order and the reasons."""

import contextlib
import math
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from pydantic import TypeAdapter

from smartsan.methods.city import City
from smartsan.methods.city.arrays import NONE, Ints
from smartsan.methods.city.footfall import NEUTRAL
from smartsan.methods.recommend.registry import known_methods, make_scorer
from smartsan.methods.recommend.scorer import Ask, Hint, Reasons, Scorer
from smartsan.model.errors import InputError
from smartsan.model.feedback import Feedback
from smartsan.model.owners import user_owner
from smartsan.model.positions import distance_m, on_sphere
from smartsan.model.recommendations import Query, Recommendation
from smartsan.model.times import MINUTE

_ITEMS = TypeAdapter(list[Recommendation])
_MAX_HINTS, _MAX_PINS, _PINNED_FROM = 64, 2, 2
_POSITION_HOLDS = 30 * MINUTE
"""A visit this much later than the last reported position says better where the user is."""
_ARRIVED_M = 100.0
_UNHURRIED = 20 * MINUTE
"""Someone who reports a position is not as bound to it as one who has just checked in there."""


Found = tuple[int, float, Reasons]
"""A service's slot, its score and its reasons."""


class Seen(NamedTuple):
    lat: float
    lon: float
    time: float


class Ranker:
    def __init__(self, city: City, method: str | None = None) -> None:
        """`method` answers and learns in place of the one in the city's parameters."""
        self.city = city
        self._scorers: dict[str, Scorer] = {}
        self._hints: dict[str, dict[int, Hint]] = {}
        self._usual = method or city.parameters.ranker.method
        for name in city.parameters.ranker.methods.keys() - known_methods(city.parameters.ranker):
            raise InputError(f"ranker.methods.{name}: there is no such method")
        self.scorer(self._usual)
        city.on_erase.append(self._forget)

    def scorer(self, method: str | None = None) -> Scorer:
        name = method or self._usual
        if name not in self._scorers and name not in self.city.parameters.ranker.plugins:
            name = name.casefold()
        if name not in self._scorers:
            self._scorers[name] = make_scorer(self.city, name)
        return self._scorers[name]

    def recommend(self, query: Query, scorer: Scorer | None = None) -> list[Recommendation]:
        """`scorer` answers in place of the method that the query names."""
        scorer = scorer or self.scorer(query.method)
        time = query.time or 0.0
        if query.lat is not None and query.lon is not None:
            here: Seen | None = Seen(query.lat, query.lon, time - _UNHURRIED)
        elif query.lat is None and query.lon is None:
            here = self._last_seen(query.user, time)
        else:
            raise InputError("give both lat and lon, or neither")
        ask = self._ask(query.user, time, here)
        ask.category = query.category.casefold() if query.category else None
        allowed = partial(self._allowed, ask, query.include_visited)
        end = query.offset + query.n
        wanted = max(end, _PINNED_FROM + 1)

        shortlist = scorer.shortlist(ask)
        first = allowed(shortlist)
        found = self._best(scorer, ask, first, wanted)
        if len(found) < wanted and shortlist is not None:
            rest = np.setdiff1d(allowed(None), [slot for slot, _, _ in found], assume_unique=True)
            ceiling = found[-1][1] if found else math.inf
            found += self._best(scorer, ask, rest, wanted - len(found), ceiling)
        pins = [slot for slot, hint in ask.hints.items() if hint.pin]
        if pins and scorer is self._scorers.get("default"):
            found = _with_pins(found, allowed(np.array(pins)).tolist()[-_MAX_PINS:], ask.hints)
        return self._present(ask, found[query.offset : end])

    def hint(
        self,
        user: str,
        service: str,
        strength: float,
        reason: str,
        until: float = math.inf,
        pin: bool = False,
    ) -> None:
        """Outside evidence, from -1 to 1, that `default` adds with its reason until `until`.

        It replaces the last hint about that service, and a user's newest 64 are kept. The
        newest two with `pin` come third and fourth at the latest.
        """
        slot = self.city.services.find(service)
        if slot == NONE:
            return
        hints = self._hints.setdefault(user, {})
        hints.pop(slot, None)
        hints[slot] = Hint(max(-1.0, min(1.0, strength)), reason, until, pin)
        if len(hints) > _MAX_HINTS:
            del hints[next(iter(hints))]

    def learn(self, feedback: Feedback) -> None:
        """Call this just before the city takes the feedback."""
        city, scorer = self.city, self.scorer()
        chosen = city.services.find(feedback.service)
        disliked = feedback.rating is not None and feedback.rating < NEUTRAL
        if disliked or not chosen or city.log.has_visited(city.people.find(feedback.user), chosen):
            return
        time, site = feedback.time or 0.0, city.services.sites.get(chosen)
        seen = self._last_seen(feedback.user, time)
        # A position reported on arrival is the result of the choice, not where it was made.
        if site and seen and distance_m(seen.lat, seen.lon, site.lat, site.lon) < _ARRIVED_M:
            seen = self._last_visit(feedback.user)
        ask = self._ask(feedback.user, time, seen)
        scorer.learn(ask, chosen, partial(self._allowed, ask, False))

    def learned(self) -> dict[str, Any]:
        return {name: state for name, s in self._scorers.items() if (state := s.learned())}

    def restore(self, learned: Mapping[str, Any]) -> None:
        for name, state in learned.items():
            with contextlib.suppress(InputError):  # a plug-in that is no longer listed
                self.scorer(name).restore(state)

    def _forget(self, user: str) -> None:
        """Scorers start afresh, keeping only what they learned, which names nobody."""
        self._hints.pop(user, None)
        learned = self.learned()
        self._scorers.clear()
        self.restore(learned)

    def _ask(self, user: str, time: float, seen: Seen | None) -> Ask:
        ask = Ask(user, self.city.people.find(user), time)
        if hints := self._hints.get(user):
            ask.hints = {slot: hint for slot, hint in hints.items() if time < hint.until}
        if seen:
            ask.point, ask.age = np.array(on_sphere(seen.lat, seen.lon)), max(0.0, time - seen.time)
        return ask

    def _last_seen(self, user: str, now: float) -> Seen | None:
        position, visit = self.city.position(user_owner(user)), self._last_visit(user)
        if position is None:
            return visit
        time = now if position.time is None else position.time
        if visit and visit.time > time + _POSITION_HOLDS:
            return visit
        if visit and visit[:2] == (position.lat, position.lon) and visit.time >= time:
            return visit
        return Seen(position.lat, position.lon, time - _UNHURRIED)

    def _last_visit(self, user: str) -> Seen | None:
        log = self.city.log
        row = log.latest_visit.get(self.city.people.find(user), NONE)
        site = self.city.services.sites.get(log.service.item(row))
        return Seen(site.lat, site.lon, log.time.item(row)) if site else None

    def _allowed(self, ask: Ask, include_visited: bool, shortlist: Ints | None) -> Ints:
        """Of the shortlist or the whole city: what is open, asked for, and not the user's own."""
        services = self.city.services
        slots = np.flatnonzero(services.running) if shortlist is None else shortlist
        if ask.category:
            slots = slots[
                services.category[slots] == (services.categories.find(ask.category) or -1)
            ]
        mark, order = services.scratch, np.arange(1, len(slots) + 1)
        mark[slots] = order
        if not include_visited:
            mark[self.city.log.visited.row(ask.person)] = 0
        if services.unlocated:
            mark[services.by_provider.row(services.providers.find(user_owner(ask.user)))] = 0
        keep = mark[slots] == order
        mark[slots] = 0
        slots = slots[keep]
        return np.asarray(slots[services.available(slots, ask.time)])

    def _best(
        self, scorer: Scorer, ask: Ask, slots: Ints, count: int, ceiling: float = math.inf
    ) -> list[Found]:
        """The best `count`, with ties in the order of their ids, and none above `ceiling`."""
        if not len(slots):
            return []
        scores = scorer.score(ask, slots)
        # Rounding hides the last bits, which depend on the order in which sums were taken.
        values = np.rint(np.fmax(scores.values, -np.inf, dtype=float) * 1e5) / 1e5
        least = np.partition(values, -count)[-count] if count < len(values) else -np.inf
        top = (values >= least if least > -np.inf else values > least).nonzero()[0]
        ids = self.city.services.ids
        names = [ids[slot] for slot in slots[top].tolist()]
        ranked = sorted(zip((-values[top]).tolist(), names, top.tolist(), strict=True))[:count]
        drop = max(0.0, -ranked[0][0] - ceiling) if ranked else 0.0
        reasons = scores.reasons([at for _, _, at in ranked])
        if drop:
            reasons = [[*why, ("from the rest of the city", -drop)] for why in reasons]
        return [
            (slots.item(at), min(ceiling, -value - drop), why)
            for (value, _, at), why in zip(ranked, reasons, strict=True)
        ]

    def _present(self, ask: Ask, found: list[Found]) -> list[Recommendation]:
        services = self.city.services
        here = None if ask.point is None else ask.point.tolist()
        items = []
        for slot, score, reasons in found:
            service, site = services.details[slot], services.sites.get(slot)
            away = round(10 * services.distance_m(slot, here)) / 10 if here and site else None
            words, contributions = zip(*reasons, strict=True) if reasons else ((), ())
            items.append(
                {
                    "id": service.id,
                    "name": service.name or f"{service.category or ''} {service.id}".lstrip(),
                    "score": score,
                    "distance_m": away,
                    "reasons": words,
                    "contributions": contributions,
                    "category": service.category,
                    "lat": site.lat if site else None,
                    "lon": site.lon if site else None,
                }
            )
        return _ITEMS.validate_python(items)


def _with_pins(found: list[Found], pins: list[int], hints: Mapping[int, Hint]) -> list[Found]:
    """A lifted service takes the score of the one that it displaces, all of it for its hint."""
    top, rest = found[:_PINNED_FROM], found[_PINNED_FROM:]
    if not rest:
        return found
    score, shown = rest[0][1], [slot for slot, _, _ in top]
    lifted = [(slot, score, [(hints[slot].reason, score)]) for slot in pins if slot not in shown]
    return [*top, *reversed(lifted), *(entry for entry in rest if entry[0] not in pins)]
