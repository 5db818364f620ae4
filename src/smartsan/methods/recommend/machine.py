"""A factorisation machine (Rendle, 2010) over fields that each take one value.

ŷ = μ + Σ w_f + Σ ⟨v_f, v_g⟩ over the pairs of fields. With the other fields held still that is
linear in one field's weight and vector, so it is fitted by the step that fits a matrix.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from smartsan.methods.arrays import Floats, Indices
from smartsan.methods.recommend.latent import LatentSettings, fit_rows
from smartsan.methods.recommend.ridge import Singles


def fit_machine(
    codes: Sequence[Indices], sizes: Sequence[int], ratings: Floats, settings: LatentSettings
) -> list[Singles]:
    """For each field, a weight and a vector for each of its values.

    `codes[f][n]` is the value of field f in the n-th standardised rating. Field 0 is fitted last.
    """
    fields = np.split(settings.start(sum(sizes)), np.cumsum(sizes)[:-1])
    members = [
        csr_array((ratings, (code, np.arange(len(ratings)))), (size, len(ratings)))
        for code, size in zip(codes, sizes, strict=True)
    ]
    for _ in range(settings.sweeps):
        for f in [*range(1, len(fields)), 0]:
            rest = combine([fields[g].take(code, 0) for g, code in enumerate(codes) if g != f])
            fields[f] = fit_rows(members[f], rest, settings.penalties(np.diff(members[f].indptr)))
    return fields


def combine(rows: Sequence[Singles]) -> Singles:
    """Several fields as one: the value of their terms, and the sum of their vectors."""
    total = rows[0]
    for row in rows[1:]:
        inner = np.einsum("...k,...k->...", total[..., 1:], row[..., 1:])
        total = total + row
        total[..., 0] += inner
    return total
