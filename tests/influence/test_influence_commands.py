import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from smartsan.cli.main import app


def run(*arguments):
    result = CliRunner().invoke(app, ["influence", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout) if "--json" in arguments else result.stdout


def ids(rows):
    return " ".join(row["id"] for row in rows)


def test_table_4(shared):
    ranking = run("rank", shared / "data/graphs/polblogs.gml", "--json")["ranking"]
    assert ids(ranking) == "855 1047 1000 980 524 880 387 1384 615 1101"
    assert [row["score"] for row in ranking[:2]] == [3157, 2281]


def test_table_3_needs_shared_friends_counted(shared, tmp_path):
    table = "517 54 516 151 34 132 1087 133 744 309"
    graph = [shared / "data/graphs/netscience.gml", "--directed", "--json"]
    assert ids(run("rank", *graph, "--count-shared")["ranking"]) == table
    assert len(set(ids(run("rank", *graph)["ranking"]).split()) & set(table.split())) == 6
    compared = run("compare", *graph, "--count-shared", "--plot", tmp_path / "7.png")
    assert " ".join(compared["rankings"]["degree"]) == "517 151 97 516 309 34 54 744 377 655"
    assert " ".join(compared["rankings"]["betweenness"]) == "78 150 301 516 46 281 151 307 216 71"
    assert compared["similarity"]["degree"][-1] == 0.7
    assert (tmp_path / "7.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("start", [("--seeds", "1"), ("--top", "1")])
def test_figure_5(shared, start):
    reached = run("spread", shared / "examples/spread.csv", *start, "--json")["reached"]
    assert ids(reached) == "1 2 6 8 3 5 7"
    assert [row["step"] for row in reached] == [1, 2, 2, 2, 3, 3, 4]
    assert [row["probability"] for row in reached] == pytest.approx(
        [1, 0.8, 0.65, 0.55, 0.592, 0.52, 0.5032]
    )


def test_seeds_by_label_and_the_baselines(shared):
    graph = shared / "data/graphs/lesmis.gml"
    assert "Reached 77 of 77" in run("spread", graph, "--seeds", "Valjean, 3", "--model", "flood")
    for model in ("cascade", "threshold"):
        runs = [run("spread", graph, "--top", 3, "--model", model, "--seed", s) for s in (1, 1, 2)]
        assert runs[0] == runs[1] != runs[2]


def test_restaurants_from_tables_to_pictures(shared, tmp_path):
    folder, edges = shared / "data/restaurants", tmp_path / "ties.csv"
    ties = run("ties", folder, "--out", edges, "--json")
    assert ties["people"] == 138 and ties["weights"]["content_trust"] == 0
    assert any("Content trust is left out" in note for note in ties["notes"])
    assert ids(run("rank", edges, "--json")["ranking"]) == ids(
        run("rank", folder, "--json")["ranking"]
    )
    sweep = run("sweep", edges, "--runs", 5, "--plot", tmp_path / "8.svg", "--json")
    reach = {row["model"]: row["reached"] for row in sweep["models"]}
    assert 10 < reach["diffusion"] <= reach["flood"] == max(reach.values())
    assert sweep["by_seeds"]["RAT1 0.4"][-1] == reach["diffusion"]
    assert "Reach over time" in (tmp_path / "8.svg").read_text()


def test_an_unknown_seed_exits_2_with_one_line(shared):
    command = ["influence", "spread", shared / "examples/spread.csv", "--seeds", "1,nobody"]
    done = subprocess.run(
        [sys.executable, "-m", "smartsan", *command], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.endswith("spread.csv: --seeds: 'nobody' is not a node\n")
