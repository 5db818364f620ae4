"""Generates people with hidden tastes. They declare only a part of what they like."""

from collections import Counter
from dataclasses import dataclass, field
from random import Random

from smartsan.iot_sim.places import shifted
from smartsan.model.services import CityObject, Service
from smartsan.model.users import Trust

CIRCLES = 6
"""People of one circle like much the same, and tend to know each other."""
FRIENDS = 3


@dataclass
class Person:
    id: str
    seed: int
    circle: int
    tastes: dict[str, float]
    home: tuple[float, float]
    night_owl: bool
    random: Random
    origin: tuple[float, float] = field(init=False)
    goal: tuple[float, float] = field(init=False)
    left: float = 0.0
    arrives: float = 0.0

    def __post_init__(self) -> None:
        self.origin = self.goal = self.home

    def position(self, time: float) -> tuple[float, float]:
        if time >= self.arrives:
            return self.goal
        part = max(0.0, (time - self.left) / (self.arrives - self.left))
        (lat, lon), (to_lat, to_lon) = self.origin, self.goal
        return lat + part * (to_lat - lat), lon + part * (to_lon - lon)

    def interests(self) -> dict[str, float]:
        return dict.fromkeys(sorted(self.tastes, key=lambda term: -self.tastes[term])[:2], 1.0)

    def appeal(self, service: Service | CityObject) -> float:
        """What shows from the street."""
        terms = [service.category or "", *service.tags]
        return max(self.tastes.get(term.casefold(), 0.0) for term in terms)

    def enjoyment(self, service: Service) -> float:
        """Besides its appeal, a place has a quality, and suits some circles better than others."""
        quality = Random(f"quality {self.seed} {service.id}").random()
        suits = Random(f"suits {self.seed} {self.circle} {service.id}").random()
        return 0.15 + 0.3 * self.appeal(service) + 0.25 * quality + 0.3 * suits


def generate_people(places: list[CityObject], count: int, seed: int) -> list[Person]:
    random = Random(f"people {seed}")
    terms = Counter(t.casefold() for p in places for t in (p.category, *p.tags) if t)
    common = [term for term, _ in terms.most_common(30)]

    def some(how_many: int) -> list[str]:
        return random.sample(common, min(how_many, len(common)))

    circles = [some(5) for _ in range(CIRCLES)]
    people = []
    for number in range(1, count + 1):
        circle, near = random.randrange(CIRCLES), random.choice(places)
        person = Person(
            id=f"person-{number}",
            seed=seed,
            circle=circle,
            tastes={term: random.uniform(0.5, 1) for term in (*circles[circle], *some(1))},
            home=shifted(near.lat, near.lon, random.gauss(0, 200), random.gauss(0, 200)),
            night_owl=random.random() < 0.25,
            random=Random(f"person {seed} {number}"),
        )
        people.append(person)
    return people


def friendships(people: list[Person]) -> list[Trust]:
    """Mutual trust between people of one circle who live in the same stretch of the city."""
    ties = []
    for circle in range(CIRCLES):
        members = sorted((p for p in people if p.circle == circle), key=lambda p: p.home)
        for at, person in enumerate(members):
            for friend in members[at + 1 : at + 1 + FRIENDS // 2 + at % 2]:
                ties.append(Trust(user=person.id, other=friend.id, value=0.9))
                ties.append(Trust(user=friend.id, other=person.id, value=0.9))
    return ties
