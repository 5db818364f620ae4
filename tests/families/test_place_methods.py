import networkx as nx
import pytest

from families.towns import predict, scores, tell, town, trust
from smartsan.methods.recommend import Ranker
from smartsan.methods.recommend.registry import make_scorer
from smartsan.model.errors import InputError
from smartsan.model.recommendations import Query
from smartsan.model.times import DAY, HOUR
from smartsan.model.users import User

ON_LINKS = [
    *("user-knn-cosine", "item-knn-cosine", "pagerank", "folkrank", "probs", "heats", "hybrid"),
    *("tripartite", "usg"),
]
HOLDINGS = {"a": "14", "b": "1234", "c": "13", "d": "35"}


def zhou(**settings):
    city = town("12345", public_visits=True, **settings)
    for user, places in HOLDINGS.items():
        tell(city, user, places)
    return city


@pytest.mark.parametrize(
    ("method", "settings", "expected"),
    [
        ("probs", {}, [19 / 24, 5 / 24, 3 / 8, 5 / 8]),
        ("heats", {}, [2 / 3, 1 / 2, 1 / 3, 3 / 4]),
        ("hybrid", {"lam": 0}, [2 / 3, 1 / 2, 1 / 3, 3 / 4]),
        ("tripartite", {}, [19 / 24, 5 / 24, 3 / 8, 5 / 8]),
    ],
)
def test_spreading_gives_the_worked_example_scaled_to_the_best_new_place(
    method, settings, expected
):
    found = scores(zhou(methods={method: settings}), method, "a", include_visited=True)
    top = max(expected[1:3])
    assert [found[place] for place in "1234"] == pytest.approx([v / top for v in expected], 1e-4)
    assert found["5"] < 0


def test_pagerank_by_name_equals_networkx():
    graph = nx.Graph((user, place) for user in HOLDINGS for place in HOLDINGS[user])
    ranks = nx.pagerank(graph, 0.7, {"a": 1}, tol=1e-10)
    expected = {place: ranks[place] / ranks["3"] for place in "235"}
    assert scores(zhou(), "pagerank", "a") == pytest.approx(expected, abs=2e-3)


def test_cosines_of_sets_of_places():
    b, c = 2 / 8**0.5, 1 / 2
    assert scores(zhou(), "user-knn-cosine", "a")["2"] == pytest.approx(b / (b + c), abs=1e-4)
    two, three = 1 / 3**0.5 + 1 / 2**0.5, 2 / 3 + 1 / 6**0.5
    assert scores(zhou(), "item-knn-cosine", "a")["3"] == pytest.approx(three / two, abs=1e-4)


def watched(secret, *ties):
    """Ann and Bob each went to one of two places. Mallory went where Ann is known to go."""
    city = town(["gym", "clinic", "court"])
    tell(city, "ann", ["gym", secret])
    tell(city, "bob", {"clinic", "court"} - {secret})
    tell(city, "mallory", ["gym"])
    for tie in ties:
        trust(city, *tie)
    return city


@pytest.mark.parametrize("method", [*ON_LINKS, "content", "tidaltrust", "postfilter:probs"])
def test_scores_do_not_depend_on_where_a_stranger_went(method):
    one, other = (watched(secret, ("mallory", "ann")) for secret in ("clinic", "court"))
    assert scores(one, method, "mallory") == scores(other, method, "mallory")


@pytest.mark.parametrize("method", sorted(set(ON_LINKS) - {"folkrank"}))
def test_a_friends_visits_count_until_either_ends_the_tie(method):
    city = watched("court", ("mallory", "ann"), ("ann", "mallory"))
    tell(city, "crowd", ["gym"] * 500)
    for n in range(200):
        trust(city, "crowd", f"other{n}")
    ranker, query = Ranker(city), Query(user="mallory", method=method)
    assert ranker.recommend(query)[0].id == "court"
    trust(city, "ann", "mallory", 0)
    assert len({item.score for item in ranker.recommend(query)}) == 1


def test_a_strangers_rating_is_a_link_at_once_and_a_dislike_is_none():
    city = town("abcd")
    tell(city, "crowd", ["d"] * 500)
    tell(city, "another", "d")
    tell(city, "me", "a")
    ranker, query = Ranker(city), Query(user="me", method="probs")
    assert [item.id for item in ranker.recommend(query)] == ["d", "b", "c"]
    tell(city, "stranger", "ac", 0.9)
    tell(city, "stranger", "b", 0.1)
    assert [item.id for item in ranker.recommend(query)] == ["c", "d", "b"]


KINDS = {
    "a": {"category": "bar"},
    "b": {"category": "Cafe"},
    "c": {"category": "cafe", "tags": ["vegan"]},
    "d": {"category": "museum"},
}


@pytest.mark.parametrize("method", ["content", "tripartite", "folkrank"])
def test_tags_lead_to_a_place_that_nobody_has_visited(method):
    city = town(KINDS | {f"x{n}": {"category": "bar"} for n in range(20)})
    tell(city, "me", "b")
    assert next(iter(scores(city, method, "me"))) == "c"


@pytest.mark.parametrize("method", ["content", "folkrank"])
def test_interests_serve_a_newcomer(method):
    city = town(KINDS)
    city.put_user(User(id="me", interests=["Museum", "unheard of"]))
    assert next(iter(scores(city, method, "me"))) == "d"


