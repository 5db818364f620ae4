"""The default ranker, the paper's equations, and the baselines."""

from smartsan.methods.catalogue import Method

_HERE = "smartsan.methods.recommend"
_BOTH, _PLACES = ("places", "ratings"), ("places",)

METHODS = (
    Method(
        "default",
        _BOTH,
        "ours, on equation 4",
        f"{_HERE}.default.scorer:Default",
        reads_groups=True,
    ),
    Method(
        "smartsan", _BOTH, "SMARTSAN, equation 4", f"{_HERE}.equations:Equation4", reads_groups=True
    ),
    Method("smartsan-no-groups", _BOTH, "SMARTSAN, equation 3", f"{_HERE}.equations:Equation3"),
    Method("popular", _PLACES, "baseline", f"{_HERE}.baselines:Popular"),
    Method("trending", _PLACES, "baseline", f"{_HERE}.baselines:Trending"),
    Method("nearest", _PLACES, "baseline", f"{_HERE}.baselines:Nearest"),
    Method("ease", _PLACES, "Steck 2019", f"{_HERE}.ease:Ease"),
    Method("mean", ("ratings",), "baseline", f"{_HERE}.baselines:Mean"),
    Method("item-mean", ("ratings",), "baseline", f"{_HERE}.baselines:ItemMean"),
)
