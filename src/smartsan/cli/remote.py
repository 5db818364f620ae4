"""Commands that ask a running society: recommend, status."""

from typing import Annotated

import typer

from smartsan.cli.connection import DEFAULT_DATA, DataOption, TokenOption, UrlOption
from smartsan.cli.output import JsonOption, note, print_json, print_table
from smartsan.model.errors import InputError

app = typer.Typer()


@app.command()
def recommend(
    user: str,
    at: Annotated[
        str | None, typer.Option(metavar="LAT,LON", help="In place of the user's own position.")
    ] = None,
    n: Annotated[int, typer.Option("-n", min=1, help="How many.")] = 10,
    category: str | None = None,
    method: Annotated[str | None, typer.Option(help="See `smartsan methods`.")] = None,
    include_visited: Annotated[bool, typer.Option("--include-visited")] = False,
    data: DataOption = DEFAULT_DATA,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show what a user is recommended, and why."""
    from smartsan.client import Client

    try:
        lat, lon = (None, None) if at is None else map(float, at.split(","))
    except ValueError:
        raise InputError(f"--at {at}: write it like 47.8,13.04") from None
    items = Client(url, token, data).recommend(
        user,
        n=n,
        lat=lat,
        lon=lon,
        category=category,
        method=method,
        include_visited=include_visited,
    )
    if as_json:
        print_json({"items": [item.model_dump() for item in items]})
    elif not items:
        note("There is nothing to recommend: nothing that fits is open and still unvisited.")
    else:
        rows = (
            (
                rank,
                item.name,
                item.category or "",
                "" if item.distance_m is None else f"{item.distance_m:,.0f} m",
                f"{item.score:.2f}",
                "; ".join(item.reasons),
            )
            for rank, item in enumerate(items, 1)
        )
        print_table(("", "service", "category", "distance", "score", "why"), rows)


@app.command()
def status(
    data: DataOption = DEFAULT_DATA,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show how the society and its hosts are. Exits 1 unless it is ready."""
    from smartsan.client import Client

    found = Client(url, token, data).status()
    if as_json:
        print_json(found)
    else:
        counts = ", ".join(f"{found[kind]:,} {kind}" for kind in ("users", "objects", "groups"))
        print(f"{'Ready' if found['ready'] else 'Not ready'}: {counts}")
        rows = []
        for name in sorted(found["hosts"].keys() | found["problems"].keys()):
            host = found["hosts"].get(name, {})
            figures = (f"{host[key]:,}" if host else "" for key in ("agents", "messages", "cpu_s"))
            rows.append((name, found["problems"].get(name, "ready"), *figures))
        print_table(("host", "state", "agents", "messages", "CPU seconds"), rows)
    raise typer.Exit(0 if found["ready"] else 1)
