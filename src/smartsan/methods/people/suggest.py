"""Whom a user of the city might trust."""

import numpy as np

from smartsan.methods.choice import best, named
from smartsan.methods.city import City
from smartsan.methods.city.arrays import Flags
from smartsan.methods.city.footfall import NEUTRAL
from smartsan.methods.city.matrices import trust_matrix
from smartsan.methods.city.people import TRUSTING
from smartsan.methods.people.links import Network, common_neighbours
from smartsan.methods.people.methods import PEOPLE_METHODS, LinkScore
from smartsan.methods.spreading import link_matrix
from smartsan.model.suggestions import SuggestedPerson
from smartsan.model.wording import counted

_RENEW_AFTER = 0.02
_QUICK_TO_READ = 50_000


class PeopleSuggester:
    """It knows only the asker and those who agreed to be suggested: their trust and ratings.

    So nobody else, and nobody's visits or position, can move a score. Consent and the asker's own
    trust count at once; in a large city the others' trust is read again when 2% of it is new.
    """

    def __init__(self, city: City) -> None:
        self._city = city
        self._read_at = self._trained_at = -1
        self._trained: dict[str, LinkScore] = {}

    def suggest(self, user: str, n: int = 10, method: str | None = None) -> list[SuggestedPerson]:
        method = (method or "link-mix").casefold()
        train, city = named(PEOPLE_METHODS, method), self._city
        person = city.people.find(user)
        willing = np.zeros(city.people.size, bool)
        willing[[city.people.find(u.id) for u in city.users.values() if u.suggestible]] = True
        self._renew()
        if method not in self._trained:
            self._trained[method] = train(self._network(willing, 0))
        network, asker = self._network(willing, person), np.array([person])
        scores = self._trained[method](network, asker)[0]
        willing[[person, *city.people.trusts.get(person, ())]] = False
        candidates = np.flatnonzero(willing)
        top = candidates[best(scores[candidates], n)]
        ties = common_neighbours(network, asker)[0, top]
        places = (network.places[top] @ network.places[asker].T).toarray()[:, 0]
        return [
            SuggestedPerson(
                id=city.people.ids[other],
                name=city.users[city.people.ids[other]].name,
                score=scores[other],
                reasons=_reasons(int(ties[at]), int(places[at])),
            )
            for at, other in enumerate(top.tolist())
        ]

    def _renew(self) -> None:
        changes = self._city.people.trust_changes
        grown = changes > self._trained_at * (1 + _RENEW_AFTER)
        if grown:
            self._trained_at, self._trained = changes, {}
        if grown or self._read_at < changes <= _QUICK_TO_READ:
            self._links = np.array((trust_matrix(self._city) > TRUSTING).nonzero())
            self._read_at = changes

    def _network(self, willing: Flags, person: int) -> Network:
        city, log, links = self._city, self._city.log, self._links
        declared = city.people.trusts.get(person, {})
        own = [other for other, value in declared.items() if value > TRUSTING and willing[other]]
        one, other = links[:, willing[links].all(axis=0) & (links[0] != person)]
        ties = link_matrix(np.r_[one, [person] * len(own)], np.r_[other, own], (len(willing),) * 2)
        rows = log.rating_rows()
        rows = rows[willing[log.person[rows]] | (log.person[rows] == person)]
        rows = rows[log.rating[rows] >= NEUTRAL]
        shape = len(willing), city.services.size
        return Network(ties, link_matrix(log.person[rows], log.service[rows], shape))


def _reasons(ties: int, places: int) -> tuple[str, ...]:
    found = [f"you have {counted(ties, 'tie')} in common"] * bool(ties)
    found += [f"you both rated {counted(places, 'service')} well"] * bool(places)
    return tuple(found or ["open to new ties"])
