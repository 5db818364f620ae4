"""An experiment, unfolded into jobs that can run anywhere and in any order."""

import hashlib
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from smartsan.evaluation.sweeps.evaluations import EVALUATIONS, Outcome
from smartsan.model.base import Model
from smartsan.model.errors import InputError, explain
from smartsan.model.experiments import Experiment, Study

MAX_JOBS = 100_000


@dataclass(frozen=True)
class Job:
    study: str
    evaluate: str
    setup: Model
    case: dict[str, Any]
    """The values that the study's sweep gives this job."""
    method: str
    settings: dict[str, Any]
    seed: int | None
    inputs: dict[str, str]
    """The SHA-256 of each file that it reads."""

    @property
    def label(self) -> str:
        return " ".join([self.method, *(f"{key}={shown(v)}" for key, v in self.settings.items())])

    @property
    def key(self) -> str:
        """Changes with anything that could change the result: settings, data or code."""
        what = self.evaluate, self.setup.model_dump(mode="json"), self.method, self.settings
        text = json.dumps([*what, self.seed, self.inputs, code_digest()], sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()[:32]


def run_job(job: Job) -> Outcome:
    version = "".join(job.inputs.values())
    return EVALUATIONS[job.evaluate].run(
        job.setup, version, job.method, job.settings, job.seed or 0
    )


def unfold(experiment: Experiment, folders: Sequence[Path]) -> list[Job]:
    """Checks every setting and file before anything runs. Paths are tried in each folder."""
    jobs: list[Job] = []
    digest = cache(_digest)
    for study in experiment.study:
        evaluation = EVALUATIONS[study.evaluate]
        seeds = experiment.seeds if evaluation.seeded else (None,)
        methods = [(m.name, s) for m in study.methods for s in _combinations(m.model_extra or {})]
        for case in _combinations(study.sweep):
            setup = _setup(study, case, folders)
            inputs = {str(file): digest(file) for file in _files(setup)}
            for name, settings in methods:
                if plug_in := evaluation.check(setup, name, settings):
                    inputs[str(plug_in)] = digest(plug_in)
            _limit(len(jobs) + len(seeds) * len(methods))
            jobs += [
                Job(study.name, study.evaluate, setup, case, name, settings, seed, inputs)
                for seed in seeds
                for name, settings in methods
            ]
    return list({(job.study, shown(job.case), job.label, job.seed): job for job in jobs}.values())


def shown(value: object) -> str:
    """A swept value as a short text."""
    if isinstance(value, Mapping):
        return ", ".join(f"{key}={shown(inner)}" for key, inner in value.items())
    return value if isinstance(value, str) else json.dumps(value)


@cache
def code_digest() -> str:
    sources = sorted(Path(__file__).parents[2].rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in sources)).hexdigest()


def _combinations(values: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    choices = [value if isinstance(value, list) else [value] for value in values.values()]
    for key in (key for key, listed in zip(values, choices, strict=True) if not listed):
        raise InputError(f"{key}: the list of values is empty")
    _limit(math.prod(map(len, choices)))
    return (dict(zip(values, chosen, strict=True)) for chosen in product(*choices))


def _limit(jobs: int) -> None:
    if jobs > MAX_JOBS:
        raise InputError(f"the sweep has more than {MAX_JOBS:,} runs")


def _setup(study: Study, case: dict[str, Any], folders: Sequence[Path]) -> Model:
    values = dict(study.model_extra or {})
    for key, value in case.items():
        fixed = values.get(key)
        values[key] = (
            fixed | value if isinstance(fixed, dict) and isinstance(value, dict) else value
        )
    try:
        setup = EVALUATIONS[study.evaluate].setup.model_validate(values)
    except ValidationError as error:
        raise InputError(explain(error)) from None
    paths = {key: value.expanduser() for key, value in setup if isinstance(value, Path)}
    return setup.model_copy(update={key: _found(path, folders) for key, path in paths.items()})


def _found(path: Path, folders: Sequence[Path]) -> Path:
    for folder in folders:
        if (folder / path).exists():
            return folder / path
    raise InputError(f"{path}: no such file or folder")


def _files(setup: Model) -> Iterator[Path]:
    for _, value in setup:
        if isinstance(value, Path):
            yield from sorted(value.glob("*.[cC][sS][vV]*")) if value.is_dir() else [value]


def _digest(file: Path) -> str:
    try:
        if file.exists() and not file.is_file():
            raise InputError(f"{file}: must be a file, since it is read more than once")
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from None
