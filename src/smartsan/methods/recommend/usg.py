"""USG: user, social and geographic influence combined (Ye, Yin, Lee and Lee, 2011)."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from smartsan.methods.city.arrays import Floats
from smartsan.methods.recommend.linked import LinkScorer, similar_peoples_places
from smartsan.model.base import Model, Unit

_NEAREST_M = 100.0
_USUAL_EXPONENT = -1.0
_PAIRS = 50_000


class USG(LinkScorer):
    """(1 − α − β)·U + α·S + β·G, each part divided by its greatest value for the user."""

    class Settings(Model):
        alpha: Unit = Field(0.2, description="α: the weight of friends")
        beta: Unit = Field(0.3, description="β: the weight of distance")
        eta: Unit = Field(0.05, description="η: shared friends against shared places")
        k: Annotated[int, Field(ge=1, description="Similar people who count")] = 40
        places: Annotated[int, Field(ge=1, le=1000, description="Latest places in G")] = 3

        @model_validator(mode="after")
        def _shares(self) -> Self:
            if self.alpha + self.beta > 1:
                raise ValueError("alpha and beta add up to more than 1")
            return self

    reason = "it suits your places, your friends' places and your area"

    def fit(self) -> None:
        """Finds b in P(d) = a·d^b, the chance that two places of one person are d apart."""
        super().fit()
        log, services, rows = self.city.log, self.city.services, self.city.log.rows()
        rows = rows[services.located[log.service[rows]]][-_PAIRS:]
        rows = np.random.default_rng(0).permutation(rows)
        rows = rows[log.person[rows].argsort(kind="stable")]
        gaps = np.linalg.norm(np.diff(services.point[log.service[rows]], axis=0), axis=1)
        gaps = gaps[np.diff(log.person[rows]) == 0]
        counts, edges = np.histogram(gaps, np.geomspace(_NEAREST_M, 1e5, 16))
        seen = counts >= 5
        self._exponent = _USUAL_EXPONENT
        if seen.sum() >= 3:
            density = counts[seen] / np.diff(edges)[seen]
            self._exponent = min(-0.1, np.polyfit(np.log(edges[1:][seen]), np.log(density), 1)[0])

    def spread(self, links: csr_array, held: Floats, person: int) -> Floats:
        alpha, beta, new = self.settings.alpha, self.settings.beta, held == 0
        parts = (
            (1 - alpha - beta, similar_peoples_places(links, held, person, self.settings.k)),
            (alpha, self._social(links, held, person)),
            (beta, self._geographic(held, person)),
        )
        scaled = [weight * part / (part.max(where=new, initial=0) or 1) for weight, part in parts]
        return np.asarray(np.sum(scaled, axis=0))

    def _social(self, links: csr_array, held: Floats, person: int) -> Floats:
        """Friends' places, each friend weighed by the Jaccard overlap of friends and of places."""
        friends_of, eta = self.city.people.friends, self.settings.eta
        own = friends_of.get(person, set())
        friends = sorted(own)
        theirs = links[np.array(friends, np.intp)]
        common = theirs @ held
        places = common / np.maximum(np.diff(theirs.indptr) + held.sum() - common, 1)
        circles = np.array([len(own & friends_of[f]) / len(own | friends_of[f]) for f in friends])
        # The small constant lets friends speak for a newcomer, who shares nothing with them yet.
        return np.asarray((eta * circles + (1 - eta) * places + 1e-6) @ theirs)

    def _geographic(self, held: Floats, person: int) -> Floats:
        """Π P(d) over the user's latest places."""
        services = self.city.services
        own = self.city.log.visited.row(person)
        own = own[services.located[own] & (held[own] > 0)][-self.settings.places :]
        located = services.located[: len(held)]
        if not len(own):
            return np.zeros(len(held))
        squares = cdist(services.point[own], services.point[: len(held)], "sqeuclidean")
        chance = np.log(np.maximum(squares, _NEAREST_M**2, dtype=np.float32)).sum(
            axis=0, dtype=float
        )
        chance *= self._exponent / 2
        chance -= chance.max(where=located & (held == 0), initial=chance.min())
        return np.asarray(np.exp(np.minimum(chance, 0)) * located)