def test_folkrank_orders_places_whose_rank_is_below_zero():
    city = town(["home", "near", "busy"], public_visits=True)
    for user, places in {"me": ["home"], "ann": ["home", "near"], "ben": ["near", "busy"]}.items():
        tell(city, user, places)
    for n in range(3):
        tell(city, f"fan{n}", ["busy"])
    graph = nx.Graph([("me", "home"), ("ann", "home"), ("ann", "near"), ("ben", "near")])
    graph.add_edges_from((user, "busy") for user in ("ben", "fan0", "fan1", "fan2"))
    mine, anyones = (nx.pagerank(graph, 0.7, start) for start in ({"me": 1}, None))
    assert mine["busy"] - anyones["busy"] < mine["near"] - anyones["near"] < 0
    assert list(scores(city, "folkrank", "me")) == ["near", "busy"]


def test_usg_prefers_the_nearer_place():
    city = town({"home": {}, "far": {"lat": 50.1}, "near": {"lat": 50.01}})
    tell(city, "me", ["home"])
    assert scores(city, "usg", "me") == pytest.approx({"near": 1, "far": 0.1}, abs=1e-3)


MONDAY = 4 * DAY
MORNING, EVENING, SATURDAY_EVENING = (MONDAY + h * HOUR for h in (8, 20, 5 * 24 + 20))


def daily(lon=0.0, **settings):
    """Ten people like the cafe in the morning. Eleven like the bar in the evening."""
    city = town({place: {"lon": lon} for place in ("bar", "cafe", "home")}, **settings)
    behind = lon / 15 * HOUR
    for n in range(21):
        time = (MORNING if n < 10 else EVENING) - behind
        tell(city, f"u{n}", ["home", "cafe" if n < 10 else "bar"], 1.0, time)
    tell(city, "me", ["home"], 1.0, MORNING - behind)
    tell(city, "me", ["home"], None, EVENING - behind)
    return city


EAGER = {"prefilter:": {"least_rows": 10, "least_own": 1}}


@pytest.mark.parametrize("wrapper", ["prefilter:", "postfilter:"])
@pytest.mark.parametrize("lon", [0, -120])
def test_context_filters_follow_the_local_time_of_day(wrapper, lon):
    city, behind = daily(lon, methods=EAGER), lon / 15 * HOUR
    assert next(iter(scores(city, "probs", "me", time=MORNING - behind))) == "bar"
    assert next(iter(scores(city, f"{wrapper}probs", "me", time=MORNING - behind))) == "cafe"
    assert next(iter(scores(city, f"{wrapper}probs", "me", time=EVENING - behind))) == "bar"


def test_prefilter_widens_to_the_part_of_the_day_and_then_to_all_times():
    city = daily(methods=EAGER)
    evenings = scores(city, "prefilter:probs", "me", time=SATURDAY_EVENING)
    assert evenings["cafe"] < 0 < evenings["bar"]
    assert scores(city, "prefilter:probs", "me", time=MONDAY + HOUR) == scores(city, "probs", "me")
    assert scores(daily(), "prefilter:probs", "me", time=MORNING) == scores(city, "probs", "me")


def test_postfilter_can_drop_what_is_out_of_hours_and_says_why_for_the_rest():
    city = daily(methods={"postfilter:": {"least_lift": 0.8}})
    (item,) = Ranker(city).recommend(Query(user="me", method="postfilter:probs", time=MORNING))
    assert "busier than most on weekday mornings" in item.reasons
    assert sum(item.contributions) == pytest.approx(item.score, abs=1e-4)


def test_postfilter_does_not_tell_when_a_lone_visitor_came():
    def seen(time):
        city = daily()
        city.put_object(town(["clinic"]).objects["clinic"])
        tell(city, "ann", ["clinic"] * 9, None, time)
        return scores(city, "postfilter:probs", "me", time=MORNING)

    assert seen(MORNING) == seen(EVENING)


@pytest.mark.parametrize("wrapper", ["prefilter:", "postfilter:"])
def test_context_filters_move_ratings(wrapper):
    city = town(methods={"prefilter:": {"least_rows": 5, "least_own": 0}})
    for n in range(40):
        tell(city, f"u{n}", ["cafe"], float(n % 2), MORNING if n % 2 else EVENING)
    early, late, whenever = (
        predict(city, f"{wrapper}mf", [("me", "cafe")], time)[0]
        for time in (MORNING, EVENING, None)
    )
    assert late < 0.25 < whenever < 0.75 < early


@pytest.mark.parametrize(
    ("name", "task"), [("prefilter:nonsense", "places"), ("postfilter:probs", "ratings")]
)
def test_a_wrapper_refuses_a_method_that_does_not_fit(name, task):
    with pytest.raises(InputError, match=name.partition(":")[2]):
        make_scorer(town(), name, task)


def test_a_wrapped_method_keeps_what_it_learned():
    state = Ranker(town("1")).learned()["default"] | {"choices": 7}
    ranker = Ranker(town("1"))
    ranker.restore({"postfilter:default": state, "a-removed-plug-in": state})
    assert ranker.learned()["postfilter:default"]["choices"] == 7
