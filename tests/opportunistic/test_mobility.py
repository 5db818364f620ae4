from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smartsan.iot_sim.contacts import find_contacts, nearest_pairs
from smartsan.iot_sim.mobility import hcmm, random_waypoint, with_carriers, working_day
from smartsan.model.contacts import merge_sightings
from smartsan.model.times import DAY, HOUR

MODELS = [random_waypoint, hcmm, working_day]


@pytest.mark.parametrize("model", MODELS)
def test_nobody_jumps_and_the_seed_decides_all(model):
    times = np.arange(0, DAY, 30)
    one, again, other = (model(20, DAY, seed).positions(times) for seed in (1, 1, 2))
    steps = np.linalg.norm(np.diff(one, axis=0), axis=2)
    assert 0 < steps.max() <= 30 * (12 if model is working_day else 1.4) + 1e-6
    assert np.array_equal(one, again)
    assert not np.array_equal(one, other)


@pytest.mark.parametrize("model", MODELS)
def test_the_index_finds_the_contacts_that_comparing_all_pairs_finds(model):
    movement = with_carriers(model(12, 10 * HOUR, 3, side_m=200), kiosks=1, buses=1)
    times = np.arange(0, movement.duration, 60)
    xy = movement.positions(times)
    near = np.triu(np.linalg.norm(xy[:, :, None] - xy[:, None], axis=3) <= 15, 1)
    step, a, b = np.nonzero(near)
    expected = merge_sightings(movement.nodes, a, b, times[step], times[step] + 60)
    assert len(expected) > 20
    assert list(find_contacts(movement, 15, 60)) == list(expected)


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1, max_size=12))
def test_nearest_pairs(points):
    xy = np.array(points, dtype=float)
    pairs = combinations(range(len(xy)), 2)
    in_range = [[i, j] for i, j in pairs if np.hypot(*(xy[i] - xy[j])) <= 2.5]
    assert nearest_pairs(xy, 2.5, 12).tolist() == in_range


def test_in_a_crowd_each_meets_its_nearest():
    assert nearest_pairs(np.array([[0.0, 0], [1, 0], [3, 0]]), 9, 1).tolist() == [[0, 1], [1, 2]]


def test_a_working_day_is_home_then_office_then_home():
    city = working_day(60, 2 * DAY, 1)
    stays = city.stays
    for hour, kind in (3, "home"), (13, "office"), (27, "home"), (37, "office"):
        now = (stays.enter <= hour * HOUR) & (hour * HOUR < stays.leave)
        assert sorted(stays.node[now]) == list(range(60))
        assert all(city.places[place].startswith(kind) for place in stays.place[now])
        away = city.positions([hour * HOUR])[0, stays.node[now]] - city.place_xy[stays.place[now]]
        assert np.abs(away).max() <= 20
    assert any(city.places[place].startswith("leisure") for place in stays.place)


def test_hcmm_keeps_most_contacts_inside_a_community():
    def inside(model):
        trace = find_contacts(model(60, 4 * HOUR, 1))
        return np.mean(trace.a % 4 == trace.b % 4)

    assert inside(hcmm) > 0.6 > 0.4 > inside(random_waypoint)


def test_kiosks_stand_still_and_buses_move():
    movement = with_carriers(working_day(30, HOUR, 1), kiosks=1, buses=1)
    kiosk, bus = np.ptp(movement.positions(range(0, 3600, 60)), axis=0)[-2:]
    assert movement.nodes[-2:] == ("kiosk-0", "bus-0")
    assert kiosk.max() == 0 < bus.min()
