"""Commands that ask a running society: recommend, status."""

import typer

app = typer.Typer()
