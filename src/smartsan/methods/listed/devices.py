"""The methods that run on devices that meet."""

from smartsan.methods.catalogue import Method

_SOURCES = {
    "trust-gossip": "ours, on equation 3: ratings",
    "oppcf": "survey 5.1.1, OppCF: ratings",
    "mobhinter": "survey 5.1.2, MobHinter: hands on all the ratings it knows",
    "mobhinter-own": "survey 5.1.2, MobHinter: its own ratings only",
    "mobhinter-neighbours": "survey 5.1.2, MobHinter: its neighbours' too",
    "mobhinter-met": "survey 5.1.2, MobHinter: also those of everyone met",
    "differs": "survey 5.1.3, diffeRS: ratings",
    "pearson-cf": "baseline for ratings: user-based CF",
    "locpref": "survey 5.1.4, locPref with D-Set: location-sharing preferences",
    "locpref-ind": "survey 5.1.4, locPref with D-Ind",
    "ice-habit": "survey 5.2.1, ICe-Habit: dissemination",
    "habit": "baseline for dissemination: no tag expansion",
    "p-pliers": "survey 5.2.2, p-PLIERS: link recovery",
    "tag-expansion": "baseline for link recovery",
    "link-cf": "baseline for link recovery: user-based CF",
}

METHODS = tuple(Method(name, ("contacts",), source) for name, source in _SOURCES.items())
