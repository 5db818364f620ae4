from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smartsan.methods.communities import (
    CommunitySettings,
    cliques,
    influence_graphs,
    mobility_profiles,
    place_communities,
)
from smartsan.methods.communities.measures import internal_similarity
from smartsan.methods.communities.profiles import MEET
from smartsan.model.contacts import Trace
from smartsan.model.errors import InputError
from smartsan.model.stays import StayLog, check_in_ends

USERS, PLACES = tuple("abcde"), tuple("PQR")


def log(stays, users=USERS):
    user, place, start, length = np.array(stays, np.int64).reshape(-1, 4).T
    return StayLog(users, PLACES, user, place, start * 1.0, start + length * 1.0)


def trace(contacts):
    rows = sorted((time, *pair) for time, pair in contacts)
    time, a, b = np.array(rows, np.int64).reshape(-1, 3).T
    return Trace(USERS, a, b, time * 1.0, time + 0.5)


def by_definition(stays, contacts, lifetimes, first_hand):
    exposures = [(user, place, start + length) for user, place, start, length in stays]
    weights = Counter()
    for now, pair in sorted(contacts):
        inside = {p for u, p, start, length in stays if u in pair and 0 <= now - start <= length}
        for source, target in pair, pair[::-1]:
            since = now - lifetimes[source]
            counts = Counter(p for u, p, t in exposures if u == source and since <= t < now)
            for place in counts.keys() - inside:
                weights[PLACES[place], USERS[source], USERS[target]] += counts[place]
                exposures += [] if first_hand else [(target, place, now)]
    return weights


times, users = st.integers(0, 20), st.integers(0, 4)
stay_sets = st.sets(st.tuples(users, st.integers(0, 2), times, st.integers(0, 4)), max_size=14)
contact_sets = st.sets(
    st.tuples(times, st.sampled_from(list(combinations(range(5), 2)))), min_size=8, max_size=40
)


@given(stay_sets, contact_sets, st.lists(st.integers(1, 9), min_size=5, max_size=5), st.booleans())
def test_weights_follow_the_definition(stays, contacts, lifetimes, first_hand):
    own = dict(zip(USERS, lifetimes, strict=True))
    settings = CommunitySettings(lifetimes=own, first_hand=first_hand)
    graphs = influence_graphs(mobility_profiles(log(list(stays)), trace(contacts)), settings)
    found = {(p, u, v): w for p, graph in graphs.items() for u, v, w in graph.edges(data="weight")}
    assert found == by_definition(stays, contacts, lifetimes, first_hand)


def test_influence_ripples_on_but_not_within_one_instant():
    stays = log([(0, 0, 0, 1)])
    at_once = mobility_profiles(stays, trace([(5, (0, 1)), (5, (1, 2))]))
    in_turn = mobility_profiles(stays, trace([(5, (0, 1)), (6, (1, 2))]))
    assert list(influence_graphs(at_once)["P"].edges) == [("a", "b")]
    assert place_communities(in_turn, CommunitySettings(k=2)) == {"P": [set("abc")]}


@given(stay_sets)
def test_stays_that_overlap_are_contacts(stays):
    expected = {
        (min(u, v), max(u, v), moment)
        for (u, p, start, length), (v, q, begin, long) in combinations(stays, 2)
        for moment in range(max(start, begin), min(start + length, begin + long))
        if u != v and p == q
    }
    profiles = mobility_profiles(log(list(stays)))
    met = profiles[profiles.kind == MEET]
    assert expected == {
        (u, v, moment)
        for (start, _, u, v), end in zip(met, met.end, strict=True)
        for moment in range(int(start), int(end))
    }


def test_a_check_in_ends_at_the_same_users_next_one():
    user, time = np.array([0, 1, 0, 0, 0]), np.array([100.0, 110, 130, 130, 500])
    assert check_in_ends(user, time, 60).tolist() == [130, 170, 190, 190, 560]


@pytest.mark.parametrize("k", [3, 5, 200])
def test_200_people_who_go_on_together_are_one_community(k):
    names = [f"u{n}" for n in range(200)]
    stays = [(user, place, 10 * place, 5) for user in range(200) for place in (0, 1)]
    found = place_communities(mobility_profiles(log(stays, names)), CommunitySettings(k=k))
    assert found == {"P": [set(names)]}


def test_a_stadium_is_refused_with_its_name():
    stays = log([(user, 1, 0, 5) for user in range(4000)], [f"u{n}" for n in range(4000)])
    with pytest.raises(InputError, match="7,998,000 contacts, most at 'Q', and the limit is"):
        mobility_profiles(stays)


def test_internal_similarity_is_the_mean_jaccard_of_visited_places():
    visits = [(0, 0), (0, 1), (0, 1), (1, 1), (1, 2), (2, 0), (2, 1)]
    profiles = mobility_profiles(log([(*visit, n, 0) for n, visit in enumerate(visits)]))
    found = internal_similarity([{0, 1, 2}, {0, 2, 3}, {3, 4}], profiles)
    assert found == pytest.approx([(1 / 3 + 1 + 1 / 3) / 3, 1 / 3, 0])


def test_a_crowd_whose_weights_are_too_ragged_to_search_keeps_all_its_links(monkeypatch):
    monkeypatch.setattr(cliques, "MAX_CANDIDATES", 1_000_000)
    names = [f"u{n}" for n in range(120)]
    arrivals = np.random.default_rng(0).integers(0, 500, (120, 3))
    stays = [(u, p, 2000 * p + arrivals[u, p], 1000) for u in range(120) for p in range(3)]
    found = place_communities(mobility_profiles(log(stays, names)), CommunitySettings(k=5))
    assert found == {"P": [set(names)], "Q": [set(names)]}
