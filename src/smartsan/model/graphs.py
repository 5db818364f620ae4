"""A graph as arrays of edges, with the ways to and from NetworkX and SciPy."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, compress, count
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

if TYPE_CHECKING:
    import networkx as nx
    from scipy.sparse import csr_array

Node = TypeVar("Node", bound=Hashable)


@dataclass(frozen=True, eq=False)
class Graph(Generic[Node]):
    """Edge i runs from `ids[source[i]]` to `ids[target[i]]`. Repeats and loops are kept."""

    ids: Sequence[Node]
    source: NDArray[np.intp]
    target: NDArray[np.intp]
    weight: NDArray[np.float64]
    directed: bool | None = True
    """None when the file does not say. Such edges are read from source to target."""
    labels: Mapping[Node, str] = field(default_factory=dict)

    def read_as(self, directed: bool | None) -> "Graph[Node]":
        """The same edges, as directed or undirected. None changes nothing."""
        return self if directed is None else replace(self, directed=directed)

    def with_undirected(self, undirected: NDArray[np.bool_]) -> "Graph[Node]":
        """Undirected if every edge is. Otherwise directed, with those edges running both ways."""
        if len(undirected) and undirected.all():
            return self.read_as(False)
        return self._both_ways(undirected)

    def _both_ways(self, chosen: NDArray[np.bool_] | bool) -> "Graph[Node]":
        back = chosen & (self.source != self.target)
        source, target = (
            np.r_[self.source, self.target[back]],
            np.r_[self.target, self.source[back]],
        )
        weight = np.r_[self.weight, self.weight[back]]
        return Graph(self.ids, source, target, weight, True, self.labels)

    def matrix(self) -> "csr_array[np.float64, tuple[int, int]]":
        """The weights, a row for each source. Repeats add up; an undirected edge runs both ways."""
        from scipy.sparse import csr_array

        edges = self._both_ways(True) if self.directed is False else self
        ends = edges.source.astype(np.int32), edges.target.astype(np.int32)
        return csr_array((edges.weight, ends), shape=(len(self.ids), len(self.ids)))

    def to_networkx(self) -> "nx.Graph[Node]":
        """A Graph or a DiGraph, with repeats added up in `weight`."""
        import networkx as nx

        graph: nx.Graph[Node] = nx.Graph() if self.directed is False else nx.DiGraph()
        graph.add_nodes_from(self.ids)
        nx.set_node_attributes(graph, dict(self.labels), "label")
        edges, name = self.matrix().tocoo(), self.ids.__getitem__
        sources, targets = (map(name, ends.tolist()) for ends in edges.coords)
        graph.add_weighted_edges_from(zip(sources, targets, edges.data.tolist(), strict=True))
        return graph


def named_graph(
    sources: Sequence[str],
    targets: Sequence[str],
    weights: ArrayLike,
    nodes: Iterable[str] = (),
    directed: bool | None = True,
    labels: Mapping[str, str] | None = None,
) -> Graph[str]:
    """Edges between names. The nodes are `nodes`, then the others in order of appearance."""
    number: defaultdict[str, int] = defaultdict(count().__next__)
    names = chain.from_iterable(zip(sources, targets, strict=True))
    ends = np.fromiter(map(number.__getitem__, chain(nodes, names)), np.intp)
    source, target = ends[len(ends) - 2 * len(sources) :].reshape(-1, 2).T.copy()
    weight = np.asarray(weights, np.float64)
    return Graph(list(number), source, target, weight, directed, labels or {})


AnyGraph: TypeAlias = "Graph[Node] | nx.Graph[Node]"


def as_graph(graph: "AnyGraph[Node]", weight: str | None = "weight") -> Graph[Node]:
    """Any of NetworkX's four kinds of graph as arrays. An edge with no `weight` weighs 1."""
    if isinstance(graph, Graph):
        return graph
    ids = list(graph)
    rows: list[Any] = [row for _, row in graph.adjacency()]
    source = np.repeat(np.arange(len(ids)), np.fromiter(map(len, rows), np.intp, len(rows)))
    neighbours = chain.from_iterable(rows)
    if ids == list(range(len(ids))):
        target = np.fromiter(neighbours, np.intp, len(source))
    else:
        number = {node: i for i, node in enumerate(ids)}
        target = np.fromiter(map(number.__getitem__, neighbours), np.intp, len(source))
    once = graph.is_directed() | (source <= target)
    source, target = source[once], target[once]
    edges: Iterable[Any] = compress(
        chain.from_iterable(row.values() for row in rows), once.tobytes()
    )
    if graph.is_multigraph():
        edges = list(edges)
        repeats = np.fromiter(map(len, edges), np.intp, len(source))
        source, target = np.repeat(source, repeats), np.repeat(target, repeats)
        edges = chain.from_iterable(parallel.values() for parallel in edges)
    weights = [edge.get(weight, 1.0) for edge in edges] if weight else np.ones(len(source))
    return Graph(ids, source, target, np.asarray(weights, np.float64), graph.is_directed())
