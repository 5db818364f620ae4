"""Commands that judge device methods: evaluate contacts, evaluate run."""

import typer

app = typer.Typer()
