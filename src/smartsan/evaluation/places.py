"""`evaluate places`: replay check-ins in order, and ask before each late first visit."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from smartsan.evaluation.metrics import Result, list_metrics
from smartsan.evaluation.replay import Replay
from smartsan.formats.visits import CheckIns
from smartsan.methods.recommend import Ranker
from smartsan.methods.recommend.registry import known_methods
from smartsan.model.errors import InputError
from smartsan.model.feedback import Feedback
from smartsan.model.parameters import Parameters
from smartsan.model.recommendations import Query

SPLIT = 0.8
_LEAST_PLACES = 5


def questions(data: CheckIns, split: float = SPLIT) -> list[int]:
    """The rows past `split` where someone with 5 other places first goes to a known place."""
    start, rows = int(split * len(data.visits)), []
    known: set[str] = set()
    been: defaultdict[str, set[str]] = defaultdict(set)
    for row, (user, place, _) in enumerate(data.visits):
        own = been[user]
        if row >= start and place in known and place not in own and len(own) >= _LEAST_PLACES:
            rows.append(row)
        known.add(place)
        own.add(place)
    return rows


def evaluate_places(
    data: CheckIns,
    methods: Sequence[str],
    parameters: Parameters | None = None,
    *,
    n: int = 10,
    split: float = SPLIT,
    advance: Callable[[], object] = lambda: None,
) -> list[Result]:
    """One replay serves all `methods`. A result's predictions map each question to its list."""
    replay = Replay(data, for_replay(parameters or Parameters(), methods))
    rankers = {method: Ranker(replay.city, method) for method in methods}
    asked = questions(data, split)
    if not asked:
        raise InputError(
            f"there is nothing to ask: in the last {1 - split:.0%} of the visits, nobody with "
            f"{_LEAST_PLACES} other places goes for the first time to a place that others know"
        )
    lists: dict[str, dict[int, list[str]]] = {method: {} for method in rankers}
    answering, learning = dict.fromkeys(rankers, 0.0), dict.fromkeys(rankers, 0.0)
    is_question = set(asked)
    for row, (user, place, when) in enumerate(data.visits):
        visit = Feedback(user=user, service=place, time=when)
        for method, ranker in rankers.items():
            started = time.process_time()
            if row in is_question:
                answer = ranker.recommend(Query(user=user, n=n, time=when))
                lists[method][row] = [item.id for item in answer]
            answered = time.process_time()
            ranker.learn(visit)
            answering[method] += (answered - started) * (row in is_question)
            learning[method] += time.process_time() - answered
        replay.take(visit)
        advance()

    users, truths = [data.visits[row][0] for row in asked], [data.visits[row][1] for row in asked]
    visitors = Counter(place for _, place in {(user, place) for user, place, _ in data.visits})
    share = {place: count / len(replay.city.users) for place, count in visitors.items()}
    return [
        Result(
            method,
            list_metrics(list(answers.values()), truths, users, share, n),
            {"answer_ms": 1000 * answering[method] / len(asked), "learn_s": learning[method]},
            answers,
        )
        for method, answers in lists.items()
    ]


def for_replay(parameters: Parameters, methods: Sequence[str]) -> Parameters:
    """Check-ins in a data set are published. Groups form only if a method may read them."""
    known = known_methods(parameters.ranker)
    named = [known.get(name) or known.get(name.casefold()) for name in methods]
    grouped = any(m is None or m.reads_groups for m in named)
    return parameters.model_copy(
        update={
            "ranker": parameters.ranker.model_copy(update={"public_visits": True}),
            "groups": parameters.groups.model_copy(update={} if grouped else {"max_groups": 0}),
        }
    )
