"""Every method, kept alive through any run of events, against one built afresh."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from families.towns import tell, town, trust
from smartsan.methods.listed.families import METHODS
from smartsan.methods.recommend import Ranker
from smartsan.model.recommendations import Query
from smartsan.model.services import CityObject, Service
from smartsan.model.users import User

RANKING = [m.name + "usg" * m.name.endswith(":") for m in METHODS if "places" in m.tasks]
users, places = st.sampled_from("uvwx"), st.sampled_from("abcde")
units, times = st.sampled_from([0.0, 0.6, 1.0]), st.sampled_from([None, 4e4, 2.5e5])


def offer(city, place, kind):
    city.put_object(CityObject(id=place, lat=50 + ord(place) / 1e3, lon=0, category=kind))


def teach(city, user):
    city.put_user(User(id=user, services=[Service(id=f"{user}'s class", tags=["art"])]))


feedback = st.tuples(st.just(tell), users, places, st.none() | units, times)
events = st.one_of(
    feedback,
    feedback,
    st.tuples(st.just(trust), users, users, units),
    st.tuples(st.just(offer), places, st.sampled_from([None, "art", "bar"])),
    st.tuples(st.just(teach), st.sampled_from("vw")),
    st.tuples(st.just(lambda city, place: city.remove_object(place)), places),
    st.tuples(st.just(lambda city, user: city.erase_user(user)), users),
)


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
@pytest.mark.parametrize("method", RANKING)
@settings(max_examples=4)
@given(history=st.lists(events, min_size=15, max_size=25))
def test_a_running_method_answers_as_a_fresh_one(method, history):
    city = town("ab", methods={"prefilter:": {"least_rows": 1, "least_own": 1}})
    ranker, query = Ranker(city), Query(user="u", method=method, time=4e4, include_visited=True)
    for n, (event, *details) in enumerate(history):
        if n % 6 == 0:
            ranker.recommend(query)
        event(city, *details)
    running, fresh = (
        {item.id: item.score for item in r.recommend(query)} for r in (ranker, Ranker(city))
    )
    assert running.keys() == {service.id for service in city.services.details.values()}
    assert all(map(math.isfinite, running.values()))
    assert running == pytest.approx(fresh, abs=0.02)
