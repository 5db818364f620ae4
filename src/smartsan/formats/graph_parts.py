"""The nodes and edges of a GML or GraphML file, as its reader comes across them."""

import math

from smartsan.model.errors import InputError
from smartsan.model.graphs import Graph, named_graph


def edge_weight(text: str) -> float:
    try:
        weight = float(text)
    except ValueError:
        weight = math.nan
    if not 0 <= weight < math.inf:
        raise ValueError(f"the weight {text[:40]!r} is not a number of 0 or more")
    return weight


class GraphParts:
    def __init__(self) -> None:
        self.nodes: dict[str, None] = {}
        self.labels: dict[str, str] = {}
        self.sources: list[str] = []
        self.targets: list[str] = []
        self.weights: list[float] = []
        self.directed: bool | None = None

    def add_node(self, node: str) -> None:
        if node in self.nodes:
            raise ValueError(f"a second node has the id {node!r}")
        self.nodes[node] = None

    def graph(self, name: str) -> Graph[str]:
        """A file that lists its nodes must list them all: an unknown one is a slip of the pen."""
        edges = self.sources, self.targets, self.weights
        graph = named_graph(*edges, self.nodes, self.directed, self.labels)
        if 0 < len(self.nodes) < len(graph.ids):
            unknown = graph.ids[len(self.nodes)]
            raise InputError(f"{name}: an edge ends at {unknown!r}, which is the id of no node")
        return graph
