"""Commands that judge rankers: evaluate places, evaluate ratings."""

import typer

app = typer.Typer()
