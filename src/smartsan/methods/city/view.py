"""The city's users, objects, trust, groups and feedback, kept current one event at a time."""

import copy
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from operator import itemgetter

from smartsan.methods.city.arrays import NONE, Floats
from smartsan.methods.city.footfall import Footfall
from smartsan.methods.city.groups import Groups
from smartsan.methods.city.log import Log, Logged
from smartsan.methods.city.people import People
from smartsan.methods.city.services import Services, terms_of
from smartsan.methods.city.trust import TrustMeasure
from smartsan.methods.city.voices import Voices
from smartsan.methods.trust.similarity import summed, unit
from smartsan.model.feedback import Feedback
from smartsan.model.groups import Group
from smartsan.model.owners import object_owner, split_owner, user_owner
from smartsan.model.parameters import Parameters
from smartsan.model.positions import Position
from smartsan.model.services import CityObject, Service
from smartsan.model.users import Profile, Trust, User

_IN_USE = 50
Weights = dict[str, float]
"""By tag."""


class City:
    """Methods read `people`, `services` and `log`, which number everything for NumPy."""

    def __init__(self, parameters: Parameters | None = None) -> None:
        self.parameters = parameters or Parameters()
        self.users: dict[str, User] = {}
        self.objects: dict[str, CityObject] = {}
        self.people = People()
        self.services = Services()
        self._start_feedback()
        self.on_erase: list[Callable[[str], None]] = []
        """Called with the id of each erased user, so that what was derived from them goes too."""
        self._groups = Groups()
        self.groups: dict[str, Group] = self._groups.by_id
        self._positions: dict[str, Position] = {}
        self._profiles: dict[str, dict[str, float]] = {}
        self._features: dict[str, tuple[Weights, Weights]] = {}
        self._joint_tastes: dict[str, tuple[list[Weights], Weights]] = {}

    def _start_feedback(self) -> None:
        self.log = Log()
        vars(self).pop("footfall", None)
        self.measure = TrustMeasure(
            self.parameters.trust, self.users, self.people, self.services, self.log
        )

    @cached_property
    def footfall(self) -> Footfall:
        """Drawn up when it is first needed, which for most predictions of ratings is never."""
        entries = self.log.entries(self.log.rows())
        self.log.clear()
        footfall = Footfall(self.log, self.services, Voices(self.people, self.log))
        for entry in entries:
            footfall.add(*entry)
        return footfall

    def without_feedback(self) -> "City":
        """A twin that shares everything but the feedback, of which it has none yet."""
        twin = copy.copy(self)
        twin._start_feedback()
        return twin

    def put_user(self, user: User) -> None:
        self.users[user.id] = user
        self.people.add(user.id)
        self.services.offer(user_owner(user.id), user.services, None)
        self._features.pop(user_owner(user.id), None)

    def put_profile(self, profile: Profile) -> None:
        self._profiles[profile.user] = profile.features
        self._features.pop(user_owner(profile.user), None)

    def move_user(self, user: str, position: Position) -> None:
        """A position older than the one already known changes nothing."""
        known = self._positions.get(user)
        if known and known.time and position.time and position.time < known.time:
            return
        self._positions[user] = position

    def erase_user(self, user: str) -> None:
        owner = user_owner(user)
        for group in self.groups_of(owner):
            members = tuple(member for member in group.members if member != owner)
            self.put_group(group.model_copy(update={"members": members}))
        self.services.offer(owner, (), None)
        self.services.providers.forget(owner)
        self.footfall.erase(self.people.find(user))
        self.log.erase(self.people.find(user))
        self.people.erase(user)
        self.measure.reset()
        self._joint_tastes.clear()
        for table in (self.users, self._positions, self._profiles):
            table.pop(user, None)
        self._features.pop(owner, None)
        for listener in self.on_erase:
            listener(user)

    def put_object(self, thing: CityObject) -> None:
        self.objects[thing.id] = thing
        # Only a city that is already in use has news: at its start, everything arrives at once.
        now = self.footfall.tallies.latest if self.log.size > _IN_USE else 0.0
        self.services.offer(object_owner(thing.id), thing.offered(), thing, now)
        self._features.pop(object_owner(thing.id), None)

    def remove_object(self, thing: str) -> None:
        self.objects.pop(thing, None)
        self.services.offer(object_owner(thing), (), None)
        self._features.pop(object_owner(thing), None)

    def set_trust(self, trust: Trust) -> None:
        if trust.user != trust.other:
            person, other = self.people.add(trust.user), self.people.add(trust.other)
            self.people.declare(person, other, trust.value)

    def put_group(self, group: Group) -> None:
        self._groups.put(group)

    def remove_group(self, group: str) -> None:
        self._groups.remove(group)
        self._joint_tastes.pop(group, None)

    def add_feedback(self, feedback: Feedback) -> None:
        person, service = self.people.add(feedback.user), self.services.add(feedback.service)
        self.footfall.add(person, service, feedback.time or 0.0, feedback.rating)

    def load_feedback(self, entries: Iterable[Logged]) -> None:
        """Much feedback at once, by slots. Call it after the trust and the objects are in."""
        add = self.footfall.add if "footfall" in vars(self) else self.log.add
        for entry in entries:
            add(*entry)

    def position(self, owner: str) -> Position | None:
        kind, name = split_owner(owner)
        if kind == "user":
            return self._positions.get(name)
        thing = self.objects.get(name)
        return Position(lat=thing.lat, lon=thing.lon) if thing else None

    def features(self, owner: str) -> dict[str, float]:
        """A user's interests and profile, or an object's categories and tags, in lower case."""
        return (self._features.get(owner) or self._profile(owner))[0]

    def taste(self, owner: str) -> dict[str, float]:
        """The features, scaled to length 1, as `similarity` takes them."""
        return (self._features.get(owner) or self._profile(owner))[1]

    def joint_taste(self, group: str, users: Sequence[str]) -> dict[str, float]:
        """The sum of the tastes of a group's users. It is kept while they and their tastes stay."""
        tastes, last = [self.taste(user) for user in users], self._joint_tastes.get(group)
        if last is None or last[0] != tastes:
            last = tastes, summed(tastes)
            if group in self.groups:
                self._joint_tastes[group] = last
        return last[1]

    def _profile(self, owner: str) -> tuple[Weights, Weights]:
        kind, name = split_owner(owner)
        if kind == "object" and name in self.objects:
            features = {
                t: 1.0 for service in self.objects[name].offered() for t in terms_of(service)
            }
        elif kind == "user" and name in self.users:
            features = fold(self.users[name].interests) | fold(self._profiles.get(name, {}))
        else:
            return {}, {}
        self._features[owner] = features, unit(features)
        return self._features[owner]

    def groups_of(self, owner: str) -> list[Group]:
        return self._groups.of(owner)

    def groups_near(self, lat: float, lon: float, count: int) -> list[Group]:
        """The `count` groups with the nearest centres, the nearest first."""
        return self._groups.near(lat, lon, count)

    def group_mates(self, user: str) -> list[int]:
        """The slots of the other people in the user's groups."""
        members = [m for group in self.groups_of(user_owner(user)) for m in group.members]
        return sorted({*self.people.of_owners(members)} - {self.people.find(user), NONE})

    def trusted_by(self, user: str) -> dict[str, float]:
        """The trust that the user declared, by the other user's id."""
        declared = self.people.trusts.get(self.people.find(user), {})
        return {self.people.ids[other]: value for other, value in declared.items()}

    def trust(self, owner: str, other: str) -> float:
        """Equation 2: how far `owner` trusts `other`."""
        return float(self.trust_between([owner], [other])[0, 0])

    def trust_between(self, owners: Sequence[str], others: Sequence[str]) -> Floats:
        """Equation 2 for every pair: a row for each of `owners`, a column for each of `others`."""
        return self.measure.between(owners, others)

    def reputation(self, owner: str) -> float:
        """Equation 1."""
        return float(self.measure.reputations([owner])[0])

    def service(self, service: str) -> Service | None:
        """The service, while somebody offers it."""
        return self.services.details.get(self.services.find(service))

    def ratings_of(self, service: str) -> dict[str, float]:
        """The current ratings, by user id."""
        rows = self.log.ratings_of.row(self.services.find(service))
        raters = [self.people.ids[person] for person in self.log.person[rows].tolist()]
        return dict(zip(raters, self.log.rating[rows].tolist(), strict=True))

    def history(self, user: str, last: int = 0) -> list[Feedback]:
        """The user's feedback, or the `last` pieces to arrive, oldest first."""
        log, rows = self.log, self.log.rows_by.row(self.people.find(user), last)
        rows = rows[log.time[rows].argsort(kind="stable")]
        return [
            Feedback(user=user, service=self.services.ids[service], rating=rating, time=time)
            for _, service, time, rating in log.entries(rows)
        ]


def fold(weights: Mapping[str, float]) -> dict[str, float]:
    """Without letter case. Of two spellings, the greater weight stays."""
    return {tag.casefold(): w for tag, w in sorted(weights.items(), key=itemgetter(1))}
