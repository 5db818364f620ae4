import pickle
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from small_cities import LAT, LON, NOW, Town, lively_town
from smartsan.methods.city import spatial
from smartsan.model.services import Service


@pytest.mark.parametrize("scanned", [8, 6000])
def test_the_index_finds_the_nearest_as_points_come_go_and_move(monkeypatch, scanned):
    monkeypatch.setattr(spatial, "_SCANNED", scanned)
    index, points, draw = spatial.SpatialIndex(), {}, np.random.default_rng(0)
    for step in range(1500):
        slot = int(draw.integers(1, 80))
        if draw.random() < (0.3 if step < 1000 else 0.97):
            index.remove(slot)
            points.pop(slot, None)
        else:
            points[slot] = draw.random(3) * 1e6
            index.put(slot, points[slot])
        at = draw.random(3) * 1e6
        nearest = sorted(points, key=lambda slot: np.linalg.norm(points[slot] - at))[:5]
        assert sorted(index.nearest(at, 5)) == sorted(nearest)


def test_groups_are_found_by_place_and_by_member_after_changes():
    town = Town()
    for n in range(40):
        town.group(f"g{n:02}", "a")
    town.remove_group("g00")
    assert [group.id for group in town.groups_near(LAT, LON, 2)] == ["g01", "g02"]
    town.group("again", "b")
    town.group("g01", "b")
    assert len(town.groups_near(LAT, LON, 99)) == 40
    assert [group.id for group in town.groups_of("user:b")] == ["again", "g01"]
    assert len(town.groups_of("user:a")) == 38


@given(st.permutations([(1, 0.1), (2, None), (3, 0.9), (4, 0.3), (5, None)]))
def test_the_latest_rating_holds_in_whatever_order_feedback_comes(events):
    town, plain = Town(), Town()
    for each in (town, plain):
        each.place("p")
    for second, rating in events:
        town.visit("x", "p", rating, NOW - 10 + second)
    plain.visit("x", "p", 0.3)
    assert town.ratings_of("p") == {"x": 0.3}
    assert [feedback.rating for feedback in town.history("x")] == [0.1, None, 0.9, 0.3, None]
    assert town.scores("u") == pytest.approx(plain.scores("u"), abs=1e-4)


def test_a_service_that_comes_back_keeps_its_history():
    town = Town()
    town.visit("x", "tea", 1.0)
    town.place("van", services=[Service(id="tea"), Service(id="cake")])
    before = town.ask("u")
    town.place("van", services=[Service(id="cake")])
    assert town.ids("u") == ["cake"] and town.service("tea") is None
    town.place("cart", services=[Service(id="tea")])
    town.remove_object("van")
    assert town.ask("u") == before[:1]


def test_opening_hours_and_states_decide_what_is_offered():
    town = Town()
    town.place("day", opening_hours="09:00-17:00")
    town.place("busy", state="busy")
    town.place("offline", state="offline")
    nine = 1_800_000_000.0  # 09:00 in Salzburg
    assert town.ids("u", time=nine - 1) == town.ids("u", time=nine + 8 * 3600) == ["busy"]
    assert town.ids("u", time=nine) == ["day", "busy"]
    town.place("day", opening_hours="off")
    assert town.ids("u", time=nine) == ["busy"]


def test_erasing_a_user_leaves_their_id_nowhere():
    town = lively_town()
    town.person("secret-id", services=[Service(id="tour")], interests=["art"])
    town.trusts("secret-id", "u1")
    town.trusts("u1", "secret-id")
    town.visit("secret-id", "p1", 1.0)
    town.visit("secret-id", "p2", time=NOW - 12345.678)
    town.group("g", "secret-id", "u1")
    town.ranker.hint("secret-id", "p3", 1, "why")
    town.ask("secret-id")
    town.erase_user("secret-id")
    state = pickle.dumps(town)
    assert b"secret-id" not in state
    assert np.float64(NOW - 12345.678).tobytes() not in state
    assert np.array(NOW - 12345.678, ">f8").tobytes() not in state
    assert "tour" not in town.scores("u1") and town.trusted_by("u1") == {"u2": 0.9}


@pytest.mark.parametrize("places", [40, 900])
def test_the_order_of_arrival_changes_no_answer(places):
    def answers(seed):
        town, numbers = Town(), list(range(places))
        random.Random(seed).shuffle(numbers)
        for n in numbers:
            town.place(f"p{n}", 50 * (n % 5), category="cafe" if n % 7 else "art")
        town.person("u", interests=["art"])
        return town.ask("u", n=30), town.ask("nobody")

    assert answers(1) == answers(2)


def test_feedback_that_is_loaded_at_once_gives_the_same_advice():
    town, loaded = lively_town(), lively_town(feedback=0)
    entries = town.log.entries(town.log.rows())
    loaded.load_feedback(entries[:100])
    assert loaded.ask("u1") != town.ask("u1")
    loaded.load_feedback(entries[100:])
    assert [loaded.ask(user) for user in town.users] == [town.ask(user) for user in town.users]
