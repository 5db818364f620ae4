"""Accuracy of lists and of predicted ratings, with bootstrap intervals."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from smartsan.methods.city.arrays import Floats

_RESAMPLES = 1000


@dataclass
class Result:
    method: str
    metrics: dict[str, Any]
    """Numbers, and under `intervals` the 95% interval of some."""
    timing: dict[str, float] = field(default_factory=dict)
    predictions: Any = None


def interval(
    values: Floats, users: Sequence[str], finish: Callable[[Floats], Floats] = np.asarray
) -> list[float]:
    """95% for the mean. It resamples users, since one user's answers are not independent."""
    _, user = np.unique(np.array(users, object), return_inverse=True)
    totals, counts = np.bincount(user, values), np.bincount(user)
    random = np.random.default_rng(0)
    draws = (random.integers(len(counts), size=len(counts)) for _ in range(_RESAMPLES))
    means = np.array([totals[draw].sum() / counts[draw].sum() for draw in draws])
    return [float(bound) for bound in np.percentile(finish(means), [2.5, 97.5])]


def list_metrics(
    lists: Sequence[Sequence[str]],
    truths: Sequence[str],
    users: Sequence[str],
    share: Mapping[str, float],
    n: int,
) -> dict[str, Any]:
    """Each question has one right answer. `share` is the part of all users who went to a place.

    >>> list_metrics([["a", "b", "c"], []], ["c", "a"], ["u", "v"], dict(a=1, b=1, c=1), 3)["ndcg"]
    0.25
    """
    pairs = zip(lists, truths, strict=True)
    ranks = np.array(
        [items.index(truth) + 1 if truth in items else np.inf for items, truth in pairs]
    )
    hits, gains = np.isfinite(ranks).astype(float), 1 / np.log2(ranks + 1)
    shown = Counter(item for items in lists for item in items)
    bits = sum(-np.log2(share[item]) * times for item, times in shown.items())
    each = {
        "ndcg": gains,
        "hit_rate": hits,
        "precision": hits / n,
        "recall": hits,
        "f1": hits * 2 / (n + 1),
    }
    return {name: float(values.mean()) for name, values in each.items()} | {
        "coverage": len(shown) / len(share),
        "novelty": float(bits / max(1, shown.total())),
        "questions": len(lists),
        "empty": sum(not items for items in lists),
        "intervals": {name: interval(values, users) for name, values in each.items()},
    }


def rating_metrics(errors: Floats, users: Sequence[str], span: float) -> dict[str, Any]:
    """The normalised errors are divided by `span`, the width of the rating scale."""
    rmse, mae = float(np.sqrt(np.mean(errors**2))), float(np.abs(errors).mean())
    bounds = {"rmse": interval(errors**2, users, np.sqrt), "mae": interval(np.abs(errors), users)}
    bounds |= {f"n{name}": [bound / span for bound in pair] for name, pair in bounds.items()}
    return {"rmse": rmse, "mae": mae, "nrmse": rmse / span, "nmae": mae / span, "intervals": bounds}
