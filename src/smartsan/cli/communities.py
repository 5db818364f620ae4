"""`smartsan communities` and `smartsan evaluate communities`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from smartsan.cli.output import JsonOption, note, print_json
from smartsan.model.errors import InputError, explain

if TYPE_CHECKING:
    from smartsan.methods.communities.profiles import Profiles
    from smartsan.model.communities import CommunitySettings

app = typer.Typer()
evaluate = typer.Typer()

Visits = Annotated[
    Path | None, typer.Option(help="Columns user, place, and either start and end, or time.")
]
Contacts = Annotated[
    Path | None, typer.Option(help="Who met whom. Without it, stays that overlap are contacts.")
]
Lifetime = Annotated[
    list[str] | None,
    typer.Option(help="How long people pass news on: 5h by default. bob=8h sets one user's."),
]
K = Annotated[int, typer.Option("-k", help="The size of the cliques that percolate.")]
Threshold = Annotated[
    float | None, typer.Option(help="The weight from which a link is strong. Default: automatic.")
]
Stay = Annotated[str, typer.Option(help="How long a check-in lasts.")]
Tolerance = Annotated[float, typer.Option(help="How far the share of strong links may drift.")]
_TRAIN = "The share of the stays that gives the basic communities and the automatic threshold."


@app.command()
def communities(
    visits: Visits = None,
    contacts: Contacts = None,
    graph: Annotated[
        Path | None, typer.Option(help="A graph instead: GML, GraphML or an edge list.")
    ] = None,
    directed: Annotated[
        bool | None,
        typer.Option(
            "--directed/--undirected",
            help="How to read the graph. By default as the file says; an edge list is undirected.",
            show_default=False,
        ),
    ] = None,
    lifetime: Lifetime = None,
    k: K = 3,
    threshold: Threshold = None,
    stay: Stay = "1h",
    first_hand: Annotated[
        bool, typer.Option("--first-hand", help="Count only people's own visits as influence.")
    ] = False,
    place: Annotated[
        list[str] | None, typer.Option(help="List only this place; repeat it.")
    ] = None,
    contact_only: Annotated[
        bool, typer.Option("--contact-only", help="List the contact graph's communities instead.")
    ] = False,
    track: Annotated[
        str | None, typer.Option(help="Follow the changes: every 'link', or every period, as 1d.")
    ] = None,
    train: Annotated[
        float | None,
        typer.Option(min=0, max=1, help=f"{_TRAIN} For --track: 0.5, or 0 with --threshold."),
    ] = None,
    tolerance: Tolerance = 0.05,
    plot: Annotated[Path | None, typer.Option(help="Draw a picture: .png, .svg or .pdf.")] = None,
    json: JsonOption = False,
) -> None:
    """Find the communities of each place from visits and contacts, or those of a graph."""
    if (visits is None) == (graph is None):
        raise InputError("give either --visits FILE or --graph FILE")
    if visits and directed is not None:
        raise InputError("--directed and --undirected belong to --graph")
    if train is not None and not track:
        raise InputError("--train belongs to --track")
    if graph and (contacts or lifetime or first_hand or place or contact_only or track):
        raise InputError("--graph takes only -k, --threshold, --directed, --plot and --json")
    settings = _settings(
        lifetime, k=k, threshold=threshold, stay=stay, tolerance=tolerance, first_hand=first_hand
    )
    from smartsan.cli import communities_report as report

    if graph:
        document = report.of_graph(graph, directed, settings, plot)
    else:
        assert visits is not None
        profiles = _profiles(visits, contacts, settings)
        train = 0.5 * (threshold is None) if train is None else train
        document = report.of_places(profiles, settings, place, contact_only, track, train, plot)
    if document["balanced"] is False:
        note(
            "No threshold was found that keeps half of the links strong and the largest community "
            "at most twice the second, so all links count. --threshold sets one."
        )
    if json:
        print_json(document)
    else:
        report.print_communities(document)


@evaluate.command("communities")
def evaluate_communities(
    visits: Visits = None,
    contacts: Contacts = None,
    working_day: Annotated[
        int | None,
        typer.Option(min=2, max=2000, help="Instead of files, a simulated city of so many people."),
    ] = None,
    days: Annotated[int, typer.Option(min=2, max=366, help="How long the city runs.")] = 19,
    seed: Annotated[int, typer.Option(min=0, help="The city's seed.")] = 0,
    lifetime: Lifetime = None,
    k: K = 3,
    threshold: Threshold = None,
    stay: Stay = "1h",
    train: Annotated[float, typer.Option(min=0, max=1, help=_TRAIN)] = 0.5,
    every: Annotated[str, typer.Option(help="How often the communities are updated.")] = "1d",
    tolerance: Tolerance = 0.05,
    json: JsonOption = False,
) -> None:
    """Compare ways to share events ("Do Not Miss") and to ask for them ("What Is Up")."""
    if (visits is None) == (working_day is None):
        raise InputError("give either --visits FILE or --working-day PEOPLE")
    if contacts and not visits:
        raise InputError("--contacts belongs to --visits")
    settings = _settings(lifetime, k=k, threshold=threshold, stay=stay, tolerance=tolerance)
    from smartsan.cli import communities_report as report
    from smartsan.evaluation.communities import working_day_profiles
    from smartsan.evaluation.community_apps import compare

    period = report.period(every, "--every")
    if visits:
        profiles = _profiles(visits, contacts, settings)
    else:
        profiles = working_day_profiles(working_day or 0, days, seed)
        _check_lifetimes(profiles, settings)
    results, structures = compare(profiles, settings, train, period)
    if json:
        print_json({"results": results, "structures": structures})
    else:
        report.print_rows(results)
        report.print_structures(structures)


def _settings(lifetimes: list[str] | None, **fields: Any) -> "CommunitySettings":
    from pydantic import ValidationError

    from smartsan.model.communities import CommunitySettings

    own = {user.strip(): time for user, _, time in (t.rpartition("=") for t in lifetimes or ())}
    if "" in own:
        fields["lifetime"] = own.pop("")
    try:
        return CommunitySettings.model_validate(fields | {"lifetimes": own})
    except ValidationError as error:
        raise InputError(explain(error)) from None


def _profiles(visits: Path, contacts: Path | None, settings: "CommunitySettings") -> "Profiles":
    from smartsan.formats.stays import read_stays
    from smartsan.formats.traces import read_trace
    from smartsan.methods.communities.profiles import mobility_profiles

    stays, trace = read_stays(visits, settings.stay), read_trace(contacts) if contacts else None
    if trace and set(trace.nodes).isdisjoint(stays.users):
        raise InputError(f"{contacts}: names none of the users in {visits}")
    longest = max([settings.lifetime, *settings.lifetimes.values()])
    if trace and not any(
        (trace.start >= stays.start.min()) & (trace.start <= stays.end.max() + longest)
    ):
        note(f"No contact in {contacts} falls within a lifetime of the visits. Is it one clock?")
    try:
        profiles = mobility_profiles(stays, trace)
    except InputError as error:
        raise InputError(f"{visits}: {error}") from None
    _check_lifetimes(profiles, settings)
    return profiles


def _check_lifetimes(profiles: "Profiles", settings: "CommunitySettings") -> None:
    for user in sorted(settings.lifetimes.keys() - set(profiles.users)):
        raise InputError(f"--lifetime: {user!r} is in neither the visits nor the contacts")
