"""Commands that export and import a store."""

import typer

app = typer.Typer()
