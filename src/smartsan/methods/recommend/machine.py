"""A factorisation machine (Rendle, 2010) over fields that each take one value.

ŷ = μ + Σ w_f + Σ ⟨v_f, v_g⟩ over the pairs of fields. With the other fields held still that is
linear in one field's weight and vector, so it is fitted by the step that fits a matrix.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from smartsan.methods.recommend.latent import LatentSettings, fit_rows, standard
from smartsan.methods.recommend.ridge import Singles
from smartsan.methods.spreading import Floats

Codes = NDArray[np.intp]


@dataclass(frozen=True)
class Machine:
    mean: float
    spread: float
    fields: list[Singles]
    """For each field, a weight and a vector for each of its values."""

    def predict(self, rows: Sequence[Singles]) -> Floats:
        """The ratings for one row of each field."""
        return np.asarray(self.mean + self.spread * combine(rows)[..., 0], float)


def fit_machine(
    codes: Sequence[Codes], sizes: Sequence[int], ratings: Floats, settings: LatentSettings
) -> Machine:
    """`codes[f][n]` is the value of field f in rating n, or -1 for none. Field 0 is fitted last.

    Each field ends in a row of zeros, which is what -1 picks.
    """
    mean, spread = standard(ratings)
    start = np.split(settings.start(sum(sizes)), np.cumsum(sizes)[:-1])
    fields = [np.pad(field, ((0, 1), (0, 0))) for field in start]
    members = [
        csr_array(
            (((ratings - mean) / spread)[code >= 0], (code[code >= 0], np.flatnonzero(code >= 0))),
            shape=(size, len(ratings)),
        )
        for code, size in zip(codes, sizes, strict=True)
    ]
    for _ in range(settings.sweeps):
        for f in [*range(1, len(fields)), 0]:
            rest = combine([fields[g].take(code, 0) for g, code in enumerate(codes) if g != f])
            penalty = settings.penalties(np.diff(members[f].indptr))
            fields[f][:-1] = fit_rows(members[f], rest, penalty)
    return Machine(mean, spread, fields)


def combine(rows: Sequence[Singles]) -> Singles:
    """Several fields as one: the value of their terms, and the sum of their vectors."""
    total = rows[0]
    for row in rows[1:]:
        inner = np.einsum("...k,...k->...", total[..., 1:], row[..., 1:])
        total = total + row
        total[..., 0] += inner
    return total
