import numpy as np
import pytest

from small_cities import Town
from smartsan.methods.recommend import build_profile
from smartsan.methods.trust.similarity import similarity, unit
from smartsan.model.services import Service


def worked_example():
    """ψ = 0.3, similarity 0.5, and three raters."""
    town = Town(trust={"omega": 1}, ranker={"public_visits": True})
    town.place("s", tags=["a", "b", "c", "d"])
    town.person("u", interests=["A"])
    for rater, rating, trust in (("x", 1.0, 0.8), ("y", 0.2, 0.4), ("z", 0.6, 0.2)):
        town.person(rater)
        town.trusts("u", rater, trust)
        town.visit(rater, "s", rating)
    town.group("g", "u", "y")
    return town


@pytest.mark.parametrize(("method", "score"), [("smartsan-no-groups", 0.65), ("smartsan", 0.542)])
def test_equations_3_and_4(method, score):
    town = worked_example()
    town.visit("u", "s", 0.0)
    [item] = town.ask("u", method=method, include_visited=True)
    assert item.score == pytest.approx(score)
    assert sum(item.contributions) == pytest.approx(score)


def test_with_no_rater_the_providers_reputation_stands_in():
    town = Town(trust={"prior_weight": 0})
    town.place("shop", services=[Service(id="rated"), Service(id="unrated")])
    town.visit("x", "rated", 0.9)
    item = next(item for item in town.ask("u", method="smartsan") if item.id == "unrated")
    assert item.score == pytest.approx(0.7 * 0.9)
    assert "reputation" in item.reasons[0]


def test_services_near_the_groups_come_first_unless_poor():
    town = Town()
    town.person("u")
    town.group("g", "u")
    for name, metres, rating in (("near", 100, 0.6), ("poor", 100, 0.1), ("far", 9000, 1.0)):
        town.place(name, metres)
        town.visit("x", name, rating)
    assert town.ids("u", method="smartsan") == ["near", "far", "poor"]
    assert town.ids("u", method="smartsan-no-groups") == ["far", "near", "poor"]


def test_trust_mixes_reliability_and_reputation_by_the_users_omega():
    town = Town(trust={"prior_weight": 0})
    town.person("guide", services=[Service(id="tour")])
    town.person("u", omega=0.25)
    town.visit("x", "tour", 0.8)
    assert town.trust("user:u", "user:guide") == town.reputation("user:guide") == pytest.approx(0.8)
    town.trusts("u", "guide", 0.4)
    assert town.trust("user:u", "user:guide") == pytest.approx(0.25 * 0.4 + 0.75 * 0.8)
    assert town.trust("user:guide", "user:u") == 0.5


def test_reliability_grows_from_agreement_and_from_services():
    town = Town()
    town.place("kiosk")
    for n in range(5):
        for user, rating in (("u", 0.9), ("twin", 0.9), ("rival", 0.1)):
            town.visit(user, f"p{n}", rating)
    town.visit("u", "kiosk", 0.0)
    others = ["user:twin", "user:stranger", "user:rival", "object:kiosk"]
    matrix = town.trust_between(["user:u", "user:x", "object:kiosk"], others)
    twin, stranger, rival, kiosk = matrix[0]
    assert twin > stranger > rival and kiosk < town.reputation("object:kiosk")
    np.testing.assert_allclose(matrix[0], [town.trust("user:u", other) for other in others])
    np.testing.assert_allclose(matrix[1:], [[town.reputation(other) for other in others]] * 2)


def test_nobody_earns_a_reputation_by_rating_their_own_service():
    town = Town()
    town.person("guide", services=[Service(id="tour")])
    town.visit("guide", "tour", 1.0)
    assert town.reputation("user:guide") == 0.5


@pytest.mark.parametrize(("propagation", "trust"), [("none", 0.5), ("tidal", 0.9), ("mole", 0.9)])
def test_trust_may_reach_a_friends_friend(propagation, trust):
    town = Town(trust={"omega": 1, "propagation": propagation})
    town.trusts("a", "b", 0.8)
    town.trusts("b", "c", 0.9)
    assert town.trust("user:a", "user:c") == pytest.approx(trust)


def test_a_profile_follows_behaviour_and_keeps_what_was_stated():
    cafe, bar, gym = (Service(id=name, category=name) for name in ("Cafe", "Bar", "Gym"))
    history = [(cafe, None), (cafe, 1.0), (bar, 0.0), (gym, 1.0)]
    profile = build_profile({"Art": 0.8, "gym": 0}, history)
    assert profile == {"art": 0.8, "gym": 0, "cafe": 0.27}
    profile = unit(profile)
    assert similarity(profile, profile) == pytest.approx(1)
    assert similarity(profile, {}) == similarity(profile, {"bar": 1}) == 0
