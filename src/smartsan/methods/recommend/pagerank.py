"""Places by a walk that keeps restarting at the user: personalised PageRank and FolkRank."""

from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array, diags_array

from smartsan.methods.city.arrays import Floats
from smartsan.methods.recommend.linked import LinkScorer, TagLinkScorer
from smartsan.methods.walks import Walk, bipartite, folksonomy
from smartsan.model.base import Model
from smartsan.model.owners import user_owner

Damping = Annotated[float, Field(ge=0.01, le=0.99, description="The chance of following a link")]


class PageRank(LinkScorer):
    class Settings(Model):
        damping: Damping = 0.7

    reason = "it is well connected to your places"

    def spread(self, links: csr_array, held: Floats, person: int) -> Floats:
        people = links.shape[0]
        restart = np.zeros((1, sum(links.shape)))
        restart[0, person] = 1
        return Walk(bipartite(links), self.settings.damping).pagerank(restart)[0, people:]


class FolkRank(TagLinkScorer):
    """A link to a service counts as tagging it with its category and tags, as its provider did.

    Half of the restarts go to the user's interests, so that a newcomer is served too.
    """

    class Settings(Model):
        damping: Damping = 0.7

    reason = "it is well connected to your places and interests"

    def spread(self, links: csr_array, held: Floats, person: int) -> Floats:
        city, terms = self.city, self.terms()
        people, services = links.shape
        interests = np.zeros(terms.shape[1])
        for term, weight in city.features(user_owner(city.people.ids[person])).items():
            interests[city.services.terms.find(term)] = weight
        restart = np.r_[np.zeros(people + services), 0, interests[1:] / (interests[1:].sum() or 1)]
        restart[person] = held.any()
        taggers = diags_array(1.0 + links.sum(axis=0))
        walk = Walk(
            folksonomy(links, csr_array(taggers @ terms), links @ terms), self.settings.damping
        )
        # With no restarts the rank is that of a place never reached. Any above it counts, even
        # below 0, where all are in a small city.
        ranks, never = walk.folkrank(np.outer([1, 0], restart))[:, people : people + services]
        return np.where(ranks > never, ranks - never.min(initial=0), 0)
