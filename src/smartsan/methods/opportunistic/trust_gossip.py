"""trust-gossip (ours): fetch what is worth its bytes, and weigh each source by trust."""

from collections.abc import Iterable

import numpy as np

from smartsan.methods.opportunistic.device import Device, Outfit
from smartsan.methods.opportunistic.facts import Facts, Floats, Scores
from smartsan.methods.opportunistic.messages import Fact, standing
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
        declared = np.full(len(known.authors), np.nan)
        for other, value in self.trust.items():
            if known.authors[known.index(other) :][:1] == [other]:
                declared[known.index(other)] = value
        if (declared == 0).any():
            known = known.where(declared[known.author] != 0)
        if not len(known.value):
            return Scores(np.full(len(known.items), np.nan), sum(self.outfit.scale) / 2)
        me, damping = known.index(self.name), self.settings.damping
        if damping not in known.fitted:
            known.fitted[damping] = _biases(known, damping)
        mean, user_bias, item_bias, residual = known.fitted[damping]
        shared, shrinkage = known.shared_with(me), self.settings.shrinkage
        count = shared.by_author()
        reliability = count * shared.cosine(residual) + shrinkage * np.nan_to_num(declared)
        say = (reliability / (count + shrinkage))[known.author]
        correction = known.by_item(say * residual) / (known.by_item(abs(say)) + self.settings.doubt)
        usual = mean + float(user_bias[me])
        heard_of = known.by_item(known.author != me) > 0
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
        self._wasted = max(0.0, self._wasted - self.settings.allowance)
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
    mean = float(known.value.mean())
    centred, rated = known.value - mean, known.by_author() + damping
    user_bias = known.by_author(centred) / rated
    reputation = np.ones(len(known.authors))
    for _ in range(2):
        say = reputation[known.author]
        item_bias = _item_biases(known, centred - user_bias[known.author], say)
        residual = centred - item_bias[known.item]
        user_bias = known.by_author(residual) / rated
        residual -= user_bias[known.author]
        errors = known.by_author(residual**2)
        reputation = rated / (errors * len(residual) / (errors.sum() + 1e-9) + damping)
    return mean, user_bias, item_bias, residual


def _item_biases(known: Facts, values: Floats, say: Floats) -> Floats:
    """Weighted means, drawn towards 0 by how little items are seen to differ.

    Two ratings of one item have the items' variance in common, and the rest is noise.
    """
    total, weight, squares = known.by_item(say * values), known.by_item(say), (say * values) ** 2
    noise = float(say @ values**2 / say.sum()) + 1e-12
    # Each item counts by its raters, not by their pairs, or the few popular items would decide.
    each = 1 / np.maximum(weight, 1)
    alike = each @ (total**2 - known.by_item(squares))
    pairs = each @ (weight**2 - known.by_item(say**2))
    common = (alike / noise + _PRIOR_PAIRS * _PRIOR_COMMON) / (pairs + _PRIOR_PAIRS)
    return np.asarray(total / (weight + 1 / np.clip(common, 0.04, 0.4) - 1))
