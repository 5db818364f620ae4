"""EASE (Steck, 2019), solved on the side of the people so that nothing is places × places."""

from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array

from smartsan.methods.city.arrays import Floats
from smartsan.methods.recommend.linked import LinkScorer
from smartsan.model.base import Model

_CHUNK = 1024


class Ease(LinkScorer):
    """B = I − P / diag(P), where P = (XᵀX + λI)⁻¹ = (I − Xᵀ(XXᵀ + λI)⁻¹X) / λ."""

    class Settings(Model):
        penalty: Annotated[float, Field(gt=0)] = 300.0
        most_people: Annotated[int, Field(ge=1, description="The most active are fitted")] = 4000

    reason = "people with your places go there too"

    def fit(self) -> None:
        super().fit()
        active = np.argsort(-np.diff(self._links.indptr), kind="stable")
        self._x = x = self._links[active[: self.settings.most_people]]
        gram = (x @ x.T).toarray() + self.settings.penalty * np.eye(x.shape[0])
        self._inverse = np.linalg.inv(gram)
        by_service = csr_array(x.T)
        chunks = (by_service[start : start + _CHUNK] for start in range(0, x.shape[1], _CHUNK))
        leverage = [chunk.multiply(chunk @ self._inverse).sum(axis=1) for chunk in chunks]
        self._diagonal = 1 - np.concatenate(leverage)

    def spread(self, links: csr_array, held: Floats, person: int) -> Floats:
        fitted = self._x.shape[1]
        scores = self._inverse @ (self._x @ held[:fitted]) @ self._x / self._diagonal
        return np.pad(scores, (0, len(held) - fitted))
