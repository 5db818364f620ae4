import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smartsan.formats.people import read_people
from smartsan.methods.influence import criteria, influence_between
from smartsan.model.errors import InputError
from smartsan.model.influence import parse_weights
from smartsan.model.people import People
from smartsan.model.positions import distance_m

FOLDER = {
    "users.csv": "id,lat,lon,age,gender,shoe\nu,10,10,30,f,38\nv,20,20,40,F,44\nw,?,?,?,m,40\n",
    "ratings.csv": "user,item,rating\nu,a,0\nv,a,4\nu,b,4\nv,b,2\nv,a,0\nw,c,1\n",
    "trust.csv": "user,trustee,trust\nv,u,0.6\nw,u,1\n",
}


def folder(tmp_path, **changes):
    for name, text in (FOLDER | {f"{k}.csv": text for k, text in changes.items()}).items():
        if text is not None:
            (tmp_path / name).write_text(text)
    return tmp_path


def on_edge(influence, u, v):
    graph = influence.graph
    ends = list(zip(graph.source, graph.target, strict=True))
    edge = ends.index((graph.ids.index(u), graph.ids.index(v)))
    return {name: x[edge] for name, x in (influence.criteria | {"all": graph.weight}).items()}


def test_equation_6_by_hand(tmp_path):
    influence = influence_between(read_people(folder(tmp_path)))
    space = 1 / (1 + distance_m(10, 10, 20, 20) / 1e6)
    everything = 0.2 * space + 0.45 * 0.6 + 0.2 * 0.75 + 0.15 * 0.75
    assert on_edge(influence, "u", "v") == pytest.approx(
        {
            "space": space,
            "content_trust": 0.6,
            "opinion": 0.75,
            "demographics": 0.75,
            "all": everything,
        }
    )
    assert on_edge(influence, "u", "w")["all"] == pytest.approx(0.2 * space + 0.45 + 0.2 * 0.75)
    assert len(influence.graph.source) == 2
    assert any(note.startswith("Opinion is unknown on 1 of 2 ties") for note in influence.notes)


def test_a_criterion_that_nobody_has_gives_its_weight_away(tmp_path):
    influence = influence_between(read_people(folder(tmp_path, users=None)))
    assert influence.weights == pytest.approx(
        {"space": 0, "content_trust": 0.45 / 0.65, "opinion": 0.2 / 0.65, "demographics": 0}
    )
    assert any(note.startswith("Space is left out") for note in influence.notes)
    with pytest.raises(InputError, match="without positions"):
        influence_between(read_people(tmp_path), parse_weights("1,0,0,0"))


@pytest.mark.parametrize(("passed_on", "expected"), [((2, 0, 1), 1 / 3), ((3, 3, 3), 1)])
def test_content_trust_in_the_papers_two_examples(tmp_path, passed_on, expected):
    shares = [f"u,v,c{c}" for c in range(3)] + ["v,u,c0", "u,v,c0"]
    shares += [f"v,n{n},c{c}" for c, count in enumerate(passed_on) for n in range(count)]
    friends = "user,friend\nu,v\nv,n0\nv,n1\nn2,v\n"
    files = folder(tmp_path, shares="\n".join(["from,to,content", *shares]), friends=friends)
    tie = on_edge(influence_between(read_people(files)), "u", "v")
    assert tie["content_trust"] == pytest.approx(expected)


@given(st.lists(st.tuples(*[st.integers(0, 3)] * 3), min_size=1))
def test_content_trust_follows_equation_3(shares):
    people = People("abcd", shares=np.array(shares), positions=np.ones((4, 2)))
    influence = influence_between(people)
    shares = {(u, v, c) for u, v, c in shares if u != v}
    for u, v, _ in shares:
        others = {z for x, z, _ in shares if x == v} - {u}
        got = [c for x, z, c in shares if (x, z) == (u, v)]
        passed = sum((v, z, c) in shares for z in others for c in got)
        expected = passed / len(got) / len(others) if others else math.nan
        trust = on_edge(influence, "abcd"[u], "abcd"[v])["content_trust"]
        assert trust == pytest.approx(expected, nan_ok=True)


points = st.tuples(st.floats(-90, 90), st.floats(-180, 180))


@given(points, points)
def test_space_similarity_stays_between_0_and_1(here, there):
    pairs = np.array([here, here, (0, 0), there]), np.array([there, here, there, here])
    apart, same, origin, back = criteria.space_similarity(*pairs)
    assert 0 <= apart == back <= 1 and 0 <= origin <= 1
    assert same == pytest.approx(1)


def test_options_choose_the_scale_and_the_demographics(tmp_path):
    people = read_people(folder(tmp_path), demographics=["Shoe"], max_rating=10)
    tie = on_edge(influence_between(people), "u", "v")
    assert (tie["opinion"], tie["demographics"]) == pytest.approx((0.9, 0))


def test_without_ties_people_listen_to_fellow_raters(tmp_path):
    graph = influence_between(read_people(folder(tmp_path, trust=None))).graph
    assert set(graph.to_networkx().edges) == {("u", "v"), ("v", "u")}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"users": "id,age\nu,3\nu,4\n"}, "users.csv, line 3: the user 'u' is listed twice"),
        ({"users": "id,lat,lon\nu,100,4\n"}, "users.csv, line 2: lat"),
        ({"trust": "user,trustee,trust\nu,v,5\n"}, "trust.csv, line 2: trust"),
        ({"ratings": None, "trust": None}, "needs a ratings.csv"),
        ({"rating": "u,a,1\n"}, "both rating.csv and ratings.csv"),
    ],
)
def test_a_bad_folder_names_its_fault(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        read_people(folder(tmp_path, **changes))


@pytest.mark.parametrize("text", ["1,1,1,1", "1,0", "a,0,0,1", "2,-1,0,0"])
def test_bad_weights_are_refused(text):
    with pytest.raises(InputError, match="weights"):
        parse_weights(text)


def test_the_latest_rating_and_check_in_count_in_any_order_of_rows(tmp_path):
    files = folder(
        tmp_path,
        users=None,
        ratings="user,item,rating,time\nu,a,4,900\nv,a,4,100\nu,a,0,200\n",
        places="id,lat,lon\nold,1,1\nnew,2,2\n",
        visits="user,place,time\nu,new,900\nu,old,100\n",
    )
    people = read_people(files)
    assert people.ratings[people.ids.index("u"), 0] == 1
    assert people.positions[people.ids.index("u")].tolist() == [2, 2]


@pytest.mark.parametrize(
    ("value", "cause"), [("", "no trust value"), ("n/a", "no trust value"), ("8", "runs to 8")]
)
def test_a_missing_or_oversized_trust_is_not_taken_for_full_trust(tmp_path, value, cause):
    with pytest.raises(InputError, match=f"trust.csv, line 3: .*{cause}"):
        read_people(folder(tmp_path, trust=f"user,trustee,trust\nv,u,0.6\nw,u,{value}\n"))


def test_no_trust_is_no_tie_even_between_friends(tmp_path):
    files = folder(tmp_path, friends="user,friend\nu,v\n", trust="user,trustee,trust\nv,u,0\n")
    assert list(influence_between(read_people(files)).graph.to_networkx().edges) == [("v", "u")]


def test_a_missing_position_is_the_last_check_in(tmp_path):
    visits = "user,place,time\nw,a,1\nu,b,2\nw,b,3\n"
    files = folder(tmp_path, places="id,lat,lon\na,1,2\nb,3,4\n", visits=visits)
    assert read_people(files).positions.tolist() == [[10, 10], [20, 20], [3, 4]]
