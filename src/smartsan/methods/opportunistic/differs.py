"""diffeRS (survey 5.1.3): the crowd's mean for mass-like users, CF for individuals."""

import numpy as np

from smartsan.methods.opportunistic.device import Device
from smartsan.methods.opportunistic.facts import Facts, Scores, ratio
from smartsan.methods.opportunistic.user_cf import own_mean
from smartsan.model.devices import DiffersSettings


class Differs(Device[DiffersSettings]):
    """With item means m and deviations d = r − m, a user whose mean |d| is at most α gets m.

    An individual u gets m(i) + Σ w(v)·(d(v,i) + gap(v)) / Σ w(v) over the individuals v who rated
    i. On the items that both rated, gap is the mean of r(u) − r(v), and w is 1 less the mean of
    |r(u) − r(v)| as a share of the scale.
    """

    def score(self, known: Facts) -> Scores:
        me, (low, high) = known.index(self.name), self.outfit.scale
        means = ratio(known.by_item(known.value), known.raters, np.nan)
        deviations = known.value - means[known.item]
        spread = ratio(known.by_author(np.abs(deviations)), known.lengths)
        individual = spread > self.settings.alpha * (high - low)
        if individual[me]:
            shared = known.shared_with(me)
            apart, count = deviations[shared.mine] - deviations[shared.theirs], shared.by_author()
            likeness = 1 - ratio(shared.by_author(np.abs(apart)), count * (high - low), 1.0)
            weight = known.by_row(likeness * individual)
            opinions = deviations + known.by_row(ratio(shared.by_author(apart), count))
            means += ratio(known.by_item(weight * opinions), known.by_item(weight))
        return Scores(means, own_mean(known, me, self.outfit.scale))
