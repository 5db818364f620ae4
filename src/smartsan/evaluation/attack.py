"""A push attack: fake profiles copy popular tastes, trust each other, and all go to one place."""

import copy
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from smartsan.evaluation.places import SPLIT, for_replay, questions
from smartsan.evaluation.replay import Replay
from smartsan.formats.visits import CheckIns
from smartsan.methods.recommend import Ranker
from smartsan.model.feedback import Feedback
from smartsan.model.parameters import Parameters
from smartsan.model.recommendations import Query
from smartsan.model.times import DAY

_POPULAR, _TARGET_VISITORS = 100, range(3, 11)


@dataclass(frozen=True)
class Attack:
    share: float = 0.2
    """Of all users, the fakes included."""
    fillers: int = 20
    """The popular places that each fake copies."""
    ties: int = 10
    """The other fakes whom each befriends."""
    lasts: float = 7 * DAY
    """It ends where the questions begin."""


def push_attack(
    data: CheckIns, methods: Sequence[str], attacks: Sequence[Attack], targets: int, asked: int
) -> list[dict[str, float]]:
    """For each attack and method: the mean rise in the share of honest lists with the target.

    The lists are those of the first `asked` questions of `evaluate places`. Each target is a
    little-known place, attacked in a replay of its own.
    """
    mark = int(SPLIT * len(data.visits))
    visits = [Feedback(user=user, service=place, time=time) for user, place, time in data.visits]
    rows = questions(data)[:asked]
    is_question = {id(visits[row]) for row in rows}
    end = data.visits[mark - 1][2]
    begin = end - max(attack.lasts for attack in attacks)
    start = next(row for row, (_, _, time) in enumerate(data.visits) if time >= begin)
    visitors = Counter(place for _, place in dict.fromkeys(v[:2] for v in data.visits[:start]))
    random = np.random.default_rng(0)
    obscure = [place for place, count in visitors.items() if count in _TARGET_VISITORS]
    chosen = random.choice(obscure, targets, replace=False).tolist()

    before = Replay(data, for_replay(Parameters(), methods))
    for visit in visits[:start]:
        before.take(visit)

    def shown(fake_visits: list[Feedback], ties: list[tuple[str, str]]) -> dict[str, Counter[str]]:
        replay = copy.deepcopy(before)
        replay.befriend(ties)
        rankers = {method: Ranker(replay.city, method) for method in methods}
        counts: dict[str, Counter[str]] = {method: Counter() for method in methods}
        during = sorted(visits[start:mark] + fake_visits, key=lambda visit: visit.time or 0)
        for visit in during + visits[mark : rows[-1] + 1]:
            for method, ranker in rankers.items():
                if id(visit) in is_question:
                    answer = ranker.recommend(Query(user=visit.user, time=visit.time))
                    counts[method].update(item.id for item in answer)
                ranker.learn(visit)
            replay.take(visit)
        return counts

    honest, rises = shown([], []), []
    for attack in attacks:
        count = round(len({user for user, _, _ in data.visits}) * attack.share / (1 - attack.share))
        fakes = [f"fake\t{n}" for n in range(count)]
        rise = dict.fromkeys(methods, 0.0)
        for target in chosen:
            ties = [
                (a, b) for a in fakes for b in random.permutation(fakes)[: attack.ties].tolist()
            ]
            pushed = shown(list(_visits(attack, fakes, target, visitors, end, random)), ties)
            for method in methods:
                more = pushed[method][target] - honest[method][target]
                rise[method] += more / len(rows) / targets
        rises.append(rise)
    return rises


def _visits(
    attack: Attack,
    fakes: list[str],
    target: str,
    visitors: Counter[str],
    end: float,
    random: np.random.Generator,
) -> Iterator[Feedback]:
    popular, counts = zip(*visitors.most_common(_POPULAR), strict=True)
    chances = np.array(counts) / sum(counts)
    for fake in fakes:
        copied = random.choice(popular, min(attack.fillers, len(popular)), False, chances).tolist()
        for place in (*copied, target):
            yield Feedback(user=fake, service=place, time=end - attack.lasts * random.random())
