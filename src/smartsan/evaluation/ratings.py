"""`evaluate ratings`: give a city the training ratings, and predict the rest."""

import time
from collections.abc import Callable, Sequence

import numpy as np

from smartsan.evaluation.metrics import Result, rating_metrics
from smartsan.evaluation.places import for_replay
from smartsan.evaluation.replay import GroupRounds
from smartsan.formats.ratings import Ratings
from smartsan.methods.city import City
from smartsan.methods.recommend.registry import make_scorer
from smartsan.model.owners import user_owner
from smartsan.model.parameters import Parameters
from smartsan.model.positions import Position
from smartsan.model.users import Trust, User

_ROUNDS = 2


def evaluate_ratings(
    train: Ratings,
    test: Ratings,
    trust: Sequence[Trust],
    methods: Sequence[str],
    parameters: Parameters | None = None,
    *,
    advance: Callable[[], object] = lambda: None,
) -> list[Result]:
    """Where a method cannot tell, the training mean answers, and counts as a fallback."""
    # Of the built-in methods, only equation 4 as the paper has it predicts with groups.
    city = City(for_replay(parameters or Parameters(), [m for m in methods if m != "default"]))
    scorers = {method: make_scorer(city, method, "ratings") for method in methods}
    low, span = train.values.min(), float(np.ptp(train.values)) or 1.0
    _load(city, train, ((train.values - low) / span).tolist(), trust)

    people = np.array([city.people.add(user) for user in test.users])
    services = np.array([city.services.add(item) for item in test.items])
    results = []
    for method, scorer in scorers.items():
        started = time.process_time()
        predicted = np.asarray(scorer.predict(people, services, test.times), float)
        seconds = time.process_time() - started
        unknown = ~np.isfinite(predicted)
        predicted = np.where(unknown, train.values.mean(), low + span * predicted.clip(0, 1))
        metrics = rating_metrics(predicted - test.values, test.users, span) | {
            "coverage": float(1 - unknown.mean()),
            "fallbacks": int(unknown.sum()),
            "questions": len(unknown),
        }
        results.append(Result(method, metrics, {"fit_and_predict_s": seconds}, predicted))
        advance()
    return results


def _load(city: City, train: Ratings, ratings: list[float], trust: Sequence[Trust]) -> None:
    for user in dict.fromkeys(train.users):
        city.put_user(User(id=user))
    for statement in trust:
        city.set_trust(statement)
    times = [0.0] * len(ratings) if train.times is None else train.times.tolist()
    people, services = map(city.people.add, train.users), map(city.services.add, train.items)
    city.load_feedback(zip(people, services, times, ratings, strict=True))
    if city.parameters.groups.max_groups:
        _form_groups(city)


def _form_groups(city: City) -> None:
    """Raters have no positions, so all stand together and look at the groups of whom they trust."""
    for user in city.users:
        city.move_user(user, Position(lat=0, lon=0))
    rounds = GroupRounds(city)
    for _ in range(_ROUNDS):
        for user in city.users:
            trusted = map(user_owner, city.trusted_by(user))
            nearby = {group.id: group for owner in trusted for group in city.groups_of(owner)}
            rounds.act(user_owner(user), list(nearby.values()))
