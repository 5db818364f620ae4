"""Commands that bring objects in: inject, mqtt."""

import typer

app = typer.Typer()
