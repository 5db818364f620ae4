"""The time-stepped diffusion (equations 9 and 10), and flooding to compare it with."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Generic, NamedTuple

import numpy as np

from smartsan.methods.arrays import Floats, Indices, distinct
from smartsan.methods.influence.rank import checked_weights
from smartsan.methods.sparse import Matrix, entries, only, rows_of, values_at, with_values
from smartsan.model.errors import InputError
from smartsan.model.graphs import Graph, Node, as_graph
from smartsan.model.influence import RAT1, RAT2

if TYPE_CHECKING:
    from smartsan.model.graphs import AnyGraph

ROUNDING = 1e-12
"""0.7 × 0.8 meets a threshold of 0.56, although in binary it falls just short."""


class Reached(NamedTuple, Generic[Node]):
    id: Node
    step: int
    probability: float


@dataclass(frozen=True, eq=False)
class Spread(Generic[Node]):
    """Who was reached, in order. The seeds are at step 1."""

    ids: Sequence[Node]
    node: Indices
    step: Indices
    probability: Floats
    messages: int
    """The offers made. Under every model, none goes to a node reached at an earlier step."""

    def __len__(self) -> int:
        return len(self.node)

    def __iter__(self) -> Iterator[Reached[Node]]:
        nodes = map(self.ids.__getitem__, self.node.tolist())
        return map(Reached, nodes, self.step.tolist(), self.probability.tolist())

    def by_step(self) -> Indices:
        """How many have been reached after each step."""
        return np.bincount(self.step)[1:].cumsum()


Accept = Callable[[int, Indices, Floats], tuple[Indices, Floats]]
"""Given a step and the offers made to nodes not yet reached: who accepts, and how likely."""


class Network(Generic[Node]):
    """A graph made ready for spreading. Build it once to spread over it many times.

    Influence lies in [0, 1]: heavier weights are divided by the heaviest, and repeated edges
    add up to at most 1. An edge from a node to itself carries no news, and is left out.
    """

    def __init__(self, graph: "AnyGraph[Node]", weight: str | None = "weight") -> None:
        edges: Graph[Node] = as_graph(graph, weight)
        apart = edges.source != edges.target
        edges = replace(
            edges,
            source=edges.source[apart],
            target=edges.target[apart],
            weight=edges.weight[apart],
        )
        self.ids = edges.ids
        self.scale = max(1.0, float(edges.weight.max(initial=0)))
        weights = checked_weights(replace(edges, weight=edges.weight / self.scale))
        self.influence = with_values(weights, np.minimum(weights.data, 1))

    @cached_property
    def dominant(self) -> Matrix:
        """The edges with I(u,v) ≥ I(v,u), the only ones that the diffusion follows."""
        influence = self.influence
        back = values_at(influence, influence.indices.astype(np.intp), rows_of(influence))
        return only(influence, (influence.data > 0) & (influence.data >= back - ROUNDING))

    @cached_property
    def _numbers(self) -> dict[Node, int]:
        return {node: number for number, node in enumerate(self.ids)}

    def listeners(self, node: Node) -> Iterator[tuple[Node, float]]:
        """The ends and weights of a node's dominant edges. A stranger has none."""
        if node in self._numbers:
            edges, row = self.dominant, self._numbers[node]
            for edge in range(edges.indptr[row], edges.indptr[row + 1]):
                yield self.ids[edges.indices[edge]], float(edges.data[edge])

    def run(
        self, edges: Matrix, seeds: Iterable[Node], accept: Accept, steps: int | None
    ) -> Spread[Node]:
        """Each step, the nodes reached last offer probability × influence along their edges."""
        try:
            front = np.array([self._numbers[seed] for seed in dict.fromkeys(seeds)], np.intp)
        except KeyError as error:
            raise InputError(f"the seed {error.args[0]!r} is not in the graph") from None
        waiting = np.ones(len(self.ids), np.bool_)
        fronts, probabilities, messages = [front], [np.ones(len(front))], 0
        while len(front) and (steps is None or len(fronts) < steps):
            waiting[front] = False
            sender, edge = entries(edges, front)
            listener = edges.indices[edge].astype(np.intp)
            news = np.flatnonzero(waiting[listener])
            edge = edge[news]
            messages += len(edge)
            offers = probabilities[-1][sender[news]] * edges.data[edge]
            front, probability = accept(len(fronts) + 1, listener[news], offers)
            fronts.append(front)
            probabilities.append(probability)
        step = np.arange(1, len(fronts) + 1).repeat([len(front) for front in fronts])
        return Spread(
            self.ids, np.concatenate(fronts), step, np.concatenate(probabilities), messages
        )


def as_network(graph: "AnyGraph[Node] | Network[Node]", weighted: bool = True) -> Network[Node]:
    return graph if isinstance(graph, Network) else Network(graph, "weight" if weighted else None)


def acceptance(
    step: int, nodes: Indices, offers: Floats, rat1: float = RAT1, rat2: float = RAT2
) -> tuple[Indices, Floats]:
    """At step 2 the strongest seed must meet RAT1. Later the sum of the offers must meet RAT2."""
    asked = distinct(nodes)
    probability = np.zeros(len(asked))
    (np.maximum if step == 2 else np.add).at(probability, asked.searchsorted(nodes), offers)
    accepts = probability >= (rat1 if step == 2 else rat2) - ROUNDING
    return asked[accepts], np.minimum(probability[accepts], 1)


def diffuse(
    graph: "AnyGraph[Node] | Network[Node]",
    seeds: Iterable[Node],
    rat1: float = RAT1,
    rat2: float = RAT2,
    steps: int | None = None,
) -> Spread[Node]:
    """The paper's controlled diffusion, until it stops or has taken `steps` steps.

    >>> import networkx as nx
    >>> graph = nx.DiGraph([("a", "b", {"weight": 0.8}), ("b", "c", {"weight": 0.5})])
    >>> [tuple(reached) for reached in diffuse(graph, ["a"])]
    [('a', 1, 1.0), ('b', 2, 0.8)]
    """
    if not (0 <= rat1 <= 1 and 0 <= rat2 <= 1):
        raise InputError("rat1 and rat2 must each lie between 0 and 1")
    network = as_network(graph)
    return network.run(
        network.dominant,
        seeds,
        lambda step, nodes, offers: acceptance(step, nodes, offers, rat1, rat2),
        steps,
    )


def flood(
    graph: "AnyGraph[Node] | Network[Node]", seeds: Iterable[Node], steps: int | None = None
) -> Spread[Node]:
    """Everybody who hears tells all their neighbours."""
    network = as_network(graph, weighted=False)
    return network.run(network.influence, seeds, lambda _, nodes, __: certainly(nodes), steps)


def certainly(nodes: Indices) -> tuple[Indices, Floats]:
    reached = distinct(nodes)
    return reached, np.ones(len(reached))
