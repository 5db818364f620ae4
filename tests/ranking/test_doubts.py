"""An evaluation says when its inputs make the result misleading, and only then."""

import json

import pytest
from typer.testing import CliRunner

from small_cities import check_ins
from smartsan.cli.main import app
from smartsan.model.errors import InputError

RATINGS = "user,item,rating\n" + "".join(
    f"{user},i{item},{1 + item % 5}\n" for user in "abc" for item in range(10)
)
TRACE = "start,end,a,b\n0,60,a,b\n100,160,b,c\n"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def evaluate(tmp_path):
    def run(command, **tables):
        for name, text in tables.items():
            (tmp_path / f"{name}.csv").write_text(text)
        result = CliRunner().invoke(
            app, ["evaluate", *command.split(), "--json"], catch_exceptions=False
        )
        assert result.exit_code == 0 and json.loads(result.stdout)["results"]
        return result

    return run


def city(order=lambda visit: visit[2]):
    data = check_ins(400)
    visits = sorted(data.visits, key=order)
    return {
        "places": "id,lat,lon\n"
        + "".join(f"{p.id},{p.lat},{p.lon}\n" for p in data.places.values()),
        "visits": "user,place,time\n" + "".join(f"{u},{p},{t:.0f}\n" for u, p, t in visits),
    }


def test_check_ins_sorted_by_user_leak_the_future(evaluate):
    assert evaluate("places . --method popular", **city()).stderr == ""
    by_user = city(lambda visit: visit[0])
    assert "learn from the future" in evaluate("places . --method popular", **by_user).stderr


def test_friends_under_other_ids(evaluate):
    said = evaluate("places . --method popular", **city(), friends="user,friend\nx,y\n").stderr
    assert said == "friends.csv: none of its ties joins two users of this evaluation.\n"


def test_a_rating_method_has_nothing_to_go_on_in_check_ins(evaluate):
    blind = ["mf", "tidaltrust", "postfilter:user-knn"]
    methods = " --method ".join(["", *blind, "user-knn-cosine", "postfilter:probs"])
    said = evaluate(f"places . {methods}", **city()).stderr
    assert [line.split()[0] for line in said.splitlines()] == blind


@pytest.mark.parametrize(
    ("test", "trust", "doubt"),
    [
        ("d,i1,2\na,new,5", "a,b", ""),
        ("a,i1,2\na,new,5", "a,b", "same user and item for 1 of its 2 rows"),
        ("d,i1,20\na,new,5", "a,b", "1 rating outside the scale of train.csv, 1 to 5"),
        ("d,i1,2", "a,b", "none of its users"),
        ("a,new,2", "a,b", "none of its items"),
        ("d,i1,2\na,new,5", "A,B", "none of its ties"),
    ],
)
def test_ratings(evaluate, test, trust, doubt):
    said = evaluate(
        "ratings --train train.csv --test test.csv --trust trust.csv --method mean",
        train=RATINGS,
        test=f"user,item,rating\n{test}\n",
        trust=f"user,trustee\n{trust}\n",
    ).stderr
    assert doubt in said and len(said.splitlines()) == bool(doubt)


@pytest.mark.parametrize(
    ("changes", "doubt"),
    [
        ({}, ""),
        ({"trace": TRACE + "200,200,a,c\n"}, "1 contact of 0 s"),
        ({"ratings": RATINGS + "absent,i1,3\n"}, "but not absent"),
        ({"trust": "user,trustee\nA,B\n"}, "none of its ties"),
    ],
)
def test_contacts(evaluate, changes, doubt):
    said = evaluate(
        "contacts --trace trace.csv --ratings ratings.csv --trust trust.csv --method OppCF",
        **{"trace": TRACE, "ratings": RATINGS, "trust": "user,trustee\na,b\n"} | changes,
    ).stderr
    assert doubt in said and len(said.splitlines()) == bool(doubt)


def test_a_resumed_experiment_and_its_report_repeat_the_doubt(evaluate, tmp_path):
    (tmp_path / "leak.toml").write_text(
        '[[study]]\nname = "a"\nevaluate = "ratings"\nmethods = ["mean"]\n'
        'train = "all.csv"\ntest = "all.csv"\n'
    )
    for _ in range(2):
        assert "30 of its 30 rows" in evaluate("run leak.toml --out out", all=RATINGS).stderr
    assert "30 of its 30 rows" in (tmp_path / "out/report.html").read_text()


def test_a_carrier_of_a_mobility_model_holds_no_user(evaluate):
    command = "contacts --mobility hcmm --people 3 --ratings r.csv --method oppcf --carrier"
    mapping = json.loads(evaluate(f"{command} p1", r=RATINGS).stdout)["mapping"]["ratings"]
    assert len(mapping) == 2 and "p1" not in mapping
    with pytest.raises(InputError, match="the carrier 'bus' is not one of its nodes"):
        evaluate(f"{command} bus")
