"""Commands that judge device methods: evaluate contacts, evaluate run."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from smartsan.cli.output import JsonOption, note, print_json, print_table
from smartsan.model.errors import InputError, explain

if TYPE_CHECKING:
    from smartsan.evaluation.sweeps.summary import Series

app = typer.Typer()

_USUAL = {
    "ratings": ["trust-gossip", "oppcf", "mobhinter", "differs"],
    "tags": ["ice-habit", "p-pliers"],
    "preferences": ["locpref", "locpref-ind"],
}

Workers = Annotated[int | None, typer.Option(min=1, help="Processes; by default one a core.")]
Seed = Annotated[int, typer.Option(min=0, help="Decides the mapping of users to nodes.")]
Model = Annotated[
    str | None, typer.Option(help="Made-up contacts: working-day, hcmm or random-waypoint.")
]


def _file(holds: str) -> Any:
    return typer.Option(metavar="FILE", help=holds)


@app.command()
def contacts(
    trace: Annotated[Path | None, _file("Contacts: SocioPatterns, The ONE or CSV.")] = None,
    ratings: Annotated[Path | None, _file("user, item, rating and perhaps time.")] = None,
    tags: Annotated[Path | None, _file("user, item, tag and perhaps time.")] = None,
    preferences: Annotated[str | None, _file("user, kind, slot, share; or `synthetic`.")] = None,
    trust: Annotated[Path | None, _file("Declared trust, for trust-gossip.")] = None,
    method: Annotated[list[str] | None, typer.Option(help="May be repeated.")] = None,
    seed: Seed = 0,
    mobility: Model = None,
    people: Annotated[int | None, typer.Option(help="With --mobility. [default: 200]")] = None,
    duration: Annotated[
        str | None, typer.Option("--for", help="With --mobility. [default: 1d]")
    ] = None,
    kiosks: Annotated[int | None, typer.Option(help="With --mobility: fixed carriers.")] = None,
    buses: Annotated[int | None, typer.Option(help="With --mobility: moving carriers.")] = None,
    carrier: Annotated[list[str] | None, typer.Option(help="A node that is an object.")] = None,
    bytes_per_s: Annotated[float | None, typer.Option(help="[default: 2000]")] = None,
    contact_bytes: Annotated[int | None, typer.Option(help="[default: 200000]")] = None,
    memory_bytes: Annotated[int | None, typer.Option(help="[default: no limit]")] = None,
    cut: Annotated[float | None, typer.Option(help="The share of contacts that break.")] = None,
    attackers: Annotated[int | None, typer.Option(help="Nodes with fake preferences.")] = None,
    checkpoints: Annotated[int | None, typer.Option(help="[default: 20]")] = None,
    validation: Annotated[
        bool, typer.Option("--validation", help="Judge on the validation rows, for tuning.")
    ] = False,
    write_trace: Annotated[Path | None, _file("Also write the contacts for The ONE.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write a report here.")] = None,
    workers: Workers = None,
    as_json: JsonOption = False,
) -> None:
    """Replay contacts, and judge device methods beside full knowledge and no exchange."""
    from pydantic import ValidationError

    from smartsan.evaluation.contacts.stage import contacts_of
    from smartsan.evaluation.sweeps.experiment import plan, run_experiment
    from smartsan.evaluation.sweeps.summary import curves
    from smartsan.formats.traces import write_one
    from smartsan.model.experiments import Experiment, Replay

    city = _given(model=mobility, people=people, duration=duration, kiosks=kiosks, buses=buses)
    if city and not mobility:
        raise InputError("--people, --for, --kiosks and --buses belong to --mobility")
    values = _given(
        trace=trace,
        mobility=city or None,
        carriers=carrier,
        trust=trust,
        ratings=ratings,
        tags=tags,
        preferences=preferences,
        attackers=attackers,
        bytes_per_s=bytes_per_s,
        contact_bytes=contact_bytes,
        cut=cut,
        memory_bytes=memory_bytes,
        checkpoints=checkpoints,
        rows="validation" if validation else None,
    )
    methods = method or [name for data, names in _USUAL.items() if data in values for name in names]
    try:
        Replay.model_validate(values)
        study = {"name": "contacts", "methods": methods, **values}
        experiment = Experiment.model_validate(
            {"title": "Devices that meet", "seeds": [seed], "study": [study]}
        )
    except ValidationError as error:
        raise InputError(explain(error)) from None
    manifest, jobs = plan(experiment, [Path.cwd()])
    if write_trace:
        write_one(contacts_of(Replay.model_validate(values), seed)[0], write_trace)
    series = run_experiment(manifest, jobs, out, workers, tell=_progress)
    mappings = {one.task: one.outcomes[seed]["mapping"] for one in series}
    _show(series, as_json, out, curves=curves(series), seed=seed, mapping=mappings)


@app.command()
def run(
    experiment: Annotated[Path, typer.Argument(help="A TOML file, or a run's manifest.json.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="[default: results/ and the file's name]")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    workers: Workers = None,
    as_json: JsonOption = False,
) -> None:
    """Sweep methods, settings and seeds into a report. Run it again to resume."""
    from smartsan.evaluation.sweeps.experiment import load, run_experiment

    sys.path.append(str(Path.cwd()))  # A study may name a plug-in of one's own.
    out = out or Path("results", experiment.stem)
    manifest, jobs = load(experiment, note)
    _show(run_experiment(manifest, jobs, out, workers, scheduler, note), as_json, out)


def _given(**options: object) -> dict[str, object]:
    return {name: value for name, value in options.items() if value is not None}


def _progress(line: str) -> None:
    if sys.stderr.isatty():
        note(line)


def _show(series: "Sequence[Series]", as_json: bool, out: Path | None, **more: object) -> None:
    from smartsan.evaluation.sweeps.report import title_of
    from smartsan.evaluation.sweeps.summary import doubts, panels, results, table, timings

    if as_json:
        print_json({"results": results(series), **more, "timing": timings(series)})
    else:
        for panel in panels(series):
            print_table(*table(panel), title=f"{panel[0].job.study} / {title_of(panel)}")
    for doubt in doubts(series):
        note(doubt)
    if out:
        note(f"the report is {out / 'report.html'}")
