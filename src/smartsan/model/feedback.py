"""Visits and ratings."""

from smartsan.model.base import Id, Model, Unit
from smartsan.model.times import Instant


class Feedback(Model):
    """Without a rating it is a visit. A user's repeated `id` counts once."""

    id: Id | None = None
    user: Id
    service: Id
    rating: Unit | None = None
    time: Instant | None = None
