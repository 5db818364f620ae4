"""Outcomes, gathered over seeds into means with 95% intervals."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean, stdev
from typing import Any

from scipy.special import stdtrit

from smartsan.evaluation.contacts.judge import CONTACTS, FULL, NONE
from smartsan.evaluation.contacts.task import Metrics
from smartsan.evaluation.sweeps.evaluations import INTERVAL, Outcome
from smartsan.evaluation.sweeps.jobs import Job, shown

Row = dict[str, Any]
_COUNTS = ("bytes", "questions", "empty", "fallbacks")


@dataclass
class Series:
    """One method in one case of a study, over all seeds."""

    job: Job
    task: str
    outcomes: dict[int | None, Outcome] = field(default_factory=dict)

    @property
    def knowledges(self) -> list[str]:
        return list(next(iter(self.outcomes.values()))["curves"])

    def heading(self, knowledge: str = CONTACTS) -> Row:
        """What tells a row from the others. A reference is named `oppcf/full-knowledge`."""
        suffix = f"/{knowledge}" if knowledge in (FULL, NONE) else ""
        case = {key: shown(value) for key, value in self.job.case.items()}
        named = {"study": self.job.study, **case, "task": self.task}
        return named | {"method": self.job.label + suffix}

    def curve(self, knowledge: str) -> list[Metrics]:
        curves = (outcome["curves"][knowledge] for outcome in self.outcomes.values())
        return [averaged(points) for points in zip(*curves, strict=True)]

    def result(self, knowledge: str) -> Metrics:
        last = self.curve(knowledge)[-1]
        return {name: value for name, value in last.items() if not name.startswith("time_s")}

    def timing(self) -> Metrics:
        return averaged([outcome["timing"] for outcome in self.outcomes.values()])


def gather(jobs: Sequence[Job], outcomes: Sequence[Outcome]) -> list[Series]:
    series: dict[tuple[str, str, str], Series] = {}
    for job, outcome in zip(jobs, outcomes, strict=True):
        key = job.study, shown(job.case), job.label
        series.setdefault(key, Series(job, outcome["task"])).outcomes[job.seed] = outcome
    return list(series.values())


def averaged(samples: Sequence[Mapping[str, float | None]]) -> Metrics:
    """Each mean, and with several samples the half-width of its Student's t interval."""
    point: Metrics = {}
    for name in samples[0]:
        values = [value for sample in samples if (value := sample[name]) is not None]
        point[name] = (fmean(values) if len(values) > 1 else values[0]) if values else None
        if len(values) > 1:
            spread = stdev(values) / math.sqrt(len(values))
            point[name + INTERVAL] = float(stdtrit(len(values) - 1, 0.975)) * spread
    return point


def results(series: Sequence[Series]) -> list[Row]:
    return [one.heading(k) | one.result(k) for one in series for k in one.knowledges]


def curves(series: Sequence[Series]) -> list[Row]:
    return [
        one.heading(knowledge) | point
        for one in series
        for knowledge in one.knowledges
        for point in one.curve(knowledge)
        if "time_s" in point
    ]


def runs(series: Sequence[Series]) -> list[Row]:
    return [
        one.heading(knowledge) | {"seed": seed} | curve[-1]
        for one in series
        for seed, outcome in one.outcomes.items()
        for knowledge, curve in outcome["curves"].items()
    ]


def timings(series: Sequence[Series]) -> list[Row]:
    return [one.heading() | one.timing() for one in series]


def doubts(series: Sequence[Series]) -> list[str]:
    outcomes = (outcome for one in series for outcome in one.outcomes.values())
    return list(dict.fromkeys(doubt for outcome in outcomes for doubt in outcome["doubts"]))


def panels(series: Sequence[Series]) -> Iterator[list[Series]]:
    """The series that can be compared: those of one study, case and task."""
    alike = defaultdict(list)
    for one in series:
        alike[one.job.study, shown(one.job.case), one.task].append(one)
    return iter(alike.values())


def table(panel: Sequence[Series]) -> tuple[list[str], list[list[str]]]:
    """The columns and cells that a person reads."""
    rows = [(one.heading(k)["method"], one.result(k)) for one in panel for k in one.knowledges]
    names = [name for name in rows[0][1] if not name.endswith(INTERVAL)]
    return ["method", *names], [[label, *(cell(row, n) for n in names)] for label, row in rows]


def cell(point: Metrics, name: str) -> str:
    value, interval, style = (
        point.get(name),
        point.get(name + INTERVAL),
        ",.0f" if name in _COUNTS else ".4f",
    )
    if value is None:
        return "–"
    return f"{value:{style}}" + (f" ± {interval:{style}}" if interval else "")
