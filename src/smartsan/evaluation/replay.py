"""Feeds check-ins to a city one by one, with the agents' own decisions about groups."""

from collections import defaultdict, deque
from collections.abc import Sequence

from smartsan.formats.visits import CheckIns
from smartsan.methods.city import City
from smartsan.methods.groups import found_group, plan, review
from smartsan.model.feedback import Feedback
from smartsan.model.groups import Group
from smartsan.model.owners import user_owner
from smartsan.model.parameters import Parameters
from smartsan.model.positions import Position
from smartsan.model.users import Trust, User

_AVOIDED = 16


class Replay:
    """A place exists from its first visit on: to know it sooner would be to know the future."""

    def __init__(self, data: CheckIns, parameters: Parameters) -> None:
        self.city = City(parameters)
        self._places = data.places
        self.rounds = GroupRounds(self.city)
        self.befriend(data.friends)

    def befriend(self, pairs: Sequence[tuple[str, str]]) -> None:
        for one, other in pairs:
            self.city.set_trust(Trust(user=one, other=other, value=1))
            self.city.set_trust(Trust(user=other, other=one, value=1))

    def take(self, visit: Feedback) -> None:
        city, place = self.city, self._places[visit.service]
        if place.id not in city.objects:
            city.put_object(place)
        if visit.user not in city.users:
            city.put_user(User(id=visit.user))
        city.add_feedback(visit)
        city.move_user(visit.user, Position(lat=place.lat, lon=place.lon, time=visit.time))
        if city.parameters.groups.max_groups:
            self.rounds.act(user_owner(visit.user))


class GroupRounds:
    """Carries out at once what a social agent and the admins would settle by messages."""

    def __init__(self, city: City) -> None:
        self._city = city
        self._founded = 0
        self._avoid: defaultdict[str, deque[str]] = defaultdict(lambda: deque(maxlen=_AVOIDED))

    def act(self, owner: str, nearby: Sequence[Group] | None = None) -> bool:
        """One period of one social agent. True when it asked for or changed anything."""
        city = self._city
        position = city.position(owner)
        if position is None:
            return False
        if nearby is None:
            nearby = city.groups_near(position.lat, position.lon, 2 * city.parameters.groups.n_max)
        decided = plan(city, owner, city.groups_of(owner), nearby, self._avoid[owner])
        for group, _ in decided.leave:
            self._leave(owner, group)
        for join in decided.join:
            if not self._review(city.groups[join.group], owner):
                self._avoid[owner].append(join.group)
            elif join.instead_of:
                self._leave(owner, join.instead_of)
                self._avoid[owner].append(join.instead_of)
        if decided.found:
            self._founded += 1
            city.put_group(found_group(city, f"g{self._founded:08}", owner))
        return bool(decided.leave or decided.join or decided.found)

    def _leave(self, owner: str, group_id: str) -> None:
        if group := self._city.groups.get(group_id):
            members = tuple(member for member in group.members if member != owner)
            self._review(group.model_copy(update={"members": members}))

    def _review(self, group: Group, applicant: str | None = None) -> bool:
        verdict = review(self._city, group, applicant)
        for owner, _ in verdict.dismissed:
            self._avoid[owner].append(group.id)
        if verdict.group.members:
            self._city.put_group(verdict.group)
        else:
            self._city.remove_group(group.id)
        return verdict.admitted
