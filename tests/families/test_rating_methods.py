import numpy as np
import pytest
import surprise

from families.towns import predict, tell, town, trust
from smartsan.formats.ratings import read_ratings, read_trust
from smartsan.methods.recommend import neighbours
from smartsan.methods.recommend.registry import make_scorer


def rated(rows, **settings):
    city = town(**settings)
    for user, item, rating in rows:
        tell(city, user, [item], rating)
    return city


def surprise_knn(method, train, test, k, shrinkage):
    options = {
        "name": "cosine" if method.endswith("cosine") else "pearson_baseline",
        "user_based": method.startswith("user"),
        "shrinkage": shrinkage,
    }
    dataset = surprise.Dataset(surprise.Reader(rating_scale=(0, 1)))
    peer = surprise.KNNBaseline(k, sim_options=options, bsl_options={"reg_u": 5, "reg_i": 5})
    peer.fit(dataset.construct_trainset([(*row, None) for row in train]))
    return [answer.est for answer in peer.test(test)]


@pytest.mark.parametrize("cells", [40, 1 << 19])
@pytest.mark.parametrize(
    ("method", "shrinkage"),
    [("user-knn", 100), ("item-knn", 100), ("user-knn-cosine", 0), ("item-knn-cosine", 0)],
)
def test_knn_equals_surprise_whatever_the_block_size(method, shrinkage, cells, monkeypatch):
    monkeypatch.setattr(neighbours, "_CELLS", cells)
    rng = np.random.default_rng(0)
    rows = [(f"u{u}", f"i{i}", rng.random()) for u, i in rng.permutation(list(np.ndindex(40, 30)))]
    train, test = rows[:900], [*rows[900:], ("new", "i1", 0), ("u1", "new", 0), ("new", "new", 0)]
    city = rated(train, methods={method: {"k": 5, "damping": 0, "shrinkage": shrinkage}})
    expected = surprise_knn(method, train, test, 5, shrinkage)
    np.testing.assert_allclose(predict(city, method, test), expected, atol=1e-9)


@pytest.fixture(scope="module")
def filmtrust(shared):
    def rows(name):
        read = read_ratings(shared / "data/filmtrust" / name)
        return list(zip(read.users, read.items, ((read.values - 0.5) / 3.5).tolist(), strict=True))

    train = rows("train.csv")
    city = rated(train, methods={"item-knn": {"damping": 0}})
    for statement in read_trust(shared / "data/filmtrust/trust.txt"):
        city.set_trust(statement)
    return city, train, rows("test.csv")


def test_knn_equals_surprise_on_filmtrust(filmtrust):
    city, train, test = filmtrust
    expected = surprise_knn("item-knn", train, test, 40, 100)
    # Equal similarities at the edge of a neighbourhood may fall either way.
    assert np.isclose(predict(city, "item-knn", test), expected, atol=1e-6).mean() > 0.99


@pytest.mark.parametrize(
    ("method", "most"),
    [("mf", 0.785), ("sorec", 0.81), ("socialmf", 0.85), ("social-reg", 0.81), ("fm", 0.785)],
)
def test_rmse_on_filmtrust(filmtrust, method, most):
    city, _, test = filmtrust
    errors = 3.5 * (predict(city, method, test) - [row[2] for row in test])
    assert np.sqrt(np.mean(errors**2)) <= most


@pytest.mark.parametrize("method", ["user-knn", "item-knn", "mf", "sorec", "socialmf", "fm"])
def test_a_newcomers_ratings_count_at_once_with_no_new_fit(method, monkeypatch):
    city = rated((f"u{u}", f"i{i}", 1.0 - (u + i) % 2) for u, i in np.ndindex(40, 30))
    scorer = make_scorer(city, method, "ratings")
    predict(city, scorer, [("u0", "i0")])
    monkeypatch.setattr(scorer, "fit", lambda: pytest.fail("fitted again"))
    tell(city, "new", ["i0", "i2", "i4"], 1.0)
    tell(city, "new", ["i1", "i3", "just opened"], 0.0)
    even, odd, unseen = predict(city, scorer, [("new", "i8"), ("new", "i9"), ("u0", "just opened")])
    assert even > odd + 0.2
    assert 0.3 < unseen < 0.7


def test_the_machine_tells_mornings_from_evenings():
    morning, evening = 8 * 3600, 20 * 3600
    city = town()
    for user in range(60):
        late = user % 2
        tell(city, f"u{user}", ["cafe", "bakery"], 1.0 - late, evening if late else morning)
        tell(city, f"u{user}", ["bar", "club"], float(late), evening if late else morning)
    for time, sign in ((morning, 1), (evening, -1)):
        cafe, bar = predict(city, "fm", [("new", "cafe"), ("new", "bar")], time)
        assert sign * (cafe - bar) > 0.2


@pytest.fixture
def web_of_trust():
    """Ann trusts Bob and Cat and distrusts Eve. Bob trusts Dan."""
    ratings = {"ann": [0.5], "bob": [0.2, 0.8], "cat": [0.6, 0.4], "eve": [0, 0, 0]}
    city = rated((u, i, r) for u in ratings for i, r in zip("xyz", ratings[u], strict=False))
    tell(city, "dan", "z", 0.9)
    for edge in [("ann", "bob", 1), ("ann", "cat", 0.6), ("ann", "eve", 0), ("bob", "dan", 0.8)]:
        trust(city, *edge)
    return city


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("friends-average", [0.6, np.nan]),
        ("tidaltrust", [(0.8 + 0.6 * 0.4) / 1.6, 0.9]),
        ("moletrust", [0.5 + (0.3 - 0.6 * 0.1) / 1.6, 0.5]),
    ],
)
def test_ratings_from_the_web_of_trust(web_of_trust, method, expected):
    scorer = make_scorer(web_of_trust, method, "ratings")
    pairs = [("ann", "y"), ("ann", "z"), ("cat", "y")]
    np.testing.assert_allclose(predict(web_of_trust, scorer, pairs), [*expected, np.nan])
    trust(web_of_trust, "ann", "bob", 0)
    np.testing.assert_allclose(predict(web_of_trust, scorer, pairs), [0.4, np.nan, np.nan])
