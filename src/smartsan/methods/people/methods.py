"""The methods that suggest people, by name."""

from collections.abc import Callable
from functools import partial

from smartsan.methods.arrays import Floats, Indices
from smartsan.methods.people import links
from smartsan.methods.people.links import Network
from smartsan.methods.people.mix import learn_mix, mix

LinkScore = Callable[[Network, Indices], Floats]


PEOPLE_METHODS: dict[str, Callable[[Network], LinkScore]] = {
    "link-mix": lambda network: partial(mix, weights=learn_mix(network)),
    "common-neighbours": lambda _: links.common_neighbours,
    "jaccard": lambda _: links.jaccard,
    "adamic-adar": lambda _: links.adamic_adar,
    "katz": lambda _: links.katz,
    "most-linked": lambda _: links.most_linked,
}
"""Each trains a score, which also serves a network that has changed since."""
