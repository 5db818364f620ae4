"""Independent cascade and linear threshold (Kempe, Kleinberg and Tardos, 2003), as baselines."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from smartsan.methods.arrays import Floats, Indices
from smartsan.methods.influence.diffusion import ROUNDING, Network, Spread, as_network, certainly
from smartsan.model.errors import InputError
from smartsan.model.graphs import Node

if TYPE_CHECKING:
    from smartsan.model.graphs import AnyGraph


def independent_cascade(
    graph: "AnyGraph[Node] | Network[Node]",
    seeds: Iterable[Node],
    probability: float | None = None,
    seed: int | np.random.Generator = 0,
    steps: int | None = None,
) -> Spread[Node]:
    """A node gets one try at each neighbour, with `probability` or else the edge's influence."""
    if probability is not None and not 0 <= probability <= 1:
        raise InputError("probability must lie between 0 and 1")
    network, random = as_network(graph, probability is None), np.random.default_rng(seed)

    def accept(_: int, nodes: Indices, offers: Floats) -> tuple[Indices, Floats]:
        chance = offers if probability is None else probability
        return certainly(nodes[random.random(len(nodes)) < chance])

    return network.run(network.influence, seeds, accept, steps)


def linear_threshold(
    graph: "AnyGraph[Node] | Network[Node]",
    seeds: Iterable[Node],
    threshold: float | None = None,
    seed: int | np.random.Generator = 0,
    steps: int | None = None,
) -> Spread[Node]:
    """A node follows once the influence of its active neighbours meets its threshold.

    Thresholds are uniform in (0, 1] unless `threshold` gives one for all. Where the influence
    on a node adds up to more than 1, it is scaled to 1.
    """
    if threshold is not None and not 0 <= threshold <= 1:
        raise InputError("threshold must lie between 0 and 1")
    network = as_network(graph)
    influence, size = network.influence, len(network.ids)
    thresholds = 1 - np.random.default_rng(seed).random(size) if threshold is None else threshold
    lacking = thresholds * np.maximum(np.bincount(influence.indices, influence.data, size), 1)

    def accept(_: int, nodes: Indices, offers: Floats) -> tuple[Indices, Floats]:
        np.subtract.at(lacking, nodes, offers)
        return certainly(nodes[lacking[nodes] <= ROUNDING])

    return network.run(influence, seeds, accept, steps)
