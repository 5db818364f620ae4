"""Commands that run a society: up, host, simulate."""

import typer

app = typer.Typer()
