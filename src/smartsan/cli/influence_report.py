"""The rows and tables that `smartsan influence` prints."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from smartsan.cli.output import print_table

if TYPE_CHECKING:
    from smartsan.model.graphs import Graph


def node_row(graph: "Graph[str]", node: str) -> dict[str, object]:
    return {"id": node, "label": graph.labels.get(node, "")} if graph.labels else {"id": node}


def described(graph: "Graph[str]") -> str:
    kind = "undirected" if graph.directed is False else "directed"
    return f"{len(graph.ids):,} nodes, {len(graph.source):,} {kind} edges"


def print_rows(rows: Sequence[Mapping[str, object]], title: str = "") -> None:
    cells = (
        [f"{round(v, 4):.12g}" if isinstance(v, float) else v for v in row.values()] for row in rows
    )
    if title:
        print(title)
    print_table(list(rows[0]), cells)


def print_rankings(best: dict[str, list[str]], likeness: dict[str, float], title: str) -> None:
    rows = [[rank, *ids] for rank, ids in enumerate(zip(*best.values(), strict=True), 1)]
    last = [f"F({len(rows)})", *(f"{likeness[n]:.2f}" if n in likeness else "" for n in best)]
    print_table(["rank", *best], [*rows, last], title)
