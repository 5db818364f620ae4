"""The evaluations that an experiment can sweep, behind one shape."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple, TypedDict

from smartsan.evaluation.contacts.judge import judge
from smartsan.evaluation.contacts.stage import DATA_OF, Stage, set_stage
from smartsan.evaluation.contacts.task import Metrics
from smartsan.methods.opportunistic.catalogue import TaskName, device_method
from smartsan.model.base import Model
from smartsan.model.errors import InputError
from smartsan.model.experiments import Replay

Settings = dict[str, Any]


class Outcome(TypedDict):
    task: str
    curves: dict[str, list[Metrics]]
    """For each kind of knowledge, the metrics over time. The last point is the result."""
    timing: dict[str, float]
    mapping: dict[str, str]


class Evaluation(NamedTuple):
    setup: type[Model]
    check: Callable[[Any, str, Settings], None]
    run: Callable[[Any, str, str, Settings, int], Outcome]
    """Takes the setup, the version of its files, the method, its settings and the seed."""
    seeded: bool = False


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
    return Outcome(task=method.task, curves=curves, timing=timing, mapping=stage.mapping)


EVALUATIONS = {"contacts": Evaluation(Replay, _check_contacts, _run_contacts, seeded=True)}
