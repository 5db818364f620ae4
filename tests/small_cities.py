"""Small cities for the tests of ranking and groups."""

import random

from smartsan.formats.visits import CheckIns
from smartsan.methods.city import City
from smartsan.methods.recommend import Ranker
from smartsan.model.feedback import Feedback
from smartsan.model.groups import Group
from smartsan.model.parameters import Parameters
from smartsan.model.positions import Position
from smartsan.model.recommendations import Query
from smartsan.model.services import CityObject
from smartsan.model.users import Trust, User

NOW = 1_800_000_000.0
LAT, LON = 47.8, 13.04
METRE = 1 / 111_195
CATEGORIES = ("Cafe", "Museum", "Park")


class Town(City):
    def __init__(self, **sections):
        super().__init__(Parameters(**sections))
        self.ranker = Ranker(self)

    def place(self, name, north_m=0.0, **fields):
        self.put_object(CityObject(id=name, lat=LAT + north_m * METRE, lon=LON, **fields))

    def person(self, name, north_m=0.0, **fields):
        self.put_user(User(id=name, **fields))
        self.move_user(name, Position(lat=LAT + north_m * METRE, lon=LON, time=NOW))

    def visit(self, user, service, rating=None, time=NOW - 600):
        self.add_feedback(Feedback(user=user, service=service, rating=rating, time=time))

    def trusts(self, user, other, value=1.0):
        self.set_trust(Trust(user=user, other=other, value=value))

    def group(self, name, *users):
        self.put_group(Group(id=name, lat=LAT, lon=LON, members=[f"user:{u}" for u in users]))

    def ask(self, user, **query):
        return self.ranker.recommend(Query(user=user, **{"time": NOW} | query))

    def ids(self, user, **query):
        return [item.id for item in self.ask(user, **query)]

    def scores(self, user, **query):
        return {item.id: item.score for item in self.ask(user, n=1000, **query)}


def lively_town(places=30, people=12, feedback=150, without=None, **sections):
    town, draw = Town(**sections), random.Random(1)
    for n in range(places):
        town.place(f"p{n}", draw.uniform(-3000, 3000), category=CATEGORIES[n % 3])
    for n in range(people):
        if f"u{n}" != without:
            town.person(f"u{n}", 100 * n, interests=[CATEGORIES[n % 3]])
    for n in range(people):
        if without not in (user := f"u{n}", other := f"u{(n + 1) % people}"):
            town.trusts(user, other, 0.9)
    for n in range(feedback):
        user, place = f"u{draw.randrange(people)}", f"p{draw.randrange(places)}"
        rating = draw.choice([None, 0.2, 0.7, 1.0])
        if user != without:
            town.visit(user, place, rating, NOW - 3600 * (feedback - n))
    return town


def check_ins(rows=900, seed=0):
    """People who mostly go on to a place near their last one."""
    draw = random.Random(seed)
    places = {
        f"p{n}": CityObject(
            id=f"p{n}", lat=LAT + 150 * n * METRE, lon=LON, category=CATEGORIES[n % 3]
        )
        for n in range(120)
    }
    at, visits = {f"u{n}": draw.randrange(120) for n in range(25)}, []
    for row in range(rows):
        user = draw.choice(list(at))
        at[user] = (at[user] + round(draw.gauss(0, 6))) % 120
        visits.append((user, f"p{at[user]}", NOW + 60 * row))
    return CheckIns(places, visits, [("u0", "u1"), ("u1", "u2"), ("u3", "u4")])
