"""Puts the commands together, and turns bad input into one message and exit code 2."""

import gc
import os
import sys

import typer

from smartsan.cli import (
    backup,
    communities,
    dashboard,
    evaluate_contacts,
    evaluate_ranking,
    evaluate_suggestions,
    feeds,
    influence,
    methods,
    remote,
    sniff,
    society,
)
from smartsan.cli.output import note
from smartsan.model.errors import InputError, SocietyError

app = typer.Typer(
    help="A society of SPADE agents over XMPP that recommends city services.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (society, feeds, remote, dashboard, sniff, backup, methods, communities):
    app.add_typer(module.app)

evaluate = typer.Typer(help="Compare methods on data.", no_args_is_help=True)
evaluate.add_typer(evaluate_ranking.app)
evaluate.add_typer(evaluate_contacts.app)
evaluate.add_typer(evaluate_suggestions.app)
evaluate.add_typer(communities.evaluate)
app.add_typer(evaluate, name="evaluate")
app.add_typer(influence.app, name="influence", help="Rank people by influence, and spread news.")


def main() -> None:
    # The arrays are small and the processes many, so BLAS threads only get in each other's way.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Most objects live long, and a full collection of a large city stalls everything.
    gc.set_threshold(20_000, 20, 100)
    try:
        app(prog_name="smartsan")
    except InputError as error:
        note(f"smartsan: {error}")
        sys.exit(2)
    except SocietyError as error:
        note(f"smartsan: {error}")
        sys.exit(2 if error.status < 500 else 1)
