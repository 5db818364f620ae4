"""Picking a method by its name, and the best of its scores."""

from collections.abc import Mapping
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from smartsan.model.errors import InputError

T = TypeVar("T")


def named(methods: Mapping[str, T], name: str) -> T:
    if name.casefold() not in methods:
        raise InputError(f"the method {name!r} is unknown here; choose from {', '.join(methods)}")
    return methods[name.casefold()]


def best(scores: NDArray[np.float64], n: int) -> NDArray[np.intp]:
    """The positions of the n highest, the earlier first among equals."""
    least = np.partition(scores, -n)[-n] if n < len(scores) else -np.inf
    top = np.flatnonzero(scores >= least)
    return top[np.argsort(-scores[top], kind="stable")[:n]]
