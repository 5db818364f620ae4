import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from small_cities import Town, check_ins
from smartsan.evaluation.attack import Attack, push_attack
from smartsan.evaluation.metrics import list_metrics
from smartsan.evaluation.places import evaluate_places, questions
from smartsan.evaluation.ratings import evaluate_ratings
from smartsan.formats.ratings import read_ratings, read_trust
from smartsan.formats.visits import read_check_ins
from smartsan.methods.city.matrices import visit_matrix
from smartsan.model.errors import InputError
from smartsan.model.times import HOUR, iso

ROOT = Path(__file__).parents[2]


def smartsan(*arguments):
    command = [sys.executable, "-P", "-m", "smartsan", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, cwd=ROOT)


@pytest.fixture
def folder(tmp_path):
    data = check_ins(400)
    places = [f"{p.id},{p.lat},{p.lon},{p.category}" for p in data.places.values()]
    visits = [f"{user},{place},{iso(time)}" for user, place, time in data.visits]
    (tmp_path / "places.csv").write_text("\n".join(["id,lat,lon,category", *places]))
    (tmp_path / "visits.csv").write_text("\n".join(["user,place,time", *visits]))
    return tmp_path


def test_changing_later_rows_changes_no_earlier_prediction():
    data, methods = check_ins(), ["default", "smartsan", "popular", "trending", "nearest", "ease"]
    row = questions(data)[20]
    user, _, time = data.visits[row]
    been = {place for who, place, _ in data.visits[: row + 1] if who == user}
    other = next(place for _, place, _ in data.visits if place not in been)
    later = [(user, other, time), *check_ins(seed=1).visits[row + 1 :]]
    changed = replace(data, visits=data.visits[:row] + later)
    results = evaluate_places(data, methods)
    for first, second in zip(results, evaluate_places(changed, methods), strict=True):
        assert [*first.predictions.items()][:21] == [*second.predictions.items()][:21]
    assert results[0].metrics["ndcg"] > 2 * results[2].metrics["ndcg"]


def test_list_metrics_count_empty_lists():
    share = {"a": 0.5, "b": 0.25, "c": 1, "d": 1}
    metrics = list_metrics([["a", "b"], []], ["b", "a"], ["u", "v"], share, 2)
    intervals = metrics.pop("intervals")
    assert metrics == pytest.approx(
        {"ndcg": 0.5 / np.log2(3), "hit_rate": 0.5, "precision": 0.25, "recall": 0.5, "f1": 1 / 3}
        | {"coverage": 0.5, "novelty": 1.5, "questions": 2, "empty": 1}
    )
    assert intervals["hit_rate"] == [0, 1]


def test_ease_is_stecks_closed_form():
    town = Town(ranker={"public_visits": True, "methods": {"ease": {"penalty": 5}}})
    for user, place, time in check_ins(300).visits:
        town.place(place)
        town.visit(user, place, time=time)
    links = 1.0 * (visit_matrix(town).toarray() > 0)
    inverse = np.linalg.inv(links.T @ links + 5 * np.eye(links.shape[1]))
    expected = (links @ (np.eye(len(inverse)) - inverse / inverse.diagonal()))[1]
    items = town.ask(town.people.ids[1], method="ease", n=5)
    best = np.sort(expected[links[1] == 0])[::-1][:5]
    assert [item.score for item in items] == pytest.approx(best / best[0], abs=1e-4)
    assert expected[[town.services.find(item.id) for item in items]] == pytest.approx(best)


def test_the_questions_are_the_published_ones(shared):
    counts = [len(questions(read_check_ins(shared / "data" / c))) for c in ("austin", "phoenix")]
    assert counts == [4432, 1638]


def test_the_default_beats_the_baselines_in_a_real_city(shared):
    data = read_check_ins(shared / "data/austin")
    methods = ["default", "popular", "trending", "nearest", "ease"]
    ours, *others = evaluate_places(replace(data, visits=data.visits[:4000]), methods)
    assert ours.metrics["ndcg"] > max(other.metrics["ndcg"] for other in others)


