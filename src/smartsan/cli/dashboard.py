"""The link that signs the admin in to the dashboard."""

import typer

app = typer.Typer()


def offer_link(url: str, admin_token: str) -> None:
    pass
