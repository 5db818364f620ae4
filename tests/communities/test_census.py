import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smartsan.methods.communities import (
    CommunitySettings,
    census,
    mobility_profiles,
    place_communities,
    profiles,
)
from smartsan.methods.communities.census import Census
from smartsan.model.stays import StayLog, check_in_ends

SETTINGS = CommunitySettings(k=2, threshold=2, stay=10, lifetime=30)


def update(live, now):
    return [(c.kind, c.place, *c.after) for step in live.update(now) for c in step]


def as_sets(structure):
    return {place: set(found) for place, found in structure.items()}


@given(st.integers(0, 10_000), st.sampled_from([0, 0, 25]), st.sampled_from([1, 7, 500]))
def test_check_ins_as_they_come_give_what_their_file_gives(seed, lateness, period):
    random = np.random.default_rng(seed)
    user, place, time = random.integers(0, (9, 4, 120), (70, 3)).T
    arrival, live = time + random.integers(0, lateness + 1, 70), Census(SETTINGS, 1000)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(census, "_ROWS_AT_ONCE", 20)
        for now in range(period, 160 + period, period):
            for row in np.flatnonzero((now - period <= arrival) & (arrival < now)):
                live.visit("abcdefghi"[user[row]], "PQRS"[place[row]], float(time[row]))
            update(live, now)
    ends = check_in_ends(user, time * 1.0, 10)
    stays = StayLog("abcdefghi", "PQRS", user, place, time * 1.0, ends)
    expected = place_communities(mobility_profiles(stays), SETTINGS)
    assert as_sets(live.structure()) == as_sets(expected)


def chain(memory=100):
    live = Census(SETTINGS.model_copy(update={"threshold": 1}), memory)
    live.visit("ann", "cafe", 0)
    live.contact("ann", "ben", 20)
    live.contact("ben", "cat", 30)
    return live


def test_changes_are_told_once_even_after_a_late_row():
    live = chain()
    assert update(live, 25) == [("birth", "cafe", {"ann", "ben"})]
    live.visit("dan", "park", 3)
    assert update(live, 40) == [("growth", "cafe", {"ann", "ben", "cat"})]


def test_a_forgotten_user_is_gone_at_once_and_stays_gone():
    live = chain()
    update(live, 40)
    live.forget("cat")
    assert live.communities("cafe") == [{"ann", "ben"}]
    live.visit("cat", "park", 3)
    update(live, 50)
    assert live.structure() == {"cafe": [{"ann", "ben"}]}


def test_only_the_newest_rows_are_kept():
    live = chain(memory=4)
    update(live, 40)
    for time in 50, 60, 70:
        live.visit("dan", "park", time)
    update(live, 80)
    assert live.structure() == {}


def test_a_crowd_past_the_limit_costs_old_rows_and_the_census_goes_on(monkeypatch):
    monkeypatch.setattr(profiles, "MAX_CONTACTS", 100)
    live = chain()
    for fan in range(20):
        live.visit(f"fan{fan}", "stadium", -100)
    update(live, 40)
    assert (live.overflows, live.communities("cafe")) == (1, [{"ann", "ben", "cat"}])
