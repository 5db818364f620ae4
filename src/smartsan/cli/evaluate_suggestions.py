"""Commands that judge suggestions: evaluate people, evaluate tags."""

from pathlib import Path
from typing import Annotated, Any

import typer

from smartsan.cli.output import JsonOption, print_json, print_table

app = typer.Typer()

Methods = Annotated[list[str] | None, typer.Option("--method", help="Repeat it. Default: all.")]
Length = Annotated[int, typer.Option("-n", min=1, max=1000, help="Suggestions in each answer.")]
Seed = Annotated[int, typer.Option(min=0, help="Decides what is hidden.")]


@app.command()
def people(
    friends: Annotated[
        Path, typer.Option("--friends", "--trust", help="Pairs of people, with a trust or without.")
    ],
    visits: Annotated[
        Path | None, typer.Option("--visits", "--ratings", help="Who has which places or items.")
    ] = None,
    method: Methods = None,
    n: Length = 10,
    seed: Seed = 0,
    json: JsonOption = False,
) -> None:
    """Whom to trust: hide a fifth of the ties, and find them again."""
    from smartsan.evaluation.suggestions import evaluate_people

    _show(evaluate_people(friends, visits, method or (), n, seed), n, json)


@app.command()
def tags(
    tags: Annotated[Path, typer.Option(help="Rows of user, item and tag.")],
    method: Methods = None,
    n: Length = 10,
    seed: Seed = 0,
    json: JsonOption = False,
) -> None:
    """Tags for a service: hide half of some items' tags, and find them again."""
    from smartsan.evaluation.suggestions import evaluate_tags

    _show(evaluate_tags(tags, method or (), n, seed), n, json)


def _show(report: dict[str, Any], n: int, json: bool) -> None:
    if json:
        return print_json(report)
    metrics = ("ndcg", "hit_rate", "precision", "recall")
    rows = [[row["method"], *(f"{row[key]:.4f}" for key in metrics)] for row in report["results"]]
    title = f"{report['questions']:,} questions, top {n}"
    print_table(("Method", "NDCG", "Hit rate", "Precision", "Recall"), rows, title)
