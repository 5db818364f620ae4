"""The groups, found by id, by member and by place."""

import numpy as np

from smartsan.methods.city.arrays import Slots
from smartsan.methods.city.spatial import SpatialIndex, squared_distances
from smartsan.model.groups import Group
from smartsan.model.positions import on_sphere


class Groups(Slots):
    def __init__(self) -> None:
        super().__init__()
        self.centre = np.zeros((1, 3))
        self.by_id: dict[str, Group] = {}
        self._by_member: dict[str, set[str]] = {}
        self._index = SpatialIndex()
        self._free: list[int] = []

    def put(self, group: Group) -> None:
        self.remove(group.id)
        if self._free:
            self.slots[group.id] = self._free.pop()
        slot = self.add(group.id)
        self.ids[slot] = group.id
        self.by_id[group.id] = group
        self.centre[slot] = point = on_sphere(group.lat, group.lon)
        self._index.put(slot, point)
        for member in group.members:
            self._by_member.setdefault(member, set()).add(group.id)

    def remove(self, group_id: str) -> None:
        group = self.by_id.pop(group_id, None)
        if group is None:
            return
        self._free.append(self.forget(group_id))
        self._index.remove(self._free[-1])
        for member in set(group.members):
            self._by_member[member].discard(group_id)
            if not self._by_member[member]:
                del self._by_member[member]

    def of(self, owner: str) -> list[Group]:
        return [self.by_id[group_id] for group_id in sorted(self._by_member.get(owner, ()))]

    def near(self, lat: float, lon: float, count: int) -> list[Group]:
        point = np.array(on_sphere(lat, lon))
        asked = 2 * count
        while len(found := self._index.nearest(point, asked)) < min(count, len(self.by_id)):
            asked *= 4
        gaps = squared_distances(self.centre[found], point).tolist()
        ranked = sorted(zip(gaps, [self.ids[slot] for slot in found.tolist()], strict=True))
        return [self.by_id[group_id] for _, group_id in ranked[:count]]
