"""Context-aware communities: who passes news of which place to whom."""

from smartsan.methods.communities.census import Census
from smartsan.methods.communities.graphs import (
    graph_threshold,
    influence_graphs,
    k_clique_communities,
    place_communities,
)
from smartsan.methods.communities.profiles import mobility_profiles
from smartsan.model.communities import CommunitySettings

__all__ = [
    "Census",
    "CommunitySettings",
    "graph_threshold",
    "influence_graphs",
    "k_clique_communities",
    "mobility_profiles",
    "place_communities",
]
