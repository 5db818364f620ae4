import pytest

from small_cities import LAT, LON, METRE, NOW, Town, lively_town
from smartsan.formats.objects import read_objects
from smartsan.model.errors import InputError
from smartsan.model.feedback import Feedback
from smartsan.model.positions import Position
from smartsan.model.services import Service
from smartsan.model.times import DAY, HOUR


@pytest.fixture
def twins():
    """Two places that differ in nothing, and so come as a, b."""
    town = Town()
    town.place("a", 200)
    town.place("b", 200)
    town.person("u")
    return town


def test_a_newcomer_gets_nearby_sights_and_a_trusted_low_rating_lowers_one(shared):
    town = Town()
    for sight in read_objects([shared / "data/salzburg/Tourism.geojson"]):
        town.put_object(sight)
    town.person("u")
    town.move_user("u", Position(lat=47.7982, lon=13.0466, time=NOW))
    noon = NOW + 3 * HOUR
    before = town.ask("u", time=noon)
    assert len(before) == 10 and all(item.distance_m < 400 for item in before)
    town.trusts("u", "friend")
    town.visit("friend", before[0].id, 0.1, noon)
    after = town.ask("u", n=200, time=noon)
    lowered = next(item for item in after if item.id == before[0].id)
    assert after.index(lowered) >= 2 and "rated low by people you trust" in str(lowered.reasons)


@pytest.mark.parametrize("mutual", [False, True])
def test_a_peers_low_rating_outweighs_their_visits(twins, mutual):
    twins.trusts("u", "peer")
    twins.trusts("peer", "u", float(mutual))
    twins.visit("peer", "a")
    twins.visit("peer", "a", 0.4)
    twins.visit("peer", "a", time=NOW)
    assert twins.ids("u") == ["b", "a"]


@pytest.mark.parametrize("method", ["default", "smartsan"])
@pytest.mark.parametrize(
    ("mates", "raters", "friends", "shows"),
    [
        (1, 1, False, False),
        (5, 5, False, False),
        (9, 2, False, False),
        (6, 3, False, True),
        (1, 1, True, True),
    ],
)
def test_a_mates_rating_does_not_say_that_they_are_near(method, mates, raters, friends, shows):
    def scores(together):
        town, people = Town(), [f"m{n}" for n in range(mates)]
        town.place("p", 100)
        town.person("eve")
        town.visit("other", "p", 0.0)
        for name in people:
            town.person(name)
        for name in people[:raters]:
            town.visit(name, "p", 1.0)
        town.trusts("eve", "m0", 0.9)
        town.trusts("m0", "eve", 0.9 * friends)
        town.group("g", "eve", *people * together)
        return town.scores("eve", method=method)

    assert (scores(True)["p"] > scores(False)["p"]) if shows else (scores(True) == scores(False))


def test_declared_trust_decides_whose_rating_counts(twins):
    twins.visit("x", "b", 1.0)
    twins.visit("y", "a", 1.0)
    assert twins.ids("u") == ["a", "b"]
    twins.trusts("u", "x")
    assert twins.ids("u") == ["b", "a"]


@pytest.mark.parametrize("filler", [0, 1000])
def test_a_stated_interest_is_worth_a_walk(filler):
    town = Town()
    for n in range(filler):
        town.place(f"p{n}", 150 + n / 10, category="bar")
    town.place("bar", 150, category="bar")
    town.place("gallery", 500, category="Museum", tags=["ART"])
    town.person("u", interests=["Art", "jazz"])
    best = town.ask("u")[0]
    assert best.id == "gallery" and "matches your interest in art" in best.reasons


def test_a_stale_position_counts_for_less():
    town = Town()
    town.place("near", 100)
    town.place("far", 3000)
    town.person("u")
    fresh, stale = town.scores("u"), town.scores("u", time=NOW + 3 * DAY)
    assert fresh["near"] - fresh["far"] > 2 * (stale["near"] - stale["far"]) > 0
    assert town.ids("u", lat=LAT + 3000 * METRE, lon=LON) == ["far", "near"]


def test_trends_and_the_time_of_day_count(twins):
    for day in range(1, 15):
        twins.visit(f"early{day}", "a", time=NOW - day * DAY)
        twins.visit(f"late{day}", "b", time=NOW - day * DAY + 10 * HOUR)
    assert twins.ids("u") == ["a", "b"]
    assert twins.ids("u", time=NOW + 10 * HOUR) == ["b", "a"]
    for n in range(20):
        twins.visit(f"fan{n}", "b", time=NOW - 60)
    assert twins.ids("u") == ["b", "a"]


def test_a_new_place_gets_its_chance_for_a_while():
    town = lively_town()
    town.place("new", 100, category="Museum")
    town.person("visitor", 100, interests=["museum"])
    best = town.ask("visitor")[0]
    assert best.id == "new" and "new in the city" in best.reasons
    later = next(
        item for item in town.ask("visitor", n=99, time=NOW + 90 * DAY) if item.id == "new"
    )
    assert "new in the city" not in later.reasons


def test_a_reasons_contribution_is_what_the_score_loses_without_it():
    whole = lively_town().ask("u1")[0]
    without = lively_town(ranker={"methods": {"default": {"without": ["interests"]}}}).scores("u1")
    added = whole.contributions[whole.reasons.index("matches your interest in museum")]
    assert whole.score - without[whole.id] == pytest.approx(added, abs=0.001)
    assert list(whole.contributions[:2]) == sorted(whole.contributions[:2], reverse=True)


def test_a_hint_lifts_a_place_with_its_reason_until_it_ends(twins):
    twins.ranker.hint("u", "b", 1, "a concert tonight", until=NOW + 60)
    assert "a concert tonight" in twins.ask("u")[0].reasons
    assert twins.ids("other") == twins.ids("u", time=NOW + 60) == ["a", "b"]


