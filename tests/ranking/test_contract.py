"""What every scorer in the registry must do. A new method is tested by being listed."""

import json

import numpy as np
import pytest

from small_cities import NOW, Town, lively_town
from smartsan.methods.catalogue import catalogue
from smartsan.methods.recommend import Ranker
from smartsan.methods.recommend.registry import make_scorer
from smartsan.model.feedback import Feedback
from smartsan.model.services import Service


def names(task):
    listed = [method.name for method in catalogue() if task in method.tasks and method.target]
    return [name + "smartsan" * name.endswith(":") for name in listed]


places = pytest.mark.parametrize("method", names("places"))
ratings = pytest.mark.parametrize("method", names("ratings"))


@places
def test_lists_are_full_ordered_explained_and_repeatable(method):
    town = lively_town()
    items = town.ask("u1", method=method)
    scores = [item.score for item in items]
    assert len({item.id for item in items}) == 10
    assert scores == sorted(scores, reverse=True)
    assert all(item.reasons and len(item.reasons) == len(item.contributions) for item in items)
    assert items == town.ask("u1", method=method) == lively_town().ask("u1", method=method)
    assert items[4:7] == town.ask("u1", method=method, offset=4, n=3)


@places
def test_only_what_may_be_recommended_is(method):
    town = lively_town()
    first, second = town.ids("u1", method=method, n=2)
    town.remove_object(first)
    town.place(second, state="closed")
    town.person("u1", services=[Service(id="own")])
    visited = {feedback.service for feedback in town.history("u1")}
    assert set(town.scores("u1", method=method)) == set(town.objects) - visited - {second}
    assert visited <= set(town.scores("u1", method=method, include_visited=True))
    assert {item.category for item in town.ask("u1", method=method, category="cAFE")} == {"Cafe"}


@places
def test_an_empty_city_a_stranger_and_a_new_place_get_answers(method):
    town = Town()
    assert town.ask("nobody", method=method) == []
    town.place("b")
    town.place("a")
    assert town.ids("nobody", method=method) == ["a", "b"]
    town = lively_town()
    town.ask("u1", method=method)
    town.place("new")
    town.person("newcomer")
    town.visit("newcomer", "p1", 1.0)
    assert "new" in town.scores("newcomer", method=method)
    assert len(town.ask("nobody", method=method)) == 10


@places
def test_an_erased_user_leaves_no_trace(method):
    town = lively_town(people=5, feedback=40)
    town.ask("u1", method=method)
    town.erase_user("u4")
    never = lively_town(people=5, feedback=40, without="u4")
    # Seeded starting points depend on the number of slots, and an erased one stays counted.
    never.people.add("empty")
    left, clean = town.scores("u1", method=method), never.scores("u1", method=method)
    assert left == pytest.approx(clean, abs=0.02)


@places
def test_what_is_learned_is_json_that_names_nobody(method):
    town = lively_town()
    ranker = Ranker(town, method)
    for n in range(30):
        ranker.learn(Feedback(user=f"u{n % 12}", service=f"p{n}", time=NOW))
    text = json.dumps(ranker.learned(), allow_nan=False)
    assert len(text) < 20_000 and not any(f'"{user}"' in text for user in town.users)
    again = Ranker(town, method)
    again.restore(json.loads(text))
    assert again.learned() == ranker.learned()


@ratings
@pytest.mark.parametrize("feedback", [0, 1, 150])
def test_predictions_are_on_the_scale_or_unknown(method, feedback):
    town = lively_town(feedback=feedback)
    scorer = make_scorer(town, method, "ratings")
    people, services = np.array([0, 1, 2, 3, 3, 1]), np.array([1, 0, 5, 7, 7, 9])
    predicted = scorer.predict(people, services)
    assert predicted.shape == (6,)
    assert not ((predicted < -1e-9) | (predicted > 1 + 1e-9)).any()
    np.testing.assert_allclose(scorer.predict(people[::-1], services[::-1]), predicted[::-1], 1e-4)
