"""Starts and stops a host's agents as users, objects and groups come and go, and tells them of
the changes that concern them."""

from collections.abc import Iterable
from typing import Any, TypeVar

from smartsan.agents import announcements, communities, opportunistic, suggestions
from smartsan.agents.device import Device
from smartsan.agents.group_admin import GroupAdmin
from smartsan.agents.iot_object import IoTObject
from smartsan.agents.learning import Learning
from smartsan.agents.recommender import Recommender
from smartsan.agents.residence import Residence, Resident
from smartsan.agents.social import ObjectSocial, Social
from smartsan.model.owners import object_owner, split_owner, user_owner
from smartsan.model.positions import distance_m
from smartsan.platform import names
from smartsan.platform.records import FEEDBACK, GROUP, OBJECT, POSITION, REGISTRATION, TRUST, USER

A = TypeVar("A")
ROLES: dict[str, type[Resident]] = {
    "device": Device,
    "social": Social,
    "recommender": Recommender,
    "object": IoTObject,
    "object-social": ObjectSocial,
    "group": GroupAdmin,
}


class Population:
    """Make it before the view loads, and call `start` after."""

    def __init__(self, home: Residence) -> None:
        self.home, self.host, self.view = home, home.host, home.view
        self.learning = Learning(home)
        for feature in (opportunistic, communities, announcements, suggestions):
            feature.install(home)

    async def start(self) -> None:
        view = self.view
        for owner in [*map(user_owner, view[USER]), *map(object_owner, view[OBJECT])]:
            await self._settle_owner(owner)
        await self._settle(map(names.group_admin, view[GROUP]), exists=True)
        await self.learning.start()
        for role in self.home.singletons:
            await role(self.home).start()
        view.listen(REGISTRATION, lambda old, new: self._settle_owner((old or new).owner))  # type: ignore[union-attr]
        view.listen(USER, self._user_changed)
        view.listen(OBJECT, self._object_changed)
        view.listen(GROUP, self._group_changed)
        view.listen(POSITION, self._moved)
        view.listen(TRUST, self._trust_changed)
        view.listen(FEEDBACK, self._gave_feedback)

    async def _settle_owner(self, owner: str) -> None:
        kind, name = split_owner(owner)
        exists = name in (self.view[USER] if kind == "user" else self.view[OBJECT])
        await self._settle(names.agents_of(owner), exists)

    async def _settle(self, agents: Iterable[str], exists: bool) -> None:
        for name in agents:
            belongs, running = exists and self.home.holds(name), self.host.agents.get(name)
            if belongs and running is None:
                await ROLES[name.partition("/")[0]](self.home, name).start()
            elif running is not None and not belongs:
                await running.stop()

    def _local(self, role: type[A], name: str) -> list[A]:
        agent = self.host.agents.get(name)
        return [agent] if isinstance(agent, role) else []

    def _reconsider(self, owner: str) -> None:
        for social in self._local(Social, names.social(owner)):
            social.searching.hurry()
        for group in sorted(self.view.memberships.get(owner, ())):
            for admin in self._local(GroupAdmin, names.group_admin(group)):
                admin.reviewing.hurry()

    async def _user_changed(self, old: Any, new: Any) -> None:
        user = (old or new).id
        await self._settle_owner(user_owner(user))
        if old and new:
            self._reconsider(user_owner(user))
            for device in self._local(Device, names.device(user)):
                device.note_change()

    async def _object_changed(self, old: Any, new: Any) -> None:
        owner = object_owner((old or new).id)
        if not (old and new):
            await self._settle_owner(owner)
        elif self._went_far(old, new):
            self._reconsider(owner)

    async def _group_changed(self, old: Any, new: Any) -> None:
        name = names.group_admin((old or new).id)
        await self._settle([name], exists=new is not None)
        for admin in self._local(GroupAdmin, name):
            if not admin.deciding.locked():  # a member was erased, or went to another group
                admin.reviewing.hurry()

    def _moved(self, old: Any, new: Any) -> None:
        if new is None:
            return
        for social in self._local(Social, names.social(user_owner(new.user))):
            if self._went_far(social.searched_at, new):
                social.searching.hurry()
        if self.view.home_of(names.device(new.user)) != names.IOT_SIM:  # those ask for themselves
            for recommender in self._local(Recommender, names.recommender(new.user)):
                recommender.note_move()

    def _went_far(self, old: Any, new: Any) -> bool:
        far = self.home.scenario.groups.reach_m / 10
        return old is None or distance_m(old.lat, old.lon, new.lat, new.lon) > far

    def _trust_changed(self, _: Any, trust: Any) -> None:
        self._reconsider(user_owner(trust.user))

    def _gave_feedback(self, _: Any, feedback: Any) -> None:
        for device in self._local(Device, names.device(feedback.user)):
            device.note_change()
