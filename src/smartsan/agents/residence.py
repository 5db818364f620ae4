"""What the agents of one host share: the city as arrays, the ranker, and the scenario."""

import zlib
from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeVar

from smartsan.methods.city import City
from smartsan.methods.recommend import Ranker
from smartsan.model.feedback import Feedback
from smartsan.model.groups import Group
from smartsan.model.positions import Position
from smartsan.model.records import Note, Whereabouts
from smartsan.model.scenario import Scenario
from smartsan.model.users import Profile, User
from smartsan.platform import names, records
from smartsan.platform.host import Host
from smartsan.platform.records import Kind, R
from smartsan.platform.role import Role
from smartsan.platform.turns import Turns

A = TypeVar("A", bound="Resident")
LEARNED_IN_FULL = 500


class Residence:
    def __init__(self, host: Host, scenario: Scenario) -> None:
        self.host, self.view, self.scenario = host, host.view, scenario
        self.city = City(scenario)
        self.ranker = Ranker(self.city)
        self.group_profiles: dict[str, tuple[float, Group]] = {}
        """With the time that each was fetched. The host's social agents share them."""
        self.equipment: dict[type, list[Callable[[Any], None]]] = {}
        self.singletons: list[Callable[[Residence], Role]] = []
        """Roles that this host starts once it has loaded the city."""
        self.turns: defaultdict[type, Turns] = defaultdict(Turns)
        """For each role's background work."""
        city = self.city
        self._mirror(records.OBJECT, city.put_object, lambda old: city.remove_object(old.id))
        self._mirror(records.USER, self._take_user, lambda old: city.erase_user(old.id))
        self._mirror(records.PROFILE, city.put_profile)
        self._mirror(records.POSITION, self._move)
        self._mirror(records.TRUST, city.set_trust)
        self._mirror(records.GROUP, city.put_group, self._dissolve)
        self._mirror(records.FEEDBACK, self._take_feedback)
        city.on_erase.append(lambda user: self.group_profiles.clear())

    def holds(self, agent: str) -> bool:
        return self.host.assigned(agent) == self.host.account

    def label(self, user: str) -> str:
        known = self.city.users.get(user)
        return (known and known.name) or user

    def equip(self, role: type[A], add_behaviours: Callable[[A], None]) -> None:
        """Give every agent of a role more behaviours when it starts."""
        self.equipment.setdefault(role, []).append(add_behaviours)

    def on_notes(self, topic: str, listener: Callable[[Note], None]) -> None:
        """Call `listener` with each stored note on `topic`, oldest first, and then each new one."""
        self._mirror(records.NOTE, lambda note: listener(note) if note.topic == topic else None)

    def _mirror(
        self, kind: Kind[R], put: Callable[[R], None], remove: Callable[[R], None] | None = None
    ) -> None:
        def mirror(old: R | None, new: R | None) -> None:
            if new is not None:
                put(new)
            elif old is not None and remove is not None:
                remove(old)

        self.view.listen(kind, mirror)

    def _take_user(self, user: User) -> None:
        """New interests remove the profile, and stand in for it until the device sends another."""
        known = user.id in self.city.users
        self.city.put_user(user)
        if known and user.id not in self.view[records.PROFILE]:
            self.city.put_profile(Profile(user=user.id, features=user.interests))

    def _move(self, to: Whereabouts) -> None:
        self.city.move_user(to.user, Position(lat=to.lat, lon=to.lon, time=to.time))

    def _dissolve(self, group: Group) -> None:
        self.city.remove_group(group.id)
        self.group_profiles.pop(group.id, None)

    def _take_feedback(self, feedback: Feedback) -> None:
        """Each host learns from its own users, so the cost of learning is shared out too. Of a
        bulk load it learns from a sample that thickens toward the end, so answers do not stall."""
        sampled = self.view.pending % (self.view.pending // LEARNED_IN_FULL + 1) == 0
        try:
            if sampled and names.recommender(feedback.user) in self.host.agents:
                self.ranker.learn(feedback)
        finally:
            self.city.add_feedback(feedback)


class Resident(Role):
    """An agent that knows the city. `id` is the user, object or group that it stands for."""

    def __init__(self, home: Residence, name: str) -> None:
        super().__init__(home.host, name)
        self.home = home
        self.id = name.partition("/")[2]

    async def start(self, auto_register: bool = True) -> None:
        for add_behaviours in self.home.equipment.get(type(self), ()):
            add_behaviours(self)
        await super().start()

    @property
    def turns(self) -> Turns:
        return self.home.turns[type(self)]

    def stagger(self, seconds: float) -> float:
        """A delay of up to `seconds`, always the same for this agent, to spread the host's work."""
        return seconds * (zlib.crc32(self.name.encode(), 1) * 0.6180339887 % 1)
