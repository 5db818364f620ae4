"""The communities command."""

import typer

app = typer.Typer()
