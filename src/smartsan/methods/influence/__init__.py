"""Who influences whom, who should hear first, and how far the word goes.

From "Social Content Recommendation Based on Spatial-Temporal Aware Diffusion Modeling in Social
Networks". Every function takes a NetworkX graph or a `smartsan.model.graphs.Graph`.
"""

from smartsan.methods.influence.cascades import independent_cascade, linear_threshold
from smartsan.methods.influence.diffusion import Network, Spread, diffuse, flood
from smartsan.methods.influence.rank import soc_node_rank
from smartsan.methods.influence.ties import influence_between

__all__ = [
    "Network",
    "Spread",
    "diffuse",
    "flood",
    "independent_cascade",
    "influence_between",
    "linear_threshold",
    "soc_node_rank",
]
