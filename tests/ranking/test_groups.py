import random

import pytest
from hypothesis import given, note, settings
from hypothesis import strategies as st

from small_cities import CATEGORIES, LAT, LON, Town
from smartsan.evaluation.replay import GroupRounds
from smartsan.methods.groups import plan, review
from smartsan.model.positions import distance_m


def settle(town, rounds=None):
    """The groups' members, once a whole round has passed with nothing to do."""
    rounds = rounds or GroupRounds(town)
    owners = [f"user:{user}" for user in town.users] + [f"object:{o}" for o in town.objects]
    for _ in range(30):
        acted = [rounds.act(owner) for owner in owners]
        if not any(acted):
            return sorted(
                sorted(m.partition(":")[2] for m in g.members) for g in town.groups.values()
            )
    pytest.fail("the groups never settled")


def test_strangers_group_by_place_and_again_when_they_move():
    town = Town()
    for name, metres in (("a", 0), ("b", 300), ("c", 9000), ("d", 9200)):
        town.person(name, metres)
    town.place("kiosk", 100)
    town.place("remote", 50_000)
    assert settle(town) == [["a", "b", "kiosk"], ["c", "d"]]
    town.person("b", 9100)
    assert settle(town) == [["a", "kiosk"], ["b", "c", "d"]]
    town.person("a", 9100)
    assert settle(town) == [["a", "b", "c", "d"]]


def test_of_two_lone_founders_only_one_moves():
    town = Town()
    for name in "ab":
        town.person(name)
        town.group(f"g{name}", name)
    groups = list(town.groups.values())
    a, b = (plan(town, f"user:{n}", town.groups_of(f"user:{n}"), groups) for n in "ab")
    assert not a.join and [(join.group, join.instead_of) for join in b.join] == [("ga", "gb")]


def test_new_interests_lead_to_another_group():
    town = Town(groups={"max_groups": 1})
    for name, interest in zip("abcde", ["art"] * 3 + ["food"] * 2, strict=True):
        town.person(name, interests=[interest])
    town.group("art", *"abc")
    town.group("food", *"de")
    assert settle(town) == [list("abc"), list("de")]
    town.person("c", interests=["Food"])
    assert settle(town) == [list("ab"), list("cde")]
    assert [town.groups[name].topic for name in ("art", "food")] == ["art", "food"]


def test_a_member_who_lost_the_groups_trust_is_dismissed_and_refused():
    town = Town()
    for name in "abc":
        town.person(name)
    town.group("g", *"abc")
    town.trusts("a", "c", 0)
    town.trusts("c", "a", 0)
    assert not review(town, town.groups["g"]).dismissed
    town.trusts("b", "c", 0)
    verdict = review(town, town.groups["g"])
    assert verdict.dismissed == (("user:c", "does not have the group's trust"),)
    again = review(town, verdict.group, "user:c")
    assert not again.admitted and "trust" in again.reason and not again.dismissed


@pytest.mark.parametrize("full_refuses", [False, True])
def test_a_full_group_keeps_its_best_or_refuses(full_refuses):
    town = Town(groups={"k_max": 2, "full_refuses": full_refuses})
    for name in "abcd":
        town.person(name)
    town.group("g", "a", "b")
    assert review(town, town.groups["g"], "user:d").reason == "the group is full"
    for truster, other in ("ac", "bc", "ba"):
        town.trusts(truster, other)
    verdict = review(town, town.groups["g"], "user:c")
    assert verdict.group.members == ("user:a", "user:b" if full_refuses else "user:c")
    assert review(town, verdict.group, "user:a").admitted


def test_an_interest_that_grows_in_lower_case_is_still_a_valid_topic():
    town = Town()
    town.person("a", interests=["ß" * 200])
    settle(town)
    [group] = town.groups.values()
    assert type(group)(**group.model_dump()).topic == "s" * 256


def test_a_centre_is_not_its_only_members_position():
    town = Town()
    town.person("a")
    settle(town)
    [group] = town.groups.values()
    assert 10 < distance_m(LAT, LON, group.lat, group.lon) < 400


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(2, 6), st.integers(1, 3), st.booleans())
def test_any_town_settles_within_its_limits(seed, k_max, max_groups, full_refuses):
    limits = {"k_max": k_max, "max_groups": max_groups, "full_refuses": full_refuses}
    town, draw = Town(groups=limits | {"max_objects": 1}), random.Random(seed)
    for n in range(14):
        town.person(f"u{n}", draw.uniform(0, 5000), interests=[draw.choice(CATEGORIES)])
        town.trusts(f"u{draw.randrange(14)}", f"u{draw.randrange(14)}", draw.choice([0, 1]))
    for n in range(3):
        town.place(f"o{n}", draw.uniform(0, 5000))
    note(f"{seed=} {limits}")
    for members in settle(town):
        users = [member for member in members if member in town.users]
        assert 1 <= len(users) <= k_max and len(members) - len(users) <= 1
    assert all(1 <= len(town.groups_of(f"user:{user}")) <= max_groups for user in town.users)
