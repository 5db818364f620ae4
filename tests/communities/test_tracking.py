from collections import Counter
from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smartsan.methods.communities import CommunitySettings, growing, k_clique_communities
from smartsan.methods.communities.links import Links
from smartsan.methods.communities.tracking import Tracker


def links(rows):
    place, source, target, weight = np.array(rows, np.int64).reshape(-1, 4).T
    return Links.of(place, source, target, weight * 1.0)


def add(tracker, pairs, weight=1):
    changes = tracker.update(links([(0, a, b, weight) for a, b in pairs]))
    return sorted((c.kind, in_order(c.before), in_order(c.after)) for c in changes)


def in_order(communities):
    return sorted(map(sorted, communities))


def fresh(weights, place, tracker):
    strong = [key[1:] for key, w in weights.items() if key[0] == place and w >= tracker.threshold]
    return in_order(k_clique_communities(nx.DiGraph(strong), tracker.settings.k))


@given(
    seed=st.integers(0, 10_000),
    k=st.integers(2, 5),
    threshold=st.sampled_from([None, None, 1, 3]),
    batch=st.sampled_from([1, 3, 25]),
    small=st.sampled_from([0, 0, 2000]),
)
def test_the_tracked_result_always_equals_a_fresh_computation(seed, k, threshold, batch, small):
    random, weights = np.random.default_rng(seed), Counter()
    tracker = Tracker(CommunitySettings(k=k, threshold=threshold))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(growing, "SMALL_GRAPH", small)
        for size in [60 * k, *[batch] * 20]:
            before = {place: set(tracker.communities(place)) for place in (0, 1)}
            if size == batch and random.random() < 0.05:
                gone = int(random.integers(16))
                weights = Counter({key: w for key, w in weights.items() if gone not in key[1:]})
                changes = tracker.forget(gone)
            else:
                rows = random.integers((0, 0, 0, 1), (2, 16, 16, 5), (size, 4)).tolist()
                rows = [row for row in rows if row[1] != row[2]]
                for *key, weight in rows:
                    weights[tuple(key)] += weight
                changes = tracker.update(links(rows))
            for place in 0, 1:
                assert in_order(tracker.communities(place)) == fresh(weights, place, tracker)
                now = set(tracker.communities(place))
                told = [change for change in changes if change.place == place]
                assert now - before[place] <= {c for change in told for c in change.after}
                assert before[place] - now <= {c for change in told for c in change.before}


@pytest.mark.parametrize("k", [2, 3, 4])
def test_a_large_graph_takes_in_links_without_being_percolated_again(k, monkeypatch):
    edges = np.array(nx.powerlaw_cluster_graph(800, 5, 0.7, seed=k).edges)
    np.random.default_rng(k).shuffle(edges)
    tracker = Tracker(CommunitySettings(k=k, threshold=1))
    add(tracker, edges[:3500])
    monkeypatch.setattr(growing.Growing, "__init__", None)
    for part in np.array_split(edges[3500:], 12):
        add(tracker, part)
    expected = k_clique_communities(nx.DiGraph(edges.tolist()), k)
    assert in_order(tracker.communities(0)) == in_order(expected)


def test_a_crowd_is_tracked():
    tracker = Tracker(CommunitySettings(k=5, threshold=1))
    add(tracker, permutations(range(200), 2))
    grown = add(tracker, [(200, member) for member in range(4)])
    assert grown == [("growth", [list(range(200))], [list(range(201))])]


def test_births_growth_and_merges():
    tracker = Tracker(CommunitySettings(threshold=2))
    assert add(tracker, [(0, 1), (1, 2), (0, 2)]) == []
    assert add(tracker, [(0, 1), (1, 2), (0, 2)]) == [("birth", [], [[0, 1, 2]])]
    assert add(tracker, [(2, 3), (3, 4), (2, 4)], 2) == [("birth", [], [[2, 3, 4]])]
    assert add(tracker, [(1, 3)], 2) == [("merge", [[0, 1, 2], [2, 3, 4]], [[0, 1, 2, 3, 4]])]
    assert add(tracker, [(0, 3)], 2) == []
    assert add(tracker, [(5, 0), (5, 1)], 2) == [("growth", [[*range(5)]], [[*range(6)]])]


def test_a_rising_threshold_splits_and_kills():
    tracker = Tracker(CommunitySettings(fraction=0.5))
    wings = [(0, 1), (1, 2), (0, 2), (2, 3), (3, 4), (2, 4)]
    add(tracker, [*wings, (1, 3), *combinations((7, 8, 9), 2)])
    assert (tracker.threshold, len(tracker.communities(0))) == (1, 2)
    assert add(tracker, wings) == [
        ("death", [[7, 8, 9]], []),
        ("split", [[0, 1, 2, 3, 4]], [[0, 1, 2], [2, 3, 4]]),
    ]
    assert tracker.threshold == 2


def test_the_threshold_moves_only_when_the_link_fraction_leaves_its_range():
    tracker = Tracker(CommunitySettings(fraction=0.7, tolerance=0.1))
    tracker.update(links([(0, 0, n, n) for n in range(1, 101)]))
    assert tracker.threshold == 31
    tracker.update(links([(0, 1, n, 1) for n in range(2, 12)]))
    assert tracker.threshold == 31
    tracker.update(links([(0, 2, n, 1) for n in range(3, 13)]))
    assert (tracker.threshold, tracker.weights.fraction(17)) == (17, 0.7)


def test_the_first_update_takes_the_highest_threshold_that_suits():
    tracker = Tracker(CommunitySettings())
    strong = [(place, a, b, 4) for place in (0, 1) for a, b in combinations(range(3), 2)]
    tracker.update(links([*strong, (0, 3, 0, 1), (0, 3, 1, 1)]))
    assert (tracker.threshold, tracker.held_fraction, tracker.balanced) == (4, 0.75, True)


def test_without_a_threshold_that_suits_every_link_is_strong():
    tracker = Tracker(CommunitySettings())
    tracker.update(links([(0, 0, 1, 4), (0, 1, 2, 4), (0, 0, 2, 2)]))
    assert (tracker.threshold, tracker.balanced, tracker.structure()) == (
        2,
        False,
        {0: [{0, 1, 2}]},
    )
