"""Graph files: GML, GraphML and edge lists, told apart by what they hold."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from smartsan.formats.csv_writer import write_csv
from smartsan.formats.gml import parse_gml
from smartsan.formats.graphml import parse_graphml
from smartsan.formats.table import Column, Table, parse_table
from smartsan.formats.text import read_text
from smartsan.model.errors import InputError
from smartsan.model.graphs import Graph, named_graph

_PAIRS = ("node", "id", "user", "person", "vertex")
SOURCE = Column(
    "source",
    (
        "from",
        "src",
        "source id",
        "from id",
        "from node id",
        "sender",
        "truster",
        *(f"{word} {end}" for word in _PAIRS for end in "1a"),
        "user",
        "user id",
        "person",
    ),
)
TARGET = Column(
    "target",
    (
        "to",
        "dst",
        "target id",
        "to id",
        "to node id",
        "receiver",
        "trustee",
        *(f"{word} {end}" for word in _PAIRS for end in "2b"),
        "friend",
        "friend id",
    ),
)
WEIGHT = Column(
    "weight",
    (
        "influence",
        "value",
        "strength",
        "trust",
        "probability",
        "count",
        "edge weight",
        "tie strength",
        "score",
        "similarity",
        "w",
    ),
    "number",
    False,
)
_TYPE = Column("type", required=False)

_LEAST_TIMESTAMP = 1e8
_KONECT = re.compile(r"%\s*(a?sym)\s")
_MATRIX = re.compile(r'(?:"")?([,;\t])([^,;\t\n]+)\1.*\n\2\1')
_ATTRIBUTES = re.compile(r"\{(?:.*?'weight': (?:np\.\w+\()?([^,)}]+))?.*\}$", re.MULTILINE)


def read_graph(path: Path) -> Graph[str]:
    """The edges as the file lists them, repeats included."""
    text, name = read_text(path), str(path)
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix == ".graphml" or re.match(r"\s*<(\?xml|!|graphml)", text):
        graph = parse_graphml(text.lstrip(" \t"), name)
    elif suffix == ".gml" or re.search(r"^\s*graph\s*\[", text[:4096], re.MULTILINE | re.I):
        graph = parse_gml(text, name)
    else:
        graph = _parse_edge_list(text, name)
    if not graph.ids:
        raise InputError(f"{path}: holds no nodes and no edges")
    return graph


def _parse_edge_list(text: str, name: str) -> Graph[str]:
    if re.match(r"\s*(\*vertices|%%matrixmarket|[{\[]\s*[\"{\[])", text, re.IGNORECASE):
        raise InputError(f"{name}: not GML, GraphML or an edge list; export it as one of them")
    if _MATRIX.match(text):
        raise InputError(f"{name}: an adjacency matrix; export the graph as an edge list")
    if text.rstrip().endswith("}"):
        # NetworkX's write_edgelist ends each line with a dictionary of attributes.
        text = _ATTRIBUTES.sub(lambda found: found[1] or "1", text)
    columns, order = [SOURCE, TARGET, WEIGHT, _TYPE], ("source", "target", "weight")
    table = parse_table(text, name, columns, positional=order, any_header=True)
    ids, (source, target) = table.codes("source", "target")
    headings = table.heading("source"), table.heading("target")
    if any(heading[-1].isdigit() and heading in ids for heading in headings):
        # `user1,user2` was no header but the first edge.
        columns = [Column("source"), Column("target"), WEIGHT, _TYPE]
        table = parse_table(text, name, columns, positional=order, any_header=True)
        ids, (source, target) = table.codes("source", "target")
    weight = table.numbers("weight", low=0) if "weight" in table else np.ones(len(table))
    for row in np.flatnonzero(np.isnan(weight))[:1]:
        raise table.error(int(row), "no weight, though other edges have one")
    if not table.has_header and len(weight) and weight.min() >= _LEAST_TIMESTAMP:
        raise table.error(
            0,
            "the third column may hold weights or times; "
            "add a header, source target weight or source target time",
        )
    konect = _KONECT.match(text)
    directed = konect[1] == "asym" if konect else None
    return _as_typed(_with_whole_ids(Graph(ids, source, target, weight, directed)), table)


def _with_whole_ids(graph: Graph[str]) -> Graph[str]:
    """A data frame may write the node 7 as 7.0, even in one column and not in the other."""
    whole = [node.removesuffix(".0") for node in graph.ids]
    if whole == graph.ids or not all(map(str.isdecimal, whole)):
        return graph
    sources, targets = ([whole[i] for i in end.tolist()] for end in (graph.source, graph.target))
    return named_graph(sources, targets, graph.weight, directed=None)


def _as_typed(graph: Graph[str], table: Table) -> Graph[str]:
    """Gephi's tables say of each edge whether it is directed."""
    kinds = [kind.lower() for kind in table.text("type")] if "type" in table else []
    if not {"directed", "undirected"}.intersection(kinds):
        return graph
    return graph.with_undirected(np.array(kinds) == "undirected")


def write_edges(path: Path, graph: Graph[str], more: Mapping[str, NDArray[np.float64]]) -> None:
    """An edge list that `read_graph` reads back, with further columns. NaN is left blank."""

    def cells(values: NDArray[np.float64]) -> Iterator[object]:
        return ("" if value != value else value for value in values.tolist())

    ends = (map(graph.ids.__getitem__, end.tolist()) for end in (graph.source, graph.target))
    rows = zip(*ends, *map(cells, (graph.weight, *more.values())), strict=True)
    write_csv(path, ["source", "target", "weight", *more], rows)
