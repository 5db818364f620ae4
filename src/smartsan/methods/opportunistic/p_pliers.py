"""p-PLIERS (survey 5.2.2): PLIERS on the user-item-tag graph that a device has gathered."""

from smartsan.methods.opportunistic.device import Device
from smartsan.methods.opportunistic.facts import Facts, Scores
from smartsan.methods.spreading import pliers
from smartsan.model.devices import PliersSettings


class PervasivePliers(Device[PliersSettings]):
    """λ·PLIERS on users and items + (1 − λ)·PLIERS on items and tags."""

    def score(self, known: Facts) -> Scores:
        mine, lam = known.user_items[[known.index(self.name)]], self.settings.lam
        by_users, by_tags = pliers(known.user_items, mine)[0], pliers(known.tag_items, mine)[0]
        return Scores.of_links(lam * by_users + (1 - lam) * by_tags)
