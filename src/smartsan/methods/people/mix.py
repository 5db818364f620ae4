"""A learned mix of link scores and shared places (after Scellato, Noulas and Mascolo, 2011)."""

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array, triu
from scipy.special import log_softmax

from smartsan.methods.arrays import Floats, Indices, Mask
from smartsan.methods.people.links import (
    Network,
    adamic_adar,
    common_neighbours,
    jaccard,
    katz,
    shared,
)
from smartsan.methods.spreading import link_matrix

# The weights before any evidence, in the order of `_features`: enough to serve a young network.
_PRIOR = np.array([0.0, 1.0, 1.0, 0.5, 1.5, 0.5, 1.5, 0.5, 0.5, 0.0])
_TRAINING_PAIRS = 300_000


def hide_links(network: Network, share: float, seed: int) -> tuple[Network, csr_array]:
    """The network without a random share of its ties, and those ties."""
    pairs = triu(network.ties, format="coo")
    drawn = np.random.default_rng(seed).permutation(pairs.nnz)[: round(share * pairs.nnz)]
    hidden = Network(link_matrix(pairs.row[drawn], pairs.col[drawn], network.ties.shape)).ties
    return Network(network.ties - hidden, network.places), hidden


def learn_mix(network: Network, seed: int = 0) -> Floats:
    """The weights of a softmax over strangers that best finds links hidden from the network."""
    rest, hidden = hide_links(network, 0.2, seed)
    askers = np.random.default_rng(seed).permutation(np.flatnonzero(np.diff(hidden.indptr)))
    if not len(askers):
        return _PRIOR
    askers = askers[: max(10, _TRAINING_PAIRS // len(network.degree))]
    features, wanted = _features(rest, askers), hidden[askers].toarray()
    barred = np.where(strangers(rest, askers), 0.0, -1e9)

    def loss(weights: Floats) -> tuple[float, Floats]:
        log_chance = log_softmax(np.tensordot(weights, features, 1) + barred, axis=1)
        excess = np.exp(log_chance) * wanted.sum(axis=1, keepdims=True) - wanted
        drift = weights - _PRIOR
        gradient = np.tensordot(features, excess, 2) + drift
        return drift @ drift / 2 - (log_chance * wanted).sum(), gradient

    return minimize(loss, _PRIOR, jac=True, method="L-BFGS-B", options={"ftol": 1e-5}).x


def mix(network: Network, people: Indices, weights: Floats) -> Floats:
    return np.tensordot(weights, _features(network, people), 1)


def strangers(network: Network, people: Indices) -> Mask:
    """Those with whom each of these people has no tie."""
    untied: Mask = network.ties[people].toarray() == 0
    untied[np.arange(len(people)), people] = False
    return untied


def _features(network: Network, people: Indices) -> Floats:
    places = network.places if network.places.nnz else csr_array((len(network.degree), 1))
    visitors, visited = np.maximum(places.sum(axis=0), 1), np.maximum(places.sum(axis=1), 1)
    cosine = shared(places, people, np.ones(len(visitors))) / np.sqrt(
        visited[people, None] * visited
    )
    features = np.broadcast_arrays(
        np.log1p(common_neighbours(network, people)),
        np.sqrt(jaccard(network, people)),
        np.log1p(adamic_adar(network, people)),
        np.sqrt(shared(network.ties, people, 1 / np.maximum(network.degree, 1))),
        np.log1p(katz(network, people, beta=0.05) / 0.05**4) / 4,
        np.log1p(network.degree),
        np.sqrt(cosine),
        np.log1p(shared(places, people, 1 / visitors)),
        np.log1p(shared(places, people, 4 / visitors**2)),
        np.log(visited) / 4,
    )
    return np.stack(features)
