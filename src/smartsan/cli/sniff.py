"""The message viewer for a terminal."""

import typer

app = typer.Typer()