def test_pages_cover_a_large_city_once_in_falling_order():
    town = lively_town(places=700)
    items = [item for page in range(8) for item in town.ask("u1", n=100, offset=100 * page)]
    unvisited = set(town.objects) - {feedback.service for feedback in town.history("u1")}
    assert sorted(item.id for item in items) == sorted(unvisited)
    assert [item.score for item in items] == sorted((item.score for item in items), reverse=True)


def test_it_learns_what_this_city_cares_about_and_not_from_arrivals():
    town = Town()
    for n in range(40):
        town.place(f"p{n}", 100 * n, category="art" if n % 10 == 9 else "bar")
    before = town.ranker.learned()["default"]["weights"]
    for n in range(160):
        chosen = 10 * (n % 4) + 9
        town.person(f"u{n}", 100 * chosen, interests=["art"])
        town.ranker.learn(Feedback(user=f"u{n}", service=f"p{chosen}", time=NOW))
    after = town.ranker.learned()["default"]["weights"]
    assert after["interests"][2] > before["interests"][2]
    assert after["next door"] == before["next door"]


def test_a_closed_circle_of_fakes_weighs_less_than_a_few_independent_visitors(twins):
    for n in range(60):
        twins.visit(f"honest{n}", "b" if n < 8 else "elsewhere")
    for n in range(40):
        twins.trusts(f"fake{n}", f"fake{(n + 1) % 40}")
        twins.trusts(f"fake{n}", "honest0")
    for n in range(40):
        for _ in range(3):
            twins.visit(f"fake{n}", "a")
    assert twins.ids("u") == ["b", "a"]


@pytest.mark.parametrize("name", ["nope", "os:system", "prefilter:os:system", "mean"])
def test_a_request_can_name_only_a_listed_method(twins, name):
    with pytest.raises(InputError, match=r"choose from|plain method"):
        twins.ask("u", method=name)


def test_a_persons_service_says_nothing_of_where_they_are():
    def answers(guide_north_m):
        town = lively_town(places=500)
        town.person("guide", guide_north_m, services=[Service(id="tour", category="Museum")])
        return town.ask("u1", n=1000)

    [tour] = [item for item in answers(0) if item.id == "tour"]
    assert (tour.lat, tour.lon, tour.distance_m) == (None, None, None)
    assert answers(0) == answers(20_000)


@pytest.mark.parametrize("size", [2, 3, 4, 5, 8])
def test_one_sided_trust_groups_and_a_copied_history_follow_nobody(size):
    def scores(visitor):
        town, group = Town(), ["stalker", "victim", *(f"m{n}" for n in range(size - 2))]
        for name in ("shared", "secret", "other"):
            town.place(name, 100)
        for user in group:
            town.person(user)
            town.visit(user, "shared")
        town.visit("bystander", "shared")
        town.group("g", *group)
        town.trusts("stalker", "victim")
        town.visit("m0", "secret")
        town.visit(visitor, "secret")
        return town.scores("stalker")

    assert scores("victim") == pytest.approx(scores("bystander"), abs=1e-5)


def test_where_people_went_next_shows_only_for_three_or_more(twins):
    twins.place("start")
    twins.visit("u", "start")
    for n in range(3):
        assert twins.ids("u") == ["a", "b"]
        for user, stop, place in ((f"x{n}", "start", "b"), (f"y{n}", f"other{n}", "a")):
            twins.place(stop, state="open" if stop == "start" else "closed")
            twins.visit(user, stop)
            twins.visit(user, place)
    assert twins.ids("u") == ["b", "a"]
    twins.erase_user("x0")
    twins.erase_user("y0")
    assert twins.ids("u") == ["a", "b"]


def test_a_mutual_tie_and_a_crowd_of_group_mates_do_show(twins):
    twins.visit("x", "b")
    twins.visit("y", "a")
    twins.trusts("u", "x")
    assert twins.ids("u") == ["a", "b"]
    twins.trusts("x", "u")
    assert "friends of yours have been there" in twins.ask("u")[0].reasons
    twins.trusts("x", "u", 0)
    for n in range(6):
        twins.person(f"m{n}")
        twins.visit(f"m{n}", "b" if n < 3 else "elsewhere")
        twins.visit(f"s{n}", "a" if n < 3 else "elsewhere")
    assert twins.ids("u") == ["a", "b"]
    twins.group("g", "u", *(f"m{n}" for n in range(6)))
    assert twins.ids("u") == ["b", "a"]


def test_a_pinned_hint_comes_third_and_on_no_other_page():
    town = lively_town()
    order = town.ids("u1", n=99)
    town.ranker.hint("u1", order[-1], 0, "a fair today", pin=True)
    pages = [item for offset in range(len(order)) for item in town.ask("u1", n=1, offset=offset)]
    assert [item.id for item in pages] == [*order[:2], order[-1], *order[2:-1]]
    assert pages[2].reasons == ("a fair today",)


def test_a_far_place_that_moves_next_door_is_found_from_the_same_spot():
    town = Town()
    for n in range(600):
        town.place(f"p{n}", 100 + 50 * n)
    town.person("ann")
    assert town.ids("ann")[0] == "p0"
    town.place("p599", 1)
    assert town.ids("ann")[0] == "p599"
    town.place("p598", 9000, category="Zoo")
    assert "p598" not in town.ids("ann")
    assert town.ids("ann", category="zoo") == ["p598"]


def test_places_with_no_category_are_not_of_one_kind():
    town = Town()
    town.place("cafe", 300, category="cafe")
    for name in ("seen", "unseen"):
        town.place(name, 200)
    town.visit("ann", "seen")
    assert not any("kind of place" in why for item in town.ask("ann") for why in item.reasons)
