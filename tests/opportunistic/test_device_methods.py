"""A small case for each method, worked out on paper."""

import numpy as np
import pytest

from smartsan.methods.catalogue import catalogue
from smartsan.methods.opportunistic.catalogue import DEVICE_METHODS, device_method
from smartsan.methods.opportunistic.device import Outfit
from smartsan.methods.opportunistic.facts import Facts
from smartsan.methods.opportunistic.meeting import meet
from smartsan.model.errors import InputError

RATINGS = {
    "ann": {"a": 5, "b": 1},
    "bob": {"a": 4, "b": 2, "x": 5, "y": 1},
    "cat": {"a": 1, "b": 5, "x": 1, "y": 5},
    "dan": {"a": 5, "b": 3, "x": 4},
}


def town(method, data, scale=(1, 5), **settings):
    devices = {n: device_method(method, settings).device(n, Outfit(scale)) for n in data}
    for name, facts in data.items():
        devices[name].publish(facts.items() if isinstance(facts, dict) else facts)
    return devices


def play(devices, *pairs, seconds=20):
    for pair in pairs:
        a, b = pair.split()
        meet(devices[a], devices[b], seconds, 100_000)
    return devices


def ann_meets_all(devices):
    return play(devices, *(f"ann {other}" for other in devices if other != "ann"))["ann"]


def test_oppcf():
    # Means: ann 3, bob 3, cat 3, dan 4. Over a and b, ann correlates 1 with bob and dan, and -1
    # with cat. x: 3 + (2 + 0) / 2. y: only bob counts.
    opinions = ann_meets_all(town("oppcf", RATINGS)).opinions()
    assert (opinions["x"], opinions["y"]) == pytest.approx((4, 1))


def test_oppcf_counts_only_people_who_were_there_long_enough():
    devices = play(town("oppcf", RATINGS, together_s=30), "bob dan", "bob dan", "ann bob")
    assert "x" not in devices["ann"].opinions()
    assert play(devices, "ann bob")["ann"].opinions()["x"] == pytest.approx(5)


def test_mobhinter():
    # δ is 1 star. Affinities with ann: bob 1, cat 0, dan 1/2. x: 3 + (1·2 + ½·0) / 1½.
    near = ann_meets_all(town("mobhinter", RATINGS, delta=0.25, theta=0.5))
    nearer = ann_meets_all(town("mobhinter", RATINGS, delta=0.25, theta=0.6))
    assert near.opinions()["x"] == pytest.approx(3 + 4 / 3)
    assert nearer.opinions()["x"] == pytest.approx(5)


@pytest.mark.parametrize(
    ("method", "heard"),
    [
        ("mobhinter-own", {"ann"}),
        ("mobhinter-neighbours", {"ann", "bob"}),
        ("mobhinter-met", {"ann", "bob", "cat"}),
        ("mobhinter", {"ann", "bob", "cat", "eve"}),
    ],
)
def test_mobhinters_exchanges(method, heard):
    # bob is ann's neighbour, cat is someone she met, and eve is only cat's neighbour.
    devices = town(method, RATINGS | {"eve": RATINGS["cat"]})
    play(devices, "cat eve", "ann bob", "ann cat", "ann dan")
    assert set(devices["dan"].logs) == heard | {"dan"}


def test_a_new_rating_changes_whom_mobhinter_hands_on():
    data = {"ann": {}, "bob": {"a": 4}, "cat": {}}
    devices = play(town("mobhinter-neighbours", data), "ann bob", "ann cat")
    assert "bob" not in devices["cat"].logs
    devices["ann"].publish([("a", 4)])
    assert "bob" in play(devices, "ann cat")["cat"].logs


def test_differs():
    data = {
        "ann": {"a": 5},
        "bob": {"a": 4, "x": 5},
        "cat": {"a": 0, "x": 1},
        "dan": {"a": 3, "x": 3},
    }
    devices = town("differs", data, scale=(0, 5), alpha=0.1, exchange="all")
    play(devices, "ann bob", "ann cat", "ann dan")
    # Both means are 3, so dan is mass-like and gets the mean.
    assert devices["dan"].opinions()["x"] == pytest.approx(3)
    # ann is an individual. dan is left out, cat is a whole scale away, and bob says 2 + 1.
    assert devices["ann"].opinions()["x"] == pytest.approx(6)


def test_locpref_counts_profiles_received_more_often_than_the_mean():
    me = {"park/morning": 1, "bar/night": 0}
    data = {
        "ann": me,
        "bob": me | {"clinic/morning": 0, "shop/evening": 1},
        "fake": me | {"clinic/morning": 1, "shop/evening": 0},
    }
    devices = play(town("locpref-ind", data, scale=(0, 1)), "ann bob", "ann fake")
    assert devices["ann"].opinions()["clinic/morning"] == pytest.approx(0.5)
    play(devices, "ann bob")
    assert devices["ann"].reputations() == {"bob": 2, "fake": 1}
    assert devices["ann"].opinions()["clinic/morning"] == pytest.approx(0)


def test_d_set_counts_a_cached_profile_at_each_contact_without_sending_it_again():
    devices = town("locpref", {name: {"park/night": 1} for name in RATINGS}, scale=(0, 1))
    play(devices, "ann bob", "bob cat", "ann bob", "ann bob")
    assert devices["ann"].reputations() == {"bob": 3, "cat": 2}


