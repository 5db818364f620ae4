"""`smartsan influence announce`: news for a running society."""

import secrets
import time
from typing import Annotated

import typer

from smartsan.cli.connection import DEFAULT_DATA, DataOption, TokenOption, UrlOption
from smartsan.cli.output import JsonOption, note, print_json, print_table

app = typer.Typer()

WAIT_SECONDS = 60


@app.command()
def announce(
    service: Annotated[str, typer.Argument(help="The id of the service that it is about.")],
    text: Annotated[str, typer.Argument(help="Up to 280 characters.")],
    tag: Annotated[
        list[str] | None, typer.Option(help="Aim it at people with this interest; repeat it.")
    ] = None,
    lasts: Annotated[str, typer.Option(metavar="DURATION", help="In the city's time.")] = "1d",
    top: Annotated[int | None, typer.Option(min=1, help="K: how many users seed it.")] = None,
    rat1: Annotated[float | None, typer.Option(min=0, max=1, help="At step 2.")] = None,
    rat2: Annotated[float | None, typer.Option(min=0, max=1, help="At later steps.")] = None,
    id: Annotated[str | None, typer.Option(help="Makes it safe to run the command again.")] = None,
    data: DataOption = DEFAULT_DATA,
    url: UrlOption = None,
    token: TokenOption = None,
    json: JsonOption = False,
) -> None:
    """Announce something in the running society, and compare its reach with flooding."""
    from smartsan.client import Client, segment

    client, key = Client(url, token, data, patience=5), id or secrets.token_hex(4)
    body = {"id": key, "service": service, "text": text, "tags": tag or [], "lasts": lasts}
    chosen = {"top": top, "rat1": rat1, "rat2": rat2}
    report = client.request("POST", "/v1/announcements", body | chosen)
    path, deadline = f"/v1/announcements/{segment(key)}", time.monotonic() + WAIT_SECONDS
    while report["state"] == "spreading" and time.monotonic() < deadline:
        time.sleep(0.1)
        report = client.request("GET", path)
    if report["state"] == "spreading":
        note(f"It is still spreading; GET {path} tells how far it gets.")
    if json:
        print_json(report)
        return
    note(
        f"Its id is {key}. Of {report['people']:,} people, {report['interested']:,} are interested."
    )
    columns = ("reached", "interested", "messages")
    rows = ([way, *(report[way][c] for c in columns)] for way in ("diffusion", "flooding"))
    print_table(("", *columns), rows)
    print("Reached at each step:", ", ".join(map(str, report["by_step"])) or "nobody")