def test_the_default_predicts_filmtrust(shared):
    train, test = (read_ratings(shared / f"data/filmtrust/{n}.csv") for n in ("train", "test"))
    trust = read_trust(shared / "data/filmtrust/trust.txt")
    ours, mean = evaluate_ratings(train, test, trust, ["default", "item-mean"])
    assert ours.metrics["rmse"] < 0.78 and ours.metrics["fallbacks"] == 0
    assert mean.metrics["rmse"] == pytest.approx(0.915, abs=0.01) and mean.metrics["fallbacks"]


def test_a_push_attack_lifts_a_place_far_less_than_under_popularity():
    attack = Attack(share=0.4, fillers=5, lasts=2 * HOUR)
    [rise] = push_attack(check_ins(600), ["default", "popular"], [attack], targets=1, asked=40)
    assert rise["popular"] > 0.5 and rise["default"] < rise["popular"] / 5


def test_evaluate_places_runs_a_plug_in_and_writes_its_lists(folder):
    out, plugin = folder / "lists.jsonl", "agents.nearest_liked:NearestLiked"
    done = smartsan(
        "evaluate", "places", folder, "--method", plugin, "--predictions", out, "--json"
    )
    [result] = json.loads(done.stdout)["results"]
    lines = [json.loads(line) for line in out.read_text().splitlines()]
    data = read_check_ins(folder)
    assert [line["row"] for line in lines] == questions(data)
    hits = [data.visits[line["row"]][1] in line["items"] for line in lines]
    assert result["method"] == plugin and result["hit_rate"] == pytest.approx(np.mean(hits))


def test_a_listed_plug_in_answers_live_with_its_settings(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "agents")
    plugins = {"mine": "nearest_liked:NearestLiked"}
    town = Town(ranker={"method": "mine", "plugins": plugins, "methods": {"mine": {"walk_m": 100}}})
    town.place("p", 100)
    town.person("u")
    assert town.scores("u") == pytest.approx({"p": 0.25}, abs=1e-4)


def test_an_installed_entry_point_is_a_method(tmp_path, monkeypatch):
    info = tmp_path / "mine-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[smartsan.methods]\nmine = nearest_liked:NearestLiked\n"
    )
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}:{ROOT / 'agents'}")
    listed = json.loads(smartsan("methods", "--json").stdout)["methods"]
    assert {"default", "smartsan", "ease", "mine"} <= {method["name"] for method in listed}


def test_evaluate_ratings_writes_predictions_in_the_test_files_order(tmp_path):
    train, test, out = (tmp_path / name for name in ("train.txt", "test.csv", "out.csv"))
    train.write_text("1 a 1\n2 a 2\n2 b 5\n3 b 4\n")
    test.write_text("Movie ID;Stars;User\nb;4,5;1\nnew;3;1\na;1;3\n")
    options = "--train", train, "--test", test, "--method", "item-mean", "--predictions", out
    assert "0.2887" in smartsan("evaluate", "ratings", *options).stdout
    assert out.read_text() == "user,item,prediction\n1,b,4.5\n1,new,3.0\n3,a,1.5\n"


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("visits.csv", "user,place,time\nu,nowhere,5", "visits.csv, line 2: the place 'nowhere'"),
        ("visits.csv", "user,place,time\nu,p1,9\nu,p2,8\nu,p3,7", "oldest first"),
        ("visits.csv", "user,place,time\nu,p1,9", "nothing to ask"),
        ("visits.csv", f"user,place,time\n{'u' * 300},p1,9", "line 2: user is longer"),
        ("places.csv", "id,lat,lon\np,1,2\np,3,4", "places.csv, line 3: the place 'p'"),
        ("places.csv", "id,lat,lon\np,91,2", "places.csv, line 2: lat"),
    ],
)
def test_bad_check_ins_get_a_message(folder, name, text, cause):
    (folder / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        evaluate_places(read_check_ins(folder), ["popular"])
