"""Further tags for a service of the city, from how the others are tagged."""

import numpy as np

from smartsan.methods.choice import best, named
from smartsan.methods.city import City
from smartsan.methods.recommend.linked import term_matrix
from smartsan.methods.tags.methods import TAG_METHODS, Folksonomy, cooccurrence
from smartsan.model.suggestions import SuggestedTag


class TagSuggester:
    """A service's provider counts as its tagger, and its category as a tag."""

    def __init__(self, city: City) -> None:
        self._city = city
        self._built_at: tuple[int, int] | None = None

    def suggest(self, service: str, n: int = 10, method: str | None = None) -> list[SuggestedTag]:
        """Only tags that the method favours, or that go with one of the service's own."""
        score, services = named(TAG_METHODS, method or "tag-cooccurrence"), self._city.services
        if self._built_at != (services.changes, services.size):
            slots, terms = term_matrix(self._city).nonzero()
            sizes = services.providers.size, services.size, services.terms.size
            self._tagged = Folksonomy.of(services.provider[slots], slots, terms, sizes)
            self._built_at = services.changes, services.size
        asked = np.array([services.find(service)])
        scores = score(self._tagged, asked)[0]
        fitting = (scores > 0) | (cooccurrence(self._tagged, asked)[0] > 0)
        fitting[self._tagged.has[asked].indices] = False
        tags = np.flatnonzero(fitting)
        top = tags[best(scores[tags], n)].tolist()
        return [SuggestedTag(tag=services.terms.ids[tag], score=scores[tag]) for tag in top]
