"""The links that sign in to the dashboard and to the phone page."""

import sys
from typing import TYPE_CHECKING, Annotated
from urllib.parse import quote

import typer

from smartsan.cli.connection import DEFAULT_DATA, DataOption, TokenOption, UrlOption
from smartsan.cli.output import JsonOption, note, print_json
from smartsan.model.errors import InputError

if TYPE_CHECKING:
    from smartsan.client import Client

app = typer.Typer()


def link(url: str, page: str, token: str) -> str:
    """The token is in the fragment, which a browser sends to no server and no proxy."""
    return f"{url.rstrip('/')}/{page}#token={quote(token, safe='')}"


def offer_link(url: str, admin_token: str) -> None:
    """Only a terminal gets the link: a file or a pipe may be a log that somebody collects."""
    if sys.stderr.isatty():
        note(f"Dashboard: {link(url, '', admin_token)}")
    else:
        note(f"Dashboard: {url}/ (`smartsan dashboard` prints a link that signs in)")


def _token_of(client: "Client", user: str, renew: bool) -> str:
    from smartsan.client import segment

    token = client.put_user(user)
    if token is None and not renew:
        raise InputError(
            f"{user!r} is already a user. Give their token with --token in place of --user,"
            " or add --new-token, which signs out their other devices"
        )
    return token or str(client.request("POST", f"/v1/users/{segment(user)}/token")["token"])


@app.command()
def dashboard(
    user: Annotated[
        str | None, typer.Option(metavar="ID", help="Add this user, and link to their phone page.")
    ] = None,
    new_token: Annotated[
        bool, typer.Option("--new-token", help="Replace the token of a user who exists.")
    ] = False,
    public_url: Annotated[
        str | None,
        typer.Option(
            envvar="SMARTSAN_PUBLIC_URL", metavar="URL", help="The address that browsers use."
        ),
    ] = None,
    data: DataOption = DEFAULT_DATA,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print a link that signs in: to the dashboard, or to a user's phone page."""
    from smartsan.client import Client

    if new_token and user is None:
        raise InputError("--new-token needs --user")
    if user == "":
        raise InputError("--user needs an id")
    if public_url and not public_url.startswith(("http://", "https://")):
        raise InputError(f"--public-url {public_url}: write it like https://city.example.org")
    client = Client(url, token, data)
    kind = "user" if user else client.request("GET", "/v1/me")["kind"]
    if kind == "object":
        raise InputError("this is an object's token; the pages take the admin's or a user's")
    token = _token_of(client, user, new_token) if user else client.token
    found = link(public_url or client.url, "phone" if kind == "user" else "", token)
    if as_json:
        print_json({"link": found})
    else:
        print(found)
