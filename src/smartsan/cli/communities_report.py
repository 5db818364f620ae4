"""What `smartsan communities` reports, as a document and as tables."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from smartsan.cli.output import note, print_table
from smartsan.evaluation.communities import Evolving, contact_only, described
from smartsan.methods.communities.graphs import graph_threshold, weighted_links
from smartsan.methods.communities.measures import internal_similarity
from smartsan.methods.communities.percolation import Members, percolate
from smartsan.methods.communities.profiles import ENTER, Profiles
from smartsan.model.communities import CommunitySettings
from smartsan.model.errors import InputError
from smartsan.model.times import DAY, iso, parse_duration
from smartsan.model.wording import counted, first_few

Document = dict[str, Any]
_ROWS, _MEMBERS, _PICTURED = 40, 12, 5
_SIDES = "before", "after"


def of_graph(
    path: Path, directed: bool | None, settings: CommunitySettings, plot: Path | None
) -> Document:
    from smartsan.formats.graphs import read_graph

    graph = read_graph(path).read_as(directed)
    if graph.directed is None:
        note(f"{path} does not say which way its edges run, so they run both ways; see --directed.")
        graph = graph.read_as(False)
    (links, weights), threshold, balanced = weighted_links(graph), settings.threshold, None
    if threshold is None:
        threshold = graph_threshold(graph, settings.k)
        balanced = threshold is not None
    if threshold is None:
        threshold = float(weights.min()) if len(weights) else 1.0
    strong = links[weights >= threshold]
    found = percolate(strong, settings.k, bool(graph.directed)).communities()
    if plot:
        from smartsan.evaluation.community_picture import Panel, draw_communities

        labels = [graph.labels.get(node, node) for node in graph.ids]
        draw_communities(plot, [Panel(path.name, strong, found)], labels)
    rows: list[Document] = [{"place": None, "members": _named(c, graph.ids)} for c in found]
    for row in rows if graph.labels else ():
        row["labels"] = [graph.labels.get(node, node) for node in row["members"]]
    return {
        "communities": sorted(rows, key=_largest_first),
        "k": settings.k,
        "threshold": threshold,
        "link_fraction": len(strong) / len(links) if len(links) else 1.0,
        "balanced": balanced,
    }


def of_places(
    profiles: Profiles,
    settings: CommunitySettings,
    only: list[str] | None,
    list_contacts: bool,
    track: str | None,
    train: float,
    plot: Path | None,
) -> Document:
    users, places = profiles.users, profiles.places
    for name in sorted(set(only or ()).difference(places)):
        raise InputError(f"--place: nobody visits {name!r}")
    listed = {place for place, name in enumerate(places) if not only or name in only}
    every = None if not track or track.lower() == "link" else period(track, "--track")
    past, future = profiles.split(train, every or DAY) if track else (profiles, profiles[:0])
    evolving = Evolving(past, settings)
    changes = [
        {
            "time": iso(time),
            "change": change.kind,
            "place": places[change.place],
            "before": sorted(_named(members, users) for members in change.before),
            "after": sorted(_named(members, users) for members in change.after),
        }
        for time, change in evolving.track(future, every)
        if change.place in listed
    ]
    tracker, contacts = evolving.tracker, contact_only(profiles, evolving.tracker)
    structure = {place: found for place, found in tracker.structure().items() if place in listed}
    if plot:
        from smartsan.evaluation.community_picture import Panel, draw_communities

        visits = Counter(profiles.other[profiles.kind == ENTER].tolist())
        busiest = sorted(structure, key=visits.__getitem__, reverse=True)[:_PICTURED]
        panels = [Panel("Contacts only", contacts.strong_links(0), contacts.communities(0))]
        panels += [Panel(places[p], tracker.strong_links(p), structure[p]) for p in busiest]
        draw_communities(plot, panels, users)
    found: list[tuple[str | None, Members]] = (
        [(None, members) for members in contacts.communities(0)]
        if list_contacts
        else [(places[place], members) for place in structure for members in structure[place]]
    )
    alike = internal_similarity([members for _, members in found], profiles).tolist()
    rows = [
        {"place": place, "members": _named(members, users), "ips": round(ips, 9)}
        for (place, members), ips in zip(found, alike, strict=True)
    ]
    shown = contacts if list_contacts else tracker
    return {
        "communities": sorted(rows, key=_largest_first),
        "k": settings.k,
        "threshold": shown.threshold,
        "link_fraction": shown.weights.fraction(shown.threshold),
        "balanced": tracker.balanced,
        "structures": described(profiles, contacts, {"context-aware": tracker}),
    } | ({"changes": changes} if track else {})


def period(text: str, option: str) -> float:
    if not (seconds := parse_duration(text, needs_unit=True)):
        raise InputError(f"{option}: the period must be longer than 0")
    return seconds


def print_communities(document: Document) -> None:
    if changes := document.get("changes"):
        print_rows(
            [
                change | {side: " + ".join(map(str, map(len, change[side]))) for side in _SIDES}
                for change in changes[-_ROWS:]
            ]
        )
        kinds = Counter(change["change"] for change in changes).most_common()
        print("Changes in all:", ", ".join(f"{kind} {count:,}" for kind, count in kinds))
    rows = [
        {"place": row["place"], "size": len(row["members"]), "ips": row.get("ips")}
        | {"members": first_few(row.get("labels", row["members"]), _MEMBERS)}
        for row in document["communities"][:_ROWS]
    ]
    print_rows([{key: cell for key, cell in row.items() if cell is not None} for row in rows])
    count = len(document["communities"])
    print(
        f"{counted(count, 'community', 'communities')} at k = {document['k']} and threshold "
        f"{document['threshold']:g}, which leaves {document['link_fraction']:.0%} of the links "
        "strong." + f" These are the largest {_ROWS}; --json lists all." * (count > _ROWS)
    )
    print_structures(document.get("structures", {}))


def print_structures(structures: Mapping[str, Mapping[str, float]]) -> None:
    print_rows([{"structure": name, **measures} for name, measures in structures.items()])


def print_rows(rows: Sequence[Mapping[str, object]]) -> None:
    if rows:
        headings = [key.replace("_", " ") for key in rows[0]]
        print_table(headings, ([_cell(value) for value in row.values()] for row in rows))


def _cell(value: object) -> object:
    if isinstance(value, float):
        return np.format_float_positional(value, 3, trim="-")
    return "-" if value is None else value


def _named(members: Iterable[int], names: Sequence[str]) -> list[str]:
    return sorted(map(names.__getitem__, members))


def _largest_first(row: Document) -> tuple[int, str, list[str]]:
    return -len(row["members"]), row["place"] or "", row["members"]
