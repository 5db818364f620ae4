"""People's numbers, and the trust that they declare in each other."""

from collections.abc import Iterable

from smartsan.methods.city.arrays import NONE, Slots
from smartsan.model.owners import USER_PREFIX

TRUSTING = 0.5
"""Declared trust above this makes a tie."""


class People(Slots):
    def __init__(self) -> None:
        super().__init__()
        self.trusts: dict[int, dict[int, float]] = {}
        """Person -> other -> the trust that the person declared in the other."""
        self.friends: dict[int, set[int]] = {}
        """Mutual ties: only these may carry a particular person's unrated visits."""
        self.trust_changes = 0
        self._trusters: dict[int, set[int]] = {}

    def of_owners(self, owners: Iterable[str]) -> list[int]:
        """The slot of each. An object is nobody."""
        find, skip = self.slots.get, len(USER_PREFIX)
        return [find(one[skip:], NONE) if one[:skip] == USER_PREFIX else NONE for one in owners]

    def declare(self, person: int, other: int, value: float) -> None:
        self.trusts.setdefault(person, {})[other] = value
        self._trusters.setdefault(other, set()).add(person)
        mutual = min(value, self.trusts.get(other, {}).get(person, 0)) > TRUSTING
        for one, two in ((person, other), (other, person)):
            if mutual:
                self.friends.setdefault(one, set()).add(two)
            elif one in self.friends:
                self.friends[one].discard(two)
        self.trust_changes += 1

    def erase(self, user: str) -> None:
        person = self.forget(user)
        for other in self.trusts.pop(person, ()):
            self._trusters[other].discard(person)
        for other in self._trusters.pop(person, ()):
            del self.trusts[other][person]
        for other in self.friends.pop(person, ()):
            self.friends[other].discard(person)
        self.trust_changes += 1
