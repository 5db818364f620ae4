"""The families in a running society."""

import pytest

from smartsan.methods.listed.families import METHODS

RANKING = [m.name + "probs" * m.name.endswith(":") for m in METHODS if "places" in m.tasks]
CATEGORY = "families-test"


@pytest.fixture(scope="module")
def tokens(society):
    """Ann and Bob like the same two places. Bob also likes `good`, and dislikes `bad`."""
    client, tokens = society.client, {}
    tags = {"one": ["fam-a"], "two": ["fam-a", "fam-b"], "good": ["fam-a"], "bad": ["fam-z"]}
    for place in tags:
        lat = -41.0 + 0.05 * (place == "bad")
        fields = {"category": CATEGORY, "tags": tags[place]}
        tokens[place] = client.put_object(f"fam-{place}", lat, 171.0, **fields)
    for user in ("ann", "bob", "cat", "shy"):
        tokens[user] = client.put_user(f"fam-{user}", suggestible=user in ("bob", "cat"))
    for user, other in (("ann", "bob"), ("bob", "cat"), ("bob", "shy")):
        client.trust(f"fam-{user}", f"fam-{other}", 1.0)
    ratings = {"ann": {"one": 1, "two": 0.9}, "bob": {"one": 1, "two": 0.9, "good": 1, "bad": 0}}
    for user, rated in ratings.items():
        for place, rating in rated.items():
            client.rate(f"fam-{user}", f"fam-{place}", rating)
    return tokens


def get(society, token, path, **query):
    with society.http(token) as http:
        return http.get(f"/v1/{path}", params=query)


@pytest.mark.parametrize("method", RANKING)
def test_each_method_answers_by_name(society, tokens, method):
    items = society.client.recommend("fam-ann", method=method, category=CATEGORY)
    assert sorted(item.id for item in items) == ["fam-bad", "fam-good"]
    assert all(item.reasons for item in items)


@pytest.mark.parametrize("method", [m.name for m in METHODS if "people" in m.tasks])
def test_people_are_suggested_only_among_the_willing(society, tokens, method):
    answer = get(society, tokens["ann"], "users/fam-ann/suggested-people", method=method, n=1000)
    ours = [item for item in answer.json()["items"] if item["id"].startswith("fam-")]
    assert [(item["id"], item["reasons"]) for item in ours] == [
        ("fam-cat", ["you have 1 tie in common"])
    ]


@pytest.mark.parametrize("method", [m.name for m in METHODS if "tags" in m.tasks])
def test_a_provider_is_offered_tags(society, tokens, method):
    answer = get(society, tokens["one"], "services/fam-one/suggested-tags", method=method, n=1000)
    tags = [item["tag"] for item in answer.json()["items"]]
    assert "fam-b" in tags
    assert "fam-a" not in tags


def test_refusals(society, tokens):
    people, tags = "users/fam-ann/suggested-people", "services/fam-one/suggested-tags"
    assert get(society, tokens["bob"], people).status_code == 403
    assert get(society, tokens["two"], tags).status_code == 403
    assert get(society, None, "users/fam-nobody/suggested-people").status_code == 404
    assert get(society, None, "services/fam-nothing/suggested-tags").status_code == 404
    wrong = get(society, None, people, method="mf")
    assert wrong.status_code == 422
    assert "choose from link-mix" in wrong.text
