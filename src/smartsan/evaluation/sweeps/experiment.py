"""Runs an experiment into a folder, with a manifest that runs it again."""

import json
import platform
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from smartsan.evaluation.figures import new_figure
from smartsan.evaluation.sweeps import summary
from smartsan.evaluation.sweeps.evaluations import check_files
from smartsan.evaluation.sweeps.jobs import Job, code_digest, unfold
from smartsan.evaluation.sweeps.report import render_report
from smartsan.evaluation.sweeps.summary import Row, Series
from smartsan.evaluation.sweeps.workers import Tell, run_jobs
from smartsan.formats.csv_writer import write_csv
from smartsan.formats.text import read_text
from smartsan.formats.toml import read_toml
from smartsan.model.base import Model
from smartsan.model.errors import InputError, explain
from smartsan.model.experiments import Experiment

_WRITTEN = (
    *("results.json", "results.csv", "runs.csv", "curves.csv", "timing.csv"),
    *("manifest.json", "report.html"),
)


class Manifest(Model):
    experiment: Experiment
    folders: tuple[Path, ...]
    """Where the experiment's relative paths were looked for, in order."""
    inputs: dict[str, str]
    versions: dict[str, str]
    mappings: list[dict[str, Any]] = []
    """Which user was put on which node."""


def load(file: Path, tell: Tell = lambda line: None) -> tuple[Manifest, list[Job]]:
    """The jobs of an experiment's TOML file, or of the manifest of an earlier run."""
    if file.suffix.lower() != ".json":
        experiment = read_toml(file, Experiment)
        try:
            manifest, jobs = plan(experiment, (file.absolute().parent, Path.cwd()))
        except InputError as error:
            raise InputError(f"{file}: {error}") from None
        check_files(job.setup for job in jobs)
        return manifest, jobs
    try:
        earlier = Manifest.model_validate_json(read_text(file))
    except ValidationError as error:
        raise InputError(f"{file}: not a manifest: {explain(error)}") from None
    manifest, jobs = plan(earlier.experiment, earlier.folders)
    for name, _ in sorted(manifest.inputs.items() ^ earlier.inputs.items()):
        raise InputError(f"{name}: has changed since {file} was written")
    if manifest.versions != earlier.versions:
        tell(f"{file} was written by other versions of the code, so the results may differ")
    return manifest, jobs


def plan(experiment: Experiment, folders: Sequence[Path]) -> tuple[Manifest, list[Job]]:
    jobs = unfold(experiment, folders)
    inputs = {name: digest for job in jobs for name, digest in job.inputs.items()}
    versions = {name: version(name) for name in ("smartsan", "numpy", "scipy")}
    versions |= {"python": platform.python_version(), "code": code_digest()}
    manifest = Manifest(
        experiment=experiment, folders=tuple(folders), inputs=inputs, versions=versions
    )
    return manifest, jobs


def run_experiment(
    manifest: Manifest,
    jobs: Sequence[Job],
    out: Path | None,
    workers: int | None = None,
    scheduler: str | None = None,
    tell: Tell = lambda line: None,
) -> list[Series]:
    """With no `out`, nothing is written."""
    if out is None:
        return summary.gather(jobs, run_jobs(jobs, None, workers, scheduler, tell))
    new_figure(1, 1)  # A missing extra is reported before the runs, not after them.
    kept = out / "finished-runs"
    if not kept.is_dir():
        for name in (name for name in _WRITTEN if (out / name).exists()):
            raise InputError(f"{out / name}: would be overwritten; give another folder")
    try:
        kept.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{out}: {error.strerror}") from None
    series = summary.gather(jobs, run_jobs(jobs, kept, workers, scheduler, tell))
    _write(manifest.model_copy(update={"mappings": _mappings(series)}), series, out)
    return series


def _mappings(series: Sequence[Series]) -> list[Row]:
    return [
        {key: value for key, value in panel[0].heading().items() if key != "method"}
        | {"seed": seed, "user_of_node": outcome["mapping"]}
        for panel in summary.panels(series)
        for seed, outcome in panel[0].outcomes.items()
        if outcome["mapping"]
    ]


def _write(manifest: Manifest, series: Sequence[Series], out: Path) -> None:
    tables = {
        "results": summary.results(series),
        "runs": summary.runs(series),
        "curves": summary.curves(series),
        "timing": summary.timings(series),
    }
    first = ["study", *(key for one in series for key in one.job.case), "task", "method"]
    for name, rows in tables.items():
        header = list(dict.fromkeys([*first, *(key for row in rows for key in row)]))
        write_csv(out / f"{name}.csv", header, ([row.get(key) for key in header] for row in rows))
    texts = {
        "results.json": json.dumps({name: tables[name] for name in ("results", "curves")}),
        "manifest.json": manifest.model_dump_json(indent=1),
        "report.html": render_report(manifest.experiment, manifest.inputs, series),
    }
    for name, text in texts.items():
        (out / name).write_text(text + "\n", encoding="utf-8")
