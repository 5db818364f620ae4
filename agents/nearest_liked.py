"""A recommender plug-in: what is near, unless people rate it badly. Copy it and change `score`.

Judge it:   smartsan evaluate places DIR --method agents.nearest_liked:NearestLiked
Use it live, with this in the scenario file and the folder on PYTHONPATH:

    [ranker]
    method = "nearest-liked"
    plugins = { nearest-liked = "agents.nearest_liked:NearestLiked" }
    methods.nearest-liked = { walk_m = 800 }
"""

import numpy as np
from pydantic import Field

from smartsan.methods.city.arrays import Ints
from smartsan.methods.city.spatial import distances_m
from smartsan.methods.recommend import Ask, Scorer, Scores
from smartsan.model.base import Model


class NearestLiked(Scorer):
    class Settings(Model):
        walk_m: float = Field(500, gt=0, description="The distance that halves a score")

    def score(self, ask: Ask, services: Ints) -> Scores:
        """`services` are open and allowed already. They number the rows of `city.services`."""
        city = self.city
        rows, counts = city.log.ratings_of.rows(services.tolist())
        about = np.arange(len(services)).repeat(counts)
        liking = (np.bincount(about, city.log.rating[rows], len(services)) + 0.5) / (counts + 1)
        if ask.point is None:
            return Scores(liking, "well rated")
        metres = distances_m(city.services.point[services], ask.point)
        return Scores(liking / (1 + metres / self.settings.walk_m), "near you and well rated")
