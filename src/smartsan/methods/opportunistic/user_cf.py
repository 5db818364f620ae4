"""User-based collaborative filtering, which three of the methods end in, and the CF baselines."""

import numpy as np

from smartsan.methods.opportunistic.device import Device, S
from smartsan.methods.opportunistic.facts import Facts, Floats, Scores, ratio
from smartsan.model.devices import Forwarding


def own_mean(known: Facts, me: int, scale: tuple[float, float]) -> float:
    """A device's guess when it knows of nobody else's rating."""
    mine = known.value[known.rows_of(me)]
    return float(mine.sum()) / len(mine) if len(mine) else sum(scale) / 2


def weighted_opinion(known: Facts, weights: Floats, mean: float) -> Scores:
    """r(u,i) = mean(u) + Σ w(v)·(r(v,i) − mean(v)) / Σ w(v), over the raters v of i."""
    weight = known.by_row(weights)
    opinion = ratio(known.by_item(weight * known.centred), known.by_item(weight), np.nan)
    return Scores(mean + opinion, mean)


class Pearson(Device[S]):
    """Neighbours weigh as much as their Pearson correlation, where it is positive."""

    def score(self, known: Facts) -> Scores:
        me = known.index(self.name)
        weights = np.maximum(known.shared_with(me).cosine(known.centred), 0)
        return weighted_opinion(known, weights, own_mean(known, me, self.outfit.scale))


class LinkCF(Device[Forwarding]):
    """An item scores the summed cosine similarity of the users who have it."""

    def score(self, known: Facts) -> Scores:
        links, me = known.user_items, known.index(self.name)
        sizes = np.diff(links.indptr)
        similarity = ratio(links @ links[[me]].toarray()[0], np.sqrt(sizes * float(sizes[me])))
        return Scores.of_links(links.T @ similarity)
