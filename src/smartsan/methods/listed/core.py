"""The default ranker, the paper's equations, and the baselines."""

from smartsan.methods.catalogue import Method

_HERE = "smartsan.methods.recommend"
_BOTH, _PLACES = ("places", "ratings"), ("places",)

METHODS = (
    Method("default", _BOTH, "ours, on equation 4", f"{_HERE}.equations:Equation4"),
    Method("smartsan", _BOTH, "SMARTSAN, equation 4", f"{_HERE}.equations:Equation4"),
    Method("smartsan-no-groups", _BOTH, "SMARTSAN, equation 3", f"{_HERE}.equations:Equation3"),
)
