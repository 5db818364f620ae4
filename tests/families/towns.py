"""Small cities for the families' tests."""

import numpy as np

from smartsan.methods.city import City
from smartsan.methods.recommend import Ranker
from smartsan.methods.recommend.registry import make_scorer
from smartsan.model.feedback import Feedback
from smartsan.model.parameters import Parameters, RankerSettings
from smartsan.model.recommendations import Query
from smartsan.model.services import CityObject
from smartsan.model.users import Trust


def town(places=(), **ranker):
    """`places` are ids, or map ids to further fields."""
    city = City(Parameters(ranker=RankerSettings(**ranker)))
    for place in places:
        fields = places[place] if isinstance(places, dict) else {}
        city.put_object(CityObject(**{"id": place, "lat": 50.0, "lon": 0.0} | fields))
    return city


def tell(city, user, places, rating=None, time=None):
    for place in places:
        city.add_feedback(Feedback(user=user, service=place, rating=rating, time=time))


def trust(city, user, other, value=1.0):
    city.set_trust(Trust(user=user, other=other, value=value))


def scores(city, method, user, **query):
    """By id, the best first."""
    items = Ranker(city).recommend(Query(user=user, method=method, n=1000, **query))
    return {item.id: item.score for item in items}


def predict(city, method, pairs, time=None):
    scorer = make_scorer(city, method, "ratings") if isinstance(method, str) else method
    people = np.array([city.people.find(pair[0]) for pair in pairs])
    services = np.array([city.services.find(pair[1]) for pair in pairs])
    return scorer.predict(people, services, time and np.full(len(pairs), float(time)))
