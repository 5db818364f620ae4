"""Two steps of spreading: ProbS, HeatS, their Hybrid, and diffusion on three parts."""

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array

from smartsan.methods.city.arrays import Floats
from smartsan.methods.recommend.linked import LinkScorer, TagLinkScorer
from smartsan.methods.spreading import hybrid
from smartsan.model.base import Model, Unit


class ProbS(LinkScorer):
    reason = "people who share your places go there"
    lam = 1.0

    def spread(self, links: csr_array, held: Floats, person: int) -> Floats:
        return hybrid(links, held[None], self.lam).ravel()


class HeatS(ProbS):
    lam = 0.0


class Hybrid(LinkScorer):
    class Settings(Model):
        lam: Unit = Field(0.85, description="λ: 1 is ProbS, and 0 is HeatS")

    reason = ProbS.reason

    def spread(self, links: csr_array, held: Floats, person: int) -> Floats:
        return hybrid(links, held[None], self.settings.lam).ravel()


class Tripartite(TagLinkScorer):
    """λ·ProbS through people + (1 − λ)·ProbS through tags (Zhang, Zhou and Zhang, 2010)."""

    class Settings(Model):
        lam: Unit = Field(0.8, description="λ: people against tags")

    reason = "it shares visitors or tags with your places"

    def spread(self, links: csr_array, held: Floats, person: int) -> Floats:
        ways = [hybrid(way, held[None]).ravel() for way in (links, csr_array(self.terms().T))]
        return np.asarray(np.array([self.settings.lam, 1 - self.settings.lam]) @ ways)
