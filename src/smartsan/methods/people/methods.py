"""The methods that suggest people, by name."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from smartsan.methods.people import links
from smartsan.methods.people.links import Network, People
from smartsan.methods.people.mix import learn_mix, mix
from smartsan.methods.spreading import Floats

LinkScore = Callable[[Network, People], Floats]


class PeopleMethod(NamedTuple):
    source: str
    train: Callable[[Network], LinkScore]
    """What it returns also serves a network that has changed since."""


_LINKS = "Liben-Nowell and Kleinberg 2007"

PEOPLE_METHODS = {
    "link-mix": PeopleMethod(
        "after Scellato et al. 2011", lambda network: partial(mix, weights=learn_mix(network))
    ),
    "most-linked": PeopleMethod("baseline", lambda _: links.most_linked),
    "common-neighbours": PeopleMethod(_LINKS, lambda _: links.common_neighbours),
    "jaccard": PeopleMethod(_LINKS, lambda _: links.jaccard),
    "adamic-adar": PeopleMethod(_LINKS, lambda _: links.adamic_adar),
    "katz": PeopleMethod(_LINKS, lambda _: links.katz),
}
