"""The step of alternating least squares: many small ridge regressions, solved together."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Singles = NDArray[np.float32]

_CELLS = 1 << 21


def ridge_rows(
    weights: csr_array,
    targets: Singles,
    features: Singles,
    penalty: Singles,
    pull: Singles | float = 0.0,
) -> Singles:
    """For each row, the x that minimises Σ w·(y − x·features[column])² + Σ penalty·x² − 2 pull·x.

    `targets` holds a y for each stored weight w, and `penalty` has the shape of the answer.
    """
    rows, width = penalty.shape
    weighted = csr_array((weights.data * targets, weights.indices, weights.indptr), weights.shape)
    solved: Singles = weighted @ features + pull
    left, right = np.triu_indices(width)
    mirror = np.empty((width, width), dtype=np.intp)
    mirror[left, right] = mirror[right, left] = np.arange(len(left))
    products = features.take(left, axis=1)
    products *= features.take(right, axis=1)
    step = _CELLS // width**2
    for start in range(0, rows, step):
        block = slice(start, start + step)
        gram = np.ascontiguousarray(((weights[block] if rows > step else weights) @ products).T)
        gram[mirror.diagonal()] += penalty[block].T
        solved[block] = _eliminate(gram, solved[block].T.copy(), mirror).T
    return solved


def _eliminate(gram: Singles, right: Singles, mirror: NDArray[np.intp]) -> Singles:
    """Solves positive definite systems, one in each column, given as packed upper triangles.

    With the systems along the fast axis this is several times faster than LAPACK on each in turn.
    """
    upper = np.split(gram, mirror.diagonal()[1:])
    for n, row in enumerate(upper):
        ratios = row[1:] / row[0]
        right[n + 1 :] -= ratios * right[n]
        for m, ratio in enumerate(ratios, start=1):
            upper[n + m] -= ratio * row[m:]
    for n in reversed(range(len(upper))):
        right[n] = (right[n] - np.einsum("ij,ij->j", upper[n][1:], right[n + 1 :])) / upper[n][0]
    return right
