"""trust-gossip (ours): fetch what is worth its bytes, and weigh each source by trust."""

from collections.abc import Iterable

import numpy as np

from smartsan.methods.opportunistic.device import Device, Outfit
from smartsan.methods.opportunistic.facts import Facts, Floats, Scores
from smartsan.methods.opportunistic.messages import Fact, standing
from smartsan.methods.opportunistic.user_cf import own_mean
from smartsan.model.devices import TrustGossipSettings

_NEUTRAL = 0.5
_PRIOR_PAIRS, _PRIOR_COMMON = 100, 0.12
_ENTRY_BYTES = 12
"""About what one entry of a summary, or one rating, takes."""


class TrustGossip(Device[TrustGossipSettings]):
    def __init__(self, name: str, settings: TrustGossipSettings, outfit: Outfit) -> None:
        super().__init__(name, settings, outfit)
        self._hands_on_all = True
        self._wasted = 0.0
        self._mine: dict[str, float] = {}
        self._agreement: dict[str, tuple[int, float]] = {}

    def score(self, known: Facts) -> Scores:
        """SMARTSAN's equation 3, on what is left of the ratings once the biases are taken out.

        A source's reputation sets its say in an item's bias, and its reliability towards this
        user sets its say in the correction.
        """
        declared, distrusted = np.zeros(len(known.authors)), []
        for other, value in self.trust.items():
            if known.authors[(at := known.index(other)) : at + 1] == [other]:
                declared[at] = value
                distrusted += [at] * (value == 0)
        if distrusted:
            lengths = known.lengths.copy()
            lengths[distrusted] = 0
            known = known.first(lengths)
        me, damping = known.index(self.name), self.settings.damping
        mine = known.item[known.rows_of(me)]
        if len(mine) == len(known.item):
            return Scores(np.full(len(known.items), np.nan), own_mean(known, me, self.outfit.scale))
        if damping not in known.fitted:
            known.fitted[damping] = _biases(known, damping)
        mean, user_bias, item_bias, residual = known.fitted[damping]
        shared, shrinkage = known.shared_with(me), self.settings.shrinkage
        count = shared.by_author()
        reliability = count * shared.cosine(residual) + shrinkage * declared
        say = known.by_row(reliability / (count + shrinkage))
        correction = known.by_item(say * residual) / (known.by_item(abs(say)) + self.settings.doubt)
        usual = mean + user_bias.item(me)
        heard_of = known.raters > np.bincount(mine, None, len(known.items))
        return Scores(np.where(heard_of, usual + item_bias + correction, np.nan), usual)

    def publish(self, facts: Iterable[Fact]) -> None:
        super().publish(facts)
        self._mine = {item: float(rating) for item, rating in standing(self.logs[self.name])}

    def _worth(self, author: str) -> float:
        """Declared trust, or else how well the source's ratings so far agree with the user's."""
        if author in self.trust:
            return self.trust[author]
        log, mine = self.logs.get(author), self._mine
        if not log:
            return _NEUTRAL
        judged_at, worth = self._agreement.get(author, (0, _NEUTRAL))
        if judged_at != len(log):
            gaps = [abs(float(rating) - mine[item]) for item, rating in log if item in mine]
            low, high = self.outfit.scale
            agreed = len(gaps) - min(len(gaps), 2 * sum(gaps) / (high - low))
            damping = self.settings.damping
            worth = (agreed + damping * _NEUTRAL) / (len(gaps) + damping)
            self._agreement[author] = len(log), worth
        return worth

    def _meets(self, peer: str, seconds: float) -> bool:
        """After a summary that brought little, pass over contacts until it is paid for."""
        left = self._wasted - self.settings.allowance
        self._wasted = left if left > 0 else 0.0
        trust = self.trust.get(peer, _NEUTRAL)
        return trust > _NEUTRAL or (trust > 0 and not self._wasted)

    def _choose(self, peer: str, offered: dict[str, int]) -> dict[str, int]:
        chosen, gained = {}, 0
        for author, length in self._lacked(offered).items():
            held, worth = self.lengths.get(author, 0), self._worth(author)
            first_hand = author == peer or self.trust.get(author, 0) > _NEUTRAL
            due = worth * (length - held) >= _NEUTRAL * self.settings.growth * held
            if worth and (first_hand or due):
                chosen[author] = length
                gained += length - held
        self._wasted = max(0.0, self._wasted + _ENTRY_BYTES * (len(offered) - gained))
        return chosen

    def _in_order(self, lacking: dict[str, int]) -> Iterable[str]:
        """By trusted ratings per byte: fetching a log costs about two ratings' bytes."""

        def yield_of(author: str) -> float:
            new = lacking[author] - self.lengths.get(author, 0)
            return self._worth(author) * new / (new + 2)

        return sorted(lacking, key=yield_of, reverse=True)

    def _least_useful(self) -> str:
        return min(self._held_bytes, key=self._worth)

    def _drop(self, author: str) -> None:
        super()._drop(author)
        self._agreement.pop(author, None)


def _biases(known: Facts, damping: float) -> tuple[float, Floats, Floats, Floats]:
    """The mean, the users' and the items' biases, and what they leave of each rating."""
    mean = float(known.value.sum()) / len(known.value)
    centred, rated = known.value - mean, known.lengths + damping
    user_bias = known.by_author(centred) / rated
    reputation = np.ones(len(known.authors))
    for _ in range(2):
        say = known.by_row(reputation)
        item_bias = _item_biases(known, centred - known.by_row(user_bias), say)
        residual = centred - item_bias.take(known.item)
        user_bias = known.by_author(residual) / rated
        residual -= known.by_row(user_bias)
        errors = known.by_author(residual**2)
        reputation = rated / (errors * len(residual) / (errors.sum() + 1e-9) + damping)
    return mean, user_bias, item_bias, residual


def _item_biases(known: Facts, values: Floats, say: Floats) -> Floats:
    """Weighted means, drawn towards 0 by how little items are seen to differ.

    Two ratings of one item have the items' variance in common, and the rest is noise.
    """
    said = say * values
    total, weight = known.by_item(said), known.by_item(say)
    noise = float(said @ values / say.sum()) + 1e-12
    # Each item counts by its raters, not by their pairs, or the few popular items would decide.
    each = 1 / np.maximum(weight, 1)
    its = each.take(known.item)
    alike = float((each * total) @ total - (its * said) @ said)
    pairs = float((each * weight) @ weight - (its * say) @ say)
    common = (alike / noise + _PRIOR_PAIRS * _PRIOR_COMMON) / (pairs + _PRIOR_PAIRS)
    return total / (weight + (1 / min(max(common, 0.04), 0.4) - 1))
