"""The list of methods."""

import typer

app = typer.Typer()