def test_ice_habit():
    data = {
        "ann": [("1", "jazz"), ("1", "sax"), ("2", "jazz"), ("2", "sax"), ("2", "live")],
        "bob": [("3", "sax")],
        "cat": [("4", "live")],
    }
    # M[jazz, sax] = 2 and M[jazz, live] = 1.
    for k, addressed in (0, []), (1, ["bob"]), (5, ["bob", "cat"]):
        ann = ann_meets_all(town("ice-habit", data, k=k))
        known = Facts.of(ann.logs)
        assert known.tags == ["jazz", "live", "sax"]
        grown, matches = ann.address(known, np.array([[1.0, 0, 0]]))
        assert grown.tolist() == [[1, k > 1, k > 0]]
        assert [known.authors[n] for n in np.flatnonzero(matches[0])] == ["ann", *addressed]
    # At cat's end: item 3 has only sax, which brings jazz and live.
    cat = play(town("ice-habit", data, k=2), "ann bob", "ann cat")["cat"]
    assert cat.opinions()["3"] == 1


def test_p_pliers_and_its_baselines():
    held = {"ann": "14", "bob": "1234", "cat": "13", "dan": "35"}
    tag = {"1": "red", "2": "green", "3": "blue", "4": "grey", "5": "red"}
    data = {user: [(item, tag[item]) for item in items] for user, items in held.items()}
    # By users, 2 and 3 score 5/24. By tags, item 1 sends 1/2 to item 5.
    opinions = ann_meets_all(town("p-pliers", data)).opinions()
    assert [opinions[item] for item in "235"] == pytest.approx([5 / 48, 5 / 48, 1 / 4])
    # ann's cosine is 2/√8 with bob and 1/2 with cat.
    assert ann_meets_all(town("link-cf", data)).opinions()["3"] == pytest.approx(0.5**0.5 + 0.5)
    assert set(ann_meets_all(town("tag-expansion", data)).opinions()) == set("145")


def test_trust_gossip():
    # Every mean is 3, so there are no biases. With shrinkage 2, ann's reliability is
    # 1·2/(2+2) for bob and the opposite for cat. x: 3 + (½·2 − ½·−2) / (½ + ½ + doubt).
    data = {"ann": {"a": 5, "b": 1}, "eve": {"a": 1, "b": 5}}
    data |= {"bob": data["ann"] | {"x": 5, "y": 1}, "cat": data["eve"] | {"x": 1, "y": 5}}
    ann = ann_meets_all(town("trust-gossip", data, shrinkage=2, doubt=1))
    assert (ann.opinions()["x"], ann.opinions()["y"]) == pytest.approx((4, 2))
    # Declared trust in bob makes his reliability (2·1 + 2·1)/(2+2).
    ann.trust = {"bob": 1.0}
    assert ann.opinions()["x"] == pytest.approx(3 + 3 / 2.5)


def test_trust_gossip_neither_fetches_nor_uses_a_distrusted_source():
    devices = town("trust-gossip", RATINGS)
    devices["ann"].trust = {"cat": 0.0}
    ann = play(devices, "bob cat", "ann bob", "ann cat")["ann"]
    assert set(ann.logs) == {"ann", "bob"}
    ann.trust = {"bob": 0.0}
    assert ann.opinions() == {}


def test_trust_gossip_spends_a_small_budget_on_the_trusted_source():
    data = {name: {f"item{n}": 3 for n in range(20)} for name in ("bob", "cat", "dan")}
    devices = play(town("trust-gossip", data | {"ann": {}}), "bob cat", "bob dan")
    devices["ann"].trust = {"dan": 0.9}
    meet(devices["ann"], devices["bob"], 20, 600)
    assert {author for author, log in devices["ann"].logs.items() if log} == {"dan"}


def test_trust_gossip_waits_for_enough_second_hand_news():
    data = {"ann": {}, "bob": {}, "cat": {f"item{n}": 3 for n in range(10)}}
    devices = play(town("trust-gossip", data), "bob cat", "ann bob")
    for news, expected in (range(10, 11), 10), (range(11, 15), 15):
        devices["cat"].publish((f"item{n}", 3) for n in news)
        play(devices, "bob cat", "ann bob")
        assert len(devices["ann"].logs["cat"]) == expected


def test_a_later_rating_replaces_an_earlier_one():
    devices = town("oppcf", {name: RATINGS[name] for name in ("ann", "bob")})
    ann_meets_all(devices)
    devices["bob"].restate((RATINGS["bob"] | {"x": 1, "y": 5}).items())
    assert ann_meets_all(devices).opinions()["x"] == pytest.approx(1)


@pytest.mark.parametrize("name", DEVICE_METHODS)
def test_a_device_that_knows_nothing_has_no_opinion(name):
    assert device_method(name).device("ann").opinions() == {}


def test_every_method_is_listed_and_settings_are_checked():
    assert {m.name for m in catalogue() if m.tasks == ("contacts",)} == set(DEVICE_METHODS)
    with pytest.raises(InputError, match=r"thta: unknown key .*theta"):
        device_method("mobhinter", {"thta": 1})
