"""The influence commands."""

import typer

app = typer.Typer()
