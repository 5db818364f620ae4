"""The evaluations that an experiment can sweep, behind one shape."""

import inspect
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

from smartsan.evaluation.contacts.judge import judge
from smartsan.evaluation.contacts.stage import DATA_OF, Stage, set_stage
from smartsan.evaluation.contacts.task import Metrics
from smartsan.evaluation.doubts import about_check_ins, about_ratings
from smartsan.evaluation.places import evaluate_places
from smartsan.evaluation.ratings import evaluate_ratings
from smartsan.evaluation.suggestions import evaluate_people, evaluate_tags, read_visited
from smartsan.formats.preferences import read_preferences
from smartsan.formats.ratings import read_ratings, read_trust
from smartsan.formats.tags import read_tags
from smartsan.formats.toml import read_toml
from smartsan.formats.traces import read_trace
from smartsan.formats.visits import read_check_ins
from smartsan.methods.choice import named
from smartsan.methods.city import City
from smartsan.methods.opportunistic.catalogue import TaskName, device_method
from smartsan.methods.people.methods import PEOPLE_METHODS
from smartsan.methods.recommend.registry import known_methods, make_scorer, with_plugins
from smartsan.methods.tags.methods import TAG_METHODS
from smartsan.model.base import Model
from smartsan.model.errors import InputError
from smartsan.model.experiments import PeopleSetup, PlacesSetup, RatingsSetup, Replay, TagsSetup
from smartsan.model.parameters import Parameters

Settings = dict[str, Any]
INTERVAL = "_ci95"
"""Ends the name of the half-width of a metric's 95% interval."""


class Outcome(TypedDict):
    task: str
    curves: dict[str, list[Metrics]]
    """For each kind of knowledge, the metrics over time. The last point is the result."""
    timing: dict[str, float]
    mapping: dict[str, str]
    doubts: list[str]


class Evaluation(NamedTuple):
    setup: type[Model]
    check: Callable[[Any, str, Settings], Path | None]
    """Refuses a bad method or setting. For a plug-in, it returns the file of its code."""
    run: Callable[[Any, str, str, Settings, int], Outcome]
    """Takes the setup, the version of its files, the method, its settings and the seed."""
    seeded: bool = False


_READERS: dict[str, Callable[[Path], object]] = {
    "trace": read_trace,
    "preferences": read_preferences,
    "tags": read_tags,
    "data": read_check_ins,
    **dict.fromkeys(("ratings", "train", "test"), read_ratings),
    **dict.fromkeys(("trust", "friends"), read_trust),
    "visits": read_visited,
}


def check_files(setups: Iterable[Model]) -> None:
    """Reads each file once, so that a fault in the last does not show after hours of runs."""
    files = ((key, path) for setup in setups for key, path in setup if isinstance(path, Path))
    for key, path in dict.fromkeys(files):
        if key in _READERS:
            _READERS[key](path)


def _check_contacts(setup: Replay, name: str, settings: Settings) -> None:
    data = DATA_OF[device_method(name, settings).task]
    if not getattr(setup, data):
        raise InputError(f"{name} is judged on {data}, and none are given")


@lru_cache(maxsize=2)
def _stage(setup: Replay, version: str, task: TaskName, seed: int) -> Stage:
    return set_stage(setup, task, seed)


def _run_contacts(setup: Replay, version: str, name: str, settings: Settings, seed: int) -> Outcome:
    method = device_method(name, settings)
    stage = _stage(setup, version, method.task, seed)
    curves, timing = judge(stage, method, setup, seed)
    return Outcome(
        task=method.task, curves=curves, timing=timing, mapping=stage.mapping, doubts=stage.doubts
    )


def _parameters(setup: PlacesSetup | RatingsSetup, name: str, settings: Settings) -> Parameters:
    """The study's settings file, with this method's settings on top."""
    base = with_plugins(
        read_toml(setup.settings, Parameters) if setup.settings else Parameters(), [name]
    )
    known = known_methods(base.ranker)
    own = name if name in known else name.casefold()
    own = own if own in known else own.partition(":")[0] + ":"
    methods = base.ranker.methods | {own: base.ranker.methods.get(own, {}) | settings}
    ranker = base.ranker.model_copy(update={"methods": methods} if settings else {})
    return base.model_copy(update={"ranker": ranker})


def _check_scorer(setup: PlacesSetup | RatingsSetup, name: str, settings: Settings) -> Path | None:
    task = "places" if isinstance(setup, PlacesSetup) else "ratings"
    scorer = type(make_scorer(City(_parameters(setup, name, settings)), name, task))
    return None if scorer.__module__.startswith("smartsan.") else Path(inspect.getfile(scorer))


def _run_places(setup: PlacesSetup, _: str, name: str, settings: Settings, seed: int) -> Outcome:
    data, parameters = read_check_ins(setup.data), _parameters(setup, name, settings)
    (result,) = evaluate_places(data, [name], parameters, n=setup.n, split=setup.split)
    doubts = about_check_ins(setup.data, data, [name], parameters)
    return _at_once("places", result.metrics, result.timing, doubts)


def _run_ratings(setup: RatingsSetup, _: str, name: str, settings: Settings, seed: int) -> Outcome:
    train, test = read_ratings(setup.train), read_ratings(setup.test)
    trust = read_trust(setup.trust) if setup.trust else []
    (result,) = evaluate_ratings(train, test, trust, [name], _parameters(setup, name, settings))
    doubts = about_ratings(setup, train, test, trust)
    return _at_once("ratings", result.metrics, result.timing, doubts)


def _check_suggester(setup: PeopleSetup | TagsSetup, name: str, settings: Settings) -> None:
    named({**PEOPLE_METHODS} if isinstance(setup, PeopleSetup) else {**TAG_METHODS}, name)
    if settings:
        raise InputError(f"{name} takes no settings")


def _run_suggester(
    setup: PeopleSetup | TagsSetup, _: str, name: str, settings: Settings, seed: int
) -> Outcome:
    if isinstance(setup, PeopleSetup):
        task, report = "people", evaluate_people(setup.friends, setup.visits, [name], seed=seed)
    else:
        task, report = "tags", evaluate_tags(setup.tags, [name], seed=seed)
    return _at_once(task, report["results"][0], report["timing"][name])


def _at_once(
    task: str, metrics: dict[str, Any], timing: dict[str, float], doubts: Iterable[str] = ()
) -> Outcome:
    """A central evaluation has one result. Its bootstrap intervals become half-widths."""
    point: Metrics = {name: v for name, v in metrics.items() if isinstance(v, int | float)}
    for name, (low, high) in metrics.get("intervals", {}).items():
        point[name + INTERVAL] = (high - low) / 2
    return Outcome(
        task=task, curves={"central": [point]}, timing=timing, mapping={}, doubts=list(doubts)
    )


EVALUATIONS = {
    "contacts": Evaluation(Replay, _check_contacts, _run_contacts, seeded=True),
    "places": Evaluation(PlacesSetup, _check_scorer, _run_places),
    "ratings": Evaluation(RatingsSetup, _check_scorer, _run_ratings),
    "people": Evaluation(PeopleSetup, _check_suggester, _run_suggester, seeded=True),
    "tags": Evaluation(TagsSetup, _check_suggester, _run_suggester, seeded=True),
}
