"""What the methods on the graph of people and places share: the graph that an asker may see."""

from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array

from smartsan.methods.city import City
from smartsan.methods.city.arrays import NONE, Floats, Ints
from smartsan.methods.city.footfall import NEUTRAL
from smartsan.methods.recommend.scorer import Ask, FittedScorer, Reasons, Scores
from smartsan.methods.spreading import link_matrix


class LinkScorer(FittedScorer):
    """A link is a visit, or a rating that is not a dislike.

    A path through the graph would show where one stranger has been. So of unrated visits only the
    asker's and their mutual friends' are links, unless the city's visits are public.
    """

    reason: ClassVar[str]

    def spread(self, links: csr_array, held: Floats, person: int) -> Floats:
        """A score for every service, positive where it is reached. `held` is the person's row."""
        raise NotImplementedError

    def fit(self) -> None:
        log = self.city.log
        self._fitted_rows = log.size
        self._links = self._matrix(self._public(log.rows()))

    def links(self, person: int) -> csr_array:
        """People × services, 0 or 1. Links are added at once, and withdrawn at the next fit."""
        self.refresh()
        log = self.city.log
        circle, _ = log.rows_by.rows([person, *self.city.people.friends.get(person, ())])
        fresh = self._matrix(np.r_[self._public(np.arange(self._fitted_rows, log.size)), circle])
        if (old := self._links).shape != fresh.shape:
            ends = np.pad(old.indptr, (0, fresh.shape[0] - old.shape[0]), "edge")
            self._links = csr_array((old.data, old.indices, ends), fresh.shape)
        return csr_array(self._links.maximum(fresh))

    def score(self, ask: Ask, services: Ints) -> Scores:
        """What the method reaches, scaled to a top of 1. Below 0 come the rest, by visitors."""
        links = self.links(ask.person)
        held = np.zeros(links.shape[1])
        held[links.indices[links.indptr[ask.person] : links.indptr[ask.person + 1]]] = 1
        spread = self.spread(links, held, ask.person)
        top = spread.max(where=held == 0, initial=0) or 1
        visitors = self.city.log.visitors[services]
        reached = spread[services] > 1e-5 * top
        values = np.where(reached, spread[services] / top, -1 / (1 + np.sqrt(visitors)))

        def why(at: int) -> Reasons:
            words = (
                self.reason if reached[at] else "nothing links it to you yet; ranked by visitors"
            )
            return [(words, values.item(at))]

        return Scores(values, lambda positions: list(map(why, positions)))

    def _public(self, rows: Ints) -> Ints:
        public = self.city.parameters.ranker.public_visits
        return rows if public else rows[self.city.log.current[rows]]

    def _matrix(self, rows: Ints) -> csr_array:
        city, log = self.city, self.city.log
        rating = log.rating[rows]
        rows = rows[np.isnan(rating) | (log.current[rows] & (rating >= NEUTRAL))]
        shape = city.people.size, city.services.size
        return link_matrix(log.person[rows], log.service[rows], shape)


def known(slots: Ints, size: int) -> Ints:
    """Slots newer than a fit of this size read as nobody and nothing."""
    return np.where(slots < size, slots, NONE)


def similar_peoples_places(links: csr_array, held: Floats, person: int, k: int) -> Floats:
    """Σ cosine over those of the k most similar people who have each place."""
    cosine = links @ held / np.sqrt(np.maximum(np.diff(links.indptr) * held.sum(), 1))
    cosine[person] = 0
    if k < len(cosine):
        cosine[cosine < np.partition(cosine, -k)[-k]] = 0
    return np.asarray(cosine @ links)


class TagLinkScorer(LinkScorer):
    """For methods that also pass through categories and tags."""

    _terms_at: tuple[int, int] | None = None

    def terms(self) -> csr_array:
        now = self.city.services.changes, self.city.services.size
        if self._terms_at != now:
            self._terms, self._terms_at = term_matrix(self.city), now
        return self._terms


def term_matrix(city: City) -> csr_array:
    """Services × categories and tags, for what is on offer."""
    services = city.services
    pairs = [(s, services.terms.find(t)) for s in services.details for t in services.terms_at(s)]
    slots, terms = np.array(pairs).reshape(-1, 2).T
    return link_matrix(slots, terms, (services.size, services.terms.size))
