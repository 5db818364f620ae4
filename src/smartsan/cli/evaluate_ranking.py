"""Commands that judge rankers: evaluate places, evaluate ratings."""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from smartsan.cli.output import JsonOption, note, print_json, print_table
from smartsan.model.errors import InputError

if TYPE_CHECKING:
    from smartsan.evaluation.metrics import Result
    from smartsan.model.parameters import Parameters

app = typer.Typer()

Methods = Annotated[
    list[str] | None,
    typer.Option("--method", help="A name from `smartsan methods`, or module:Class. Repeatable."),
]
Predictions = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write one method's predictions here.")
]
Settings = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="TOML with the sections [trust], [groups] and [ranker]."),
]

_PLACE_METHODS = ("default", "smartsan", "popular", "trending", "nearest", "ease")
_RATING_METHODS = ("default", "smartsan", "smartsan-no-groups", "item-mean", "mean")


@app.command()
def places(
    folder: Annotated[Path, typer.Argument(help="Holds places.csv, visits.csv, friends.csv.")],
    method: Methods = None,
    predictions: Predictions = None,
    settings: Settings = None,
    n: Annotated[int, typer.Option("-n", min=1, max=1000, help="The length of a list.")] = 10,
    split: Annotated[
        float, typer.Option(min=0, max=1, help="The share of the rows before the questions.")
    ] = 0.8,
    as_json: JsonOption = False,
) -> None:
    """Replay check-ins, and judge each method's lists by the places that people then went to."""
    from smartsan.evaluation.doubts import about_check_ins
    from smartsan.evaluation.places import evaluate_places
    from smartsan.formats.visits import read_check_ins

    names = _chosen(method, _PLACE_METHODS, predictions)
    parameters, data = _parameters(settings, names), read_check_ins(folder)
    for doubt in about_check_ins(folder, data, names, parameters):
        note(doubt)
    with _progress("Replaying", len(data.visits)) as advance:
        results = evaluate_places(data, names, parameters, n=n, split=split, advance=advance)
    if predictions:
        answers = results[0].predictions.items()
        lines = (json.dumps({"row": row, "items": items}) + "\n" for row, items in answers)
        try:
            predictions.write_text("".join(lines), encoding="utf-8")
        except OSError as error:
            raise InputError(f"{predictions}: {error.strerror}") from None
    shown = "ndcg", "hit_rate", "precision", "f1", "coverage", "novelty", "empty"
    _report(results, shown, f"lists of {n}", as_json)


@app.command()
def ratings(
    train: Annotated[Path, typer.Option(metavar="FILE", help="Rows of user, item, rating.")],
    test: Annotated[Path, typer.Option(metavar="FILE", help="The ratings to predict.")],
    trust: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Rows of truster, trustee and a value.")
    ] = None,
    method: Methods = None,
    predictions: Predictions = None,
    settings: Settings = None,
    as_json: JsonOption = False,
) -> None:
    """Predict held-out ratings, and report each method's errors."""
    from smartsan.evaluation.doubts import about_ratings
    from smartsan.evaluation.ratings import evaluate_ratings
    from smartsan.formats.csv_writer import write_csv
    from smartsan.formats.ratings import read_ratings, read_trust
    from smartsan.model.experiments import RatingsSetup

    names = _chosen(method, _RATING_METHODS, predictions)
    parameters, known, asked = _parameters(settings, names), read_ratings(train), read_ratings(test)
    statements = read_trust(trust) if trust else []
    files = RatingsSetup(train=train, test=test, trust=trust)
    for doubt in about_ratings(files, known, asked, statements):
        note(doubt)
    with _progress("Predicting", len(names)) as advance:
        results = evaluate_ratings(known, asked, statements, names, parameters, advance=advance)
    if predictions:
        rows = zip(asked.users, asked.items, results[0].predictions.round(6).tolist(), strict=True)
        write_csv(predictions, ("user", "item", "prediction"), rows)
    _report(results, ("rmse", "mae", "nrmse", "nmae", "coverage", "fallbacks"), "ratings", as_json)


def _chosen(named: list[str] | None, usual: Sequence[str], predictions: Path | None) -> list[str]:
    names = list(dict.fromkeys(named or (usual[:1] if predictions else usual)))
    if predictions and len(names) > 1:
        raise InputError("--predictions holds one method's predictions; give one --method")
    if predictions and not predictions.parent.is_dir():
        raise InputError(f"{predictions}: its folder does not exist")
    return names


def _parameters(path: Path | None, names: Sequence[str]) -> "Parameters":
    """Whoever runs the command may name any class, even one in the working directory."""
    from smartsan.formats.toml import read_toml
    from smartsan.methods.recommend.registry import with_plugins
    from smartsan.model.parameters import Parameters

    sys.path.append(str(Path.cwd()))
    return with_plugins(read_toml(path, Parameters) if path else Parameters(), names)


@contextmanager
def _progress(doing: str, steps: int) -> Iterator[Callable[[], object]]:
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(doing, total=steps)
        yield lambda: bar.advance(task)


def _report(results: Sequence["Result"], shown: Sequence[str], about: str, as_json: bool) -> None:
    if as_json:
        rows = [{"method": result.method, **result.metrics} for result in results]
        print_json({"results": rows, "timing": {r.method: r.timing for r in results}})
        return

    def cells(result: "Result") -> list[str]:
        values = [result.metrics[name] for name in shown]
        first, *rest = (f"{v:.4f}" if isinstance(v, float) else str(v) for v in values)
        low, high = result.metrics["intervals"][shown[0]]
        return [result.method, first, f"{low:.3f} to {high:.3f}", *rest]

    title = f"{results[0].metrics['questions']:,} questions, {about}"
    print_table(["method", shown[0], "95% interval", *shown[1:]], map(cells, results), title)
