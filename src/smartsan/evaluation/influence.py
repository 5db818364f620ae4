"""The diffusion paper's experiments: likeness of rankings, and reach by time, seeds and model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from smartsan.methods.arrays import Floats, Indices
from smartsan.methods.influence import diffuse, flood, independent_cascade, linear_threshold
from smartsan.methods.influence.centralities import CENTRALITIES
from smartsan.methods.influence.diffusion import Network, Spread
from smartsan.methods.influence.rank import best_first, checked_weights
from smartsan.methods.influence.ties import Influence
from smartsan.model.graphs import Graph


def ranking_similarity(first: Indices, second: Indices) -> Floats:
    """Equation 11, F(r) for r = 1, 2, ...: the share of the top r that two rankings have in common.

    >>> ranking_similarity(np.array([0, 1, 2]), np.array([1, 0, 2])).tolist()
    [0.0, 1.0, 1.0]
    """
    in_both_from = np.maximum(np.argsort(first), np.argsort(second))
    shared = np.bincount(in_both_from, minlength=len(first)).cumsum()
    return np.asarray(shared / np.arange(1, len(first) + 1))


def centrality_rankings(graph: Graph[str]) -> dict[str, Indices]:
    """Tables 3 and 4: the nodes in the order of each centrality."""
    weights = checked_weights(graph)
    return {name: best_first(score(weights)) for name, score in CENTRALITIES.items()}


def criteria_rankings(influence: Influence) -> dict[str, Indices]:
    """Table 2: people by weighted out-degree under each known criterion, then under all."""
    graph = influence.graph
    known = {name: x for name, x in influence.criteria.items() if not np.isnan(x).all()}
    return {
        name: best_first(
            np.bincount(graph.source, np.nan_to_num(values), len(graph.ids)).astype(float)
        )
        for name, values in (known | {"influence": graph.weight}).items()
    }


@dataclass(frozen=True)
class Sweep:
    by_step: Mapping[str, list[int]]
    """Figure 8: for each pair of thresholds, how many all the seeds have reached by each step."""
    seed_counts: list[int]
    by_seeds: Mapping[str, list[int]]
    """Figure 9: for each RAT1, how many are reached from each number of seeds."""
    models: list[dict[str, str | float]]
    """The mean reach and messages of each model of spreading."""


def sweep(
    network: Network[str],
    seeds: Sequence[str],
    rat1s: Sequence[float],
    rat2s: Sequence[float],
    runs: int = 100,
    seed: int = 0,
) -> Sweep:
    """`seeds` are the best first. The first of each threshold serves where only one is needed."""
    by_step = {
        f"RAT1 {rat1:g}, RAT2 {rat2:g}": diffuse(network, seeds, rat1, rat2).by_step().tolist()
        for rat1 in sorted(rat1s)
        for rat2 in sorted(rat2s)
    }
    counts = sorted(set(np.linspace(1, len(seeds), min(len(seeds), 25)).astype(int).tolist()))
    by_seeds = {
        f"RAT1 {rat1:g}": [len(diffuse(network, seeds[:k], rat1, rat2s[0])) for k in counts]
        for rat1 in sorted(rat1s)
    }
    random = np.random.default_rng(seed)
    models = [
        _mean("diffusion", lambda: diffuse(network, seeds, rat1s[0], rat2s[0]), 1),
        _mean("cascade", lambda: independent_cascade(network, seeds, seed=random), runs),
        _mean("threshold", lambda: linear_threshold(network, seeds, seed=random), runs),
        _mean("flood", lambda: flood(network, seeds), 1),
    ]
    return Sweep(by_step, counts, by_seeds, models)


def _mean(model: str, run: Callable[[], Spread[str]], runs: int) -> dict[str, str | float]:
    spreads = (run() for _ in range(runs))
    reached, messages = np.mean([(len(spread), spread.messages) for spread in spreads], axis=0)
    return {"model": model, "reached": float(reached), "messages": float(messages)}
