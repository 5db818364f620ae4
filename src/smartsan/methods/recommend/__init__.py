"""Ranking services and predicting ratings: one protocol, and one file for each method."""

from smartsan.methods.recommend.profile import build_profile
from smartsan.methods.recommend.ranker import Ranker
from smartsan.methods.recommend.scorer import Ask, FittedScorer, Scorer, Scores

__all__ = ["Ask", "FittedScorer", "Ranker", "Scorer", "Scores", "build_profile"]
