"""Commands that bring objects in: inject, mqtt."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from smartsan.cli.connection import DEFAULT_DATA, DataOption, TokenOption, UrlOption
from smartsan.cli.output import JsonOption, note, print_json, print_table
from smartsan.model.errors import InputError
from smartsan.model.wording import counted

if TYPE_CHECKING:
    from smartsan.formats.objects import Feed

app = typer.Typer()

_SHOWN_NOTES = 5

ColumnOption = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="Name its column or key, if not a usual one.")
]
LeaseOption = Annotated[
    str | None,
    typer.Option(metavar="DURATION", help="Withdraw an object that is not heard of for so long."),
]


@app.command()
def inject(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")],
    id: ColumnOption = None,
    name: ColumnOption = None,
    lat: ColumnOption = None,
    lon: ColumnOption = None,
    position: ColumnOption = None,
    category: ColumnOption = None,
    tags: ColumnOption = None,
    default_category: Annotated[
        str | None, typer.Option(metavar="WORD", help="For objects that have none.")
    ] = None,
    at: Annotated[
        str | None, typer.Option(metavar="LAT,LON", help="For objects that have no position.")
    ] = None,
    crs: Annotated[
        str | None, typer.Option(metavar="EPSG:N", help="Of projected coordinates.")
    ] = None,
    swap: Annotated[bool, typer.Option("--swap", help="Exchange latitude and longitude.")] = False,
    prefix: Annotated[str, typer.Option(help="Put this before every id.")] = "",
    lease: LeaseOption = None,
    skip_bad: Annotated[
        bool, typer.Option("--skip-bad", help="Take the good rows of a file that has bad ones.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Take positions and ids that look like mistakes.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what is read, with no society.")
    ] = False,
    data: DataOption = DEFAULT_DATA,
    url: UrlOption = None,
    token: TokenOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add the objects in CSV, GeoJSON, JSON, NGSI or GBFS files to the running society.

    Injecting a file twice makes no duplicates, and a bad file changes nothing.
    """
    from smartsan.client import Client
    from smartsan.formats.objects import FeedOptions, read_feed
    from smartsan.injection import listed_for, send

    columns = {"id": id, "name": name, "lat": lat, "lon": lon, "position": position}
    columns |= {"category": category, "tags": tags}
    options = FeedOptions(
        named={field: column for field, column in columns.items() if column},
        crs=crs,
        swap=swap,
        at=_position(at) if at else None,
        category=default_category,
        prefix=prefix,
        lease_s=_seconds(lease),
    )
    feed = read_feed(files, options)
    # A fault in the file is worth saying even when no society is there to ask.
    if dry_run or (feed.problems and not skip_bad and not feed.has_updates):
        feed.finish(force=force)
        _report(feed, skip_bad)
        _preview(feed, as_json)
        return
    with Client(url, token, data) as client:
        feed.finish(listed_for(feed, client), force)
        _report(feed, skip_bad)
        counts = send(list(feed.objects.values()), client)
    if as_json:
        found = {"skipped": feed.problems, "notes": feed.notes}
        print_json({"injected": len(feed.objects), **counts, **found})
    else:
        parts = ", ".join(f"{count:,} {outcome}" for outcome, count in counts.items())
        skipped = f"; {len(feed.problems):,} skipped" if feed.problems else ""
        print(f"Injected {counted(len(feed.objects), 'object')}: {parts}{skipped}")


def _report(feed: "Feed", skip_bad: bool) -> None:
    if feed.problems and (not feed.objects or (len(feed.problems) == 1 and not skip_bad)):
        hint = "; nothing was injected, and --skip-bad takes the rest" if feed.objects else ""
        if len(feed.problems) == 1 or len({p.rpartition(": ")[2] for p in feed.problems}) == 1:
            more = len(feed.problems) - 1
            others = f" (and {more:,} more like it)" if more else ""
            raise InputError(f"{feed.problems[0]}{others}{hint}")
    for problem in feed.problems:
        note(problem)
    if feed.problems and not (skip_bad and feed.objects):
        hint = f"; --skip-bad takes the other {len(feed.objects):,}" if feed.objects else ""
        raise InputError(f"{len(feed.problems):,} bad rows, so nothing was injected{hint}")
    for remark in feed.notes[:_SHOWN_NOTES]:
        note(remark)
    if len(feed.notes) > _SHOWN_NOTES:
        note(f"and {len(feed.notes) - _SHOWN_NOTES:,} more notes, which --json lists")


def _preview(feed: "Feed", as_json: bool) -> None:
    objects = list(feed.objects.values())
    if as_json:
        items = [thing.model_dump(mode="json") for thing in objects]
        print_json({"items": items, "skipped": feed.problems, "notes": feed.notes})
        return
    rows = (
        (x.id, x.name or "", f"{x.lat:.6f}", f"{x.lon:.6f}", x.category or "", ", ".join(x.tags))
        for x in objects[:10]
    )
    print_table(("id", "name", "lat", "lon", "category", "tags"), rows)
    print(f"Read {counted(len(objects), 'object')}, and injected none")


def _position(text: str) -> tuple[float, float]:
    from smartsan.formats.geometry import point_of

    try:
        lon, lat = point_of(text, "latlon")
    except ValueError as error:
        raise InputError(f"--at: {error}") from None
    return lat, lon


def _seconds(lease: str | None) -> float | None:
    from smartsan.model.times import parse_duration

    seconds = parse_duration(lease) if lease else None
    if seconds == 0:
        raise InputError("--lease must be longer than 0")
    return seconds


@app.command()
def mqtt(
    broker: Annotated[
        str, typer.Argument(help="HOST[:PORT], mqtt://[USER@]HOST[:PORT] or mqtts://...")
    ] = "localhost",
    topic: Annotated[
        str, typer.Option(help="A sensor publishes to TOPIC/ID.")
    ] = "smartsan/objects",
    trust_broker: Annotated[
        bool,
        typer.Option(
            "--trust-broker",
            help="Act as the admin for messages with no token. Whoever may publish to the topic "
            "can then change any object.",
        ),
    ] = False,
    lease: LeaseOption = None,
    ca: Annotated[
        Path | None, typer.Option(help="The certificate that signed the broker's.")
    ] = None,
    data: DataOption = DEFAULT_DATA,
    url: UrlOption = None,
    token: TokenOption = None,
) -> None:
    """Keep objects current from what their sensors publish to an MQTT broker.

    The broker's password is read from SMARTSAN_MQTT_PASSWORD.
    """
    import signal
    from contextlib import suppress

    from smartsan.client import Client
    from smartsan.mqtt.bridge import Bridge
    from smartsan.mqtt.broker import listening

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    topic = topic.removesuffix("#").rstrip("/")
    # Without --trust-broker the bridge holds no token of its own.
    with Client(url, token if trust_broker else "none", data) as client:
        bridge = Bridge(client, topic, note, trust_broker, _seconds(lease))
        with suppress(KeyboardInterrupt), listening(broker, ca, bridge):
            bridge.run()
