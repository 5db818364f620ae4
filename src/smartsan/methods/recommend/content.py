"""Content-based recommendation: the user's profile against each service's category and tags."""

import math

from smartsan.methods.city.arrays import Ints
from smartsan.methods.recommend.profile import build_profile
from smartsan.methods.recommend.scorer import Ask, Reasons, Scorer, Scores
from smartsan.model.owners import user_owner

_REMEMBERED = 500


class Content(Scorer):
    """The cosine with a profile made of interests and of what the user visited and liked."""

    def score(self, ask: Ask, services: Ints) -> Scores:
        city, log = self.city, self.city.log
        rows = log.rows_by.row(ask.person, _REMEMBERED)
        history = [
            (service, None if math.isnan(rating) else rating)
            for slot, rating, current in zip(
                log.service[rows].tolist(),
                log.rating[rows].tolist(),
                log.current[rows],
                strict=True,
            )
            if (service := city.services.details.get(slot)) and (current or math.isnan(rating))
        ]
        profile = build_profile(city.features(user_owner(ask.user)), history)
        values = city.services.similarity(profile, services)

        def why(at: int) -> Reasons:
            met = [term for term in city.services.terms_at(services.item(at)) if profile.get(term)]
            words = f"matches your interest in {', '.join(met[:3])}" if met else "something new"
            return [(words, values.item(at))]

        return Scores(values, lambda positions: list(map(why, positions)))
