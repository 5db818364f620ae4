import pytest
from hypothesis import given
from hypothesis import strategies as st

from smartsan.model.positions import distance_m
from smartsan.platform.nearby import Nearby

points = st.tuples(
    st.integers(-9, 9).map(lambda x: x * 10), st.integers(-6, 6).map(lambda x: x * 30)
)


@given(
    st.lists(st.tuples(st.sampled_from("abcdefgh"), st.none() | points)), points, st.integers(0, 9)
)
def test_it_finds_what_a_plain_search_finds(changes, centre, count):
    nearby, plain = Nearby(), {}
    for key, point in changes:
        if point:
            nearby.put(key, *point)
            plain[key] = point
        elif plain.pop(key, None):
            nearby.remove(key)
    radius = 7_654_321
    distances = sorted(d for at in plain.values() if (d := distance_m(*centre, *at)) <= radius)
    total, found = nearby.nearest(*centre, radius, count)
    assert total == len(distances)
    assert [metres for metres, _ in found] == pytest.approx(distances[:count], abs=0.01)
    for metres, key in found:
        assert metres == pytest.approx(distance_m(*centre, *plain[key]), abs=0.01)
