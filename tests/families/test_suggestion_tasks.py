import json

import networkx as nx
import numpy as np
import pytest
from typer.testing import CliRunner

from smartsan.cli.main import app
from smartsan.evaluation.suggestions import evaluate_people, evaluate_tags
from smartsan.methods.catalogue import catalogue
from smartsan.methods.people.links import Network
from smartsan.methods.people.methods import PEOPLE_METHODS
from smartsan.methods.people.mix import hide_links
from smartsan.methods.tags.methods import TAG_METHODS
from smartsan.model.errors import InputError


def write(path, header, rows):
    path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))
    return path


def ndcg(report):
    return {row["method"]: row["ndcg"] for row in report["results"]}


@pytest.mark.parametrize(("task", "methods"), [("people", PEOPLE_METHODS), ("tags", TAG_METHODS)])
def test_the_catalogue_lists_them(task, methods):
    assert [method.name for method in catalogue() if task in method.tasks] == list(methods)


def test_a_hidden_tie_is_gone_in_both_directions():
    network = Network(nx.to_scipy_sparse_array(nx.karate_club_graph()))
    rest, hidden = hide_links(network, 0.5, seed=0)
    assert hidden.nnz == 78
    assert (rest.ties * hidden.T).nnz == 0
    np.testing.assert_array_equal((rest.ties + hidden).toarray(), network.ties.toarray())


def test_nothing_finds_ties_that_fell_at_random_unless_places_tell(tmp_path):
    edges = list(nx.random_regular_graph(3, 400, seed=0).edges)
    friends = write(tmp_path / "friends.csv", "user,friend", edges)
    met = [(person, f"p{n}") for n, edge in enumerate(edges) for person in edge]
    assert max(ndcg(evaluate_people(friends)).values()) < 0.05
    visits = write(tmp_path / "visits.csv", "user,place", met)
    assert ndcg(evaluate_people(friends, visits, ["link-mix"]))["link-mix"] > 0.9


def test_the_learned_mix_leads_in_austin(shared):
    folder = shared / "data/austin"
    found = ndcg(evaluate_people(folder / "friends.csv", folder / "visits.csv"))
    assert found["link-mix"] == max(found.values()) > 1.3 * found["most-linked"]


def test_tags_that_go_together_are_found_whatever_the_order_of_rows(tmp_path):
    rows = [(f"u{i % 7}", i, f"{tag}{i % 10}") for i in range(200) for tag in "abcd"]
    path = write(tmp_path / "tags.csv", "user,item,tag", rows)
    result = CliRunner().invoke(app, ["evaluate", "tags", "--tags", str(path), "-n", "2", "--json"])
    report = json.loads(result.stdout)
    assert report["questions"] == 40
    assert ndcg(report)["tag-cooccurrence"] == ndcg(report)["tag-folkrank"] == 1
    assert ndcg(report)["most-used"] < 0.2
    again = evaluate_tags(write(path, "user,item,tag", rows[::-1]), n=2)
    assert again["results"] == report["results"]


def test_the_table_for_people(tmp_path):
    friends = write(tmp_path / "friends.csv", "user,friend", nx.complete_graph(5).edges)
    result = CliRunner().invoke(app, ["evaluate", "people", "--friends", str(friends)])
    assert "adamic-adar         1.0000" in result.stdout


def test_bad_input_names_its_cause(tmp_path):
    friends = write(tmp_path / "trust.csv", "user,friend,trust", [(1, 2, 1), (2, 3, 0), (3, 4, -1)])
    with pytest.raises(InputError, match=r"trust\.csv: too few ties"):
        evaluate_people(friends)
    with pytest.raises(InputError, match=r"visits\.csv: none of its users"):
        evaluate_people(friends, write(tmp_path / "visits.csv", "user,place", [("x", "y")]))
    with pytest.raises(InputError, match="choose from link-mix"):
        evaluate_people(friends, methods=["mf"])
    with pytest.raises(InputError, match="no item has two different tags"):
        evaluate_tags(write(tmp_path / "tags.csv", "user,item,tag", [(1, 1, "a"), (2, 1, "A")]))


def test_precision_is_over_the_length_asked_for(tmp_path):
    file = write(tmp_path / "tags.csv", "user,item,tag", [("u", "a", "x"), ("u", "a", "y")])
    [row] = evaluate_tags(file, ["most-used"], n=10)["results"]
    assert (row["recall"], row["precision"]) == (1, 0.1)
