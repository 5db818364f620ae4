"""Turns a query into recommendations: filters, the chosen method, the order and the reasons."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from smartsan.methods.city import City
from smartsan.methods.city.arrays import NONE, Ints
from smartsan.methods.recommend.registry import known_methods, make_scorer
from smartsan.methods.recommend.scorer import Ask, Hint, Reasons, Scorer, Scores
from smartsan.model.errors import InputError
from smartsan.model.feedback import Feedback
from smartsan.model.owners import user_owner
from smartsan.model.positions import distance_m, on_sphere
from smartsan.model.recommendations import Query, Recommendation
from smartsan.model.times import MINUTE

_MAX_HINTS = 64
_POSITION_HOLDS = 30 * MINUTE
"""A visit this much later than the last reported position says better where the user is."""
_LIKED = 0.5


class Ranker:
    def __init__(self, city: City) -> None:
        self.city = city
        self._scorers: dict[str, Scorer] = {}
        self._hints: dict[str, dict[int, Hint]] = {}
        self._usual = city.parameters.ranker.method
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

    def recommend(self, query: Query) -> list[Recommendation]:
        scorer = self.scorer(query.method)
        ask, here = self._ask(query.user, query.time or 0.0, query.lat, query.lon)
        ask.category = query.category.casefold() if query.category else None
        allowed = partial(self._allowed, ask, query.include_visited)
        wanted = query.offset + query.n

        shortlist = scorer.shortlist(ask)
        first = allowed(shortlist)
        found = self._best(scorer, ask, first, wanted)
        if len(found) < wanted and shortlist is not None:
            rest = np.setdiff1d(allowed(None), [slot for slot, _, _ in found], assume_unique=True)
            ceiling = found[-1][1] if found else math.inf
            found += self._best(scorer, ask, rest, wanted - len(found), ceiling)
        return [self._present(here, *entry) for entry in found[query.offset :]]

    def hint(
        self, user: str, service: str, strength: float, reason: str, until: float = math.inf
    ) -> None:
        """Outside evidence, from -1 to 1, that `default` adds with its reason until `until`.

        It replaces the last hint about that service, and a user's newest 64 are kept.
        """
        slot = self.city.services.find(service)
        if slot == NONE:
            return
        hints = self._hints.setdefault(user, {})
        hints.pop(slot, None)
        hints[slot] = Hint(max(-1.0, min(1.0, strength)), reason, until)
        if len(hints) > _MAX_HINTS:
            del hints[next(iter(hints))]

    def learn(self, feedback: Feedback) -> None:
        """Call this just before the city takes the feedback."""
        city, scorer = self.city, self.scorer()
        chosen = city.services.find(feedback.service)
        disliked = feedback.rating is not None and feedback.rating < _LIKED
        if disliked or not chosen or city.log.has_visited(city.people.find(feedback.user), chosen):
            return
        ask, _ = self._ask(feedback.user, feedback.time or 0.0)
        scorer.learn(ask, chosen, partial(self._allowed, ask, False))

    def learned(self) -> dict[str, Any]:
        return {name: state for name, s in self._scorers.items() if (state := s.learned())}

    def restore(self, learned: Mapping[str, Any]) -> None:
        for name in learned.keys() & known_methods(self.city.parameters.ranker):
            self.scorer(name).restore(learned[name])

    def _forget(self, user: str) -> None:
        """Scorers start afresh, keeping only what they learned, which names nobody."""
        self._hints.pop(user, None)
        learned = self.learned()
        self._scorers.clear()
        self.restore(learned)

    def _ask(
        self, user: str, time: float, lat: float | None = None, lon: float | None = None
    ) -> tuple[Ask, tuple[float, float] | None]:
        ask = Ask(user, self.city.people.find(user), time)
        if hints := self._hints.get(user):
            ask.hints = {slot: hint for slot, hint in hints.items() if time < hint.until}
        if (lat is None) != (lon is None):
            raise InputError("give both lat and lon, or neither")
        seen = self._last_seen(ask) if lat is None or lon is None else (lat, lon, time)
        if seen is None:
            return ask, None
        ask.point, ask.age = np.array(on_sphere(*seen[:2])), max(0.0, time - seen[2])
        return ask, seen[:2]

    def _last_seen(self, ask: Ask) -> tuple[float, float, float] | None:
        city, seen = self.city, None
        if position := city.position(user_owner(ask.user)):
            seen = position.lat, position.lon, ask.time if position.time is None else position.time
        row = city.log.latest_visit.get(ask.person, NONE)
        site, time = city.services.sites.get(city.log.service.item(row)), city.log.time.item(row)
        if site and (seen is None or time > seen[2] + _POSITION_HOLDS):
            return site.lat, site.lon, time
        return seen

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
        return slots[services.available(slots, ask.time)]

    def _best(
        self, scorer: Scorer, ask: Ask, slots: Ints, count: int, ceiling: float = math.inf
    ) -> list[tuple[int, float, Reasons]]:
        """The best `count`, with ties in the order of their ids, and none above `ceiling`."""
        if not len(slots):
            return []
        scores = scorer.score(ask, slots)
        # Rounding hides the last bits, which depend on the order in which sums were taken.
        values = np.fmax(scores.values, -np.inf, dtype=float).round(5)
        least = np.partition(values, -count)[-count] if count < len(values) else -np.inf
        top = np.flatnonzero(values >= least if least > -np.inf else values > least)
        ids = self.city.services.ids
        names = [ids[slot] for slot in slots[top].tolist()]
        ranked = sorted(zip((-values[top]).tolist(), names, top.tolist(), strict=True))[:count]
        drop = max(0.0, -ranked[0][0] - ceiling) if ranked else 0.0
        further = [("from the rest of the city", -drop)] if drop else []
        reasons = _reasons(scores, [at for _, _, at in ranked])
        return [
            (slots.item(at), min(ceiling, -value - drop), [*why, *further])
            for (value, _, at), why in zip(ranked, reasons, strict=True)
        ]

    def _present(
        self, here: tuple[float, float] | None, slot: int, score: float, reasons: Reasons
    ) -> Recommendation:
        service, site = self.city.services.details[slot], self.city.services.sites.get(slot)
        words, contributions = zip(*reasons, strict=True) if reasons else ((), ())
        return Recommendation(
            id=service.id,
            name=service.name or service.id,
            score=score,
            distance_m=round(distance_m(*here, site.lat, site.lon), 1) if here and site else None,
            reasons=words,
            contributions=contributions,
            category=service.category,
            lat=site.lat if site else None,
            lon=site.lon if site else None,
        )


def _reasons(scores: Scores, positions: list[int]) -> list[Reasons]:
    if isinstance(scores.why, str):
        return [[(scores.why, float(scores.values[at]))] for at in positions]
    return list(scores.why(positions)) if positions else []
