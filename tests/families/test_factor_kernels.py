import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array, random_array

from smartsan.methods.recommend import ridge
from smartsan.methods.recommend.latent import FactorSettings, LatentSettings, factorise
from smartsan.methods.recommend.machine import combine, fit_machine


@given(st.integers(0, 999), st.integers(1, 6))
def test_ridge_rows_equal_the_normal_equations(seed, width):
    rng = np.random.default_rng(seed)
    weights = random_array((7, 9), density=0.4, format="csr", dtype=np.float32, rng=rng)
    targets, features, penalty, pull = (
        rng.uniform(0.1, 2, shape).astype(np.float32)
        for shape in (weights.nnz, (9, width), (7, width), (7, width))
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ridge, "_CELLS", 72)
        solved = ridge.ridge_rows(weights, targets, features, penalty, pull)
    for row, span in enumerate(itertools.starmap(slice, itertools.pairwise(weights.indptr))):
        x = features[weights.indices[span]]
        weighted = x.T * weights.data[span]
        gram, right = weighted @ x + np.diag(penalty[row]), weighted @ targets[span] + pull[row]
        np.testing.assert_allclose(gram @ solved[row], right, atol=1e-3)


def two_camps():
    """Even users like even items, odd users odd ones. User 0 has rated nothing."""
    user, item = np.indices((40, 30))
    ratings = np.where((user + item) % 2, 1.0, 5.0)
    ratings[0] = 0
    return csr_array(ratings)


def test_the_scale_of_the_ratings_does_not_matter():
    stars, unit = (factorise(two_camps() / top, FactorSettings()) for top in (1, 5))
    np.testing.assert_allclose(
        stars.predict(stars.users[1], stars.items),
        5 * unit.predict(unit.users[1], unit.items),
        1e-3,
    )


@pytest.mark.parametrize("social", ["sorec", "socialmf", "regularisation"])
@pytest.mark.parametrize("camp", [0, 1])
def test_a_user_with_no_ratings_takes_after_those_they_trust(social, camp):
    trust = np.zeros((40, 40))
    trust[2 + camp :: 2, 2 + camp :: 2] = trust[0, 2 + camp :: 2] = 1
    settings = FactorSettings(social=social, social_weight=3)
    model = factorise(two_camps(), settings, csr_array(trust))
    predicted = model.predict(model.users[0], model.items)
    assert predicted[camp::2].min() > predicted[1 - camp :: 2].max() + 0.1


def test_without_a_social_option_trust_is_ignored():
    model = factorise(two_camps(), FactorSettings(), csr_array(np.ones((40, 40))))
    assert np.ptp(model.predict(model.users[0], model.items)) < 0.1


def test_combined_fields_give_the_machines_formula():
    rows = list(np.random.default_rng(0).normal(size=(4, 5)))
    pairs = sum(a[1:] @ b[1:] for a, b in itertools.combinations(rows, 2))
    assert combine(rows)[0] == pytest.approx(sum(row[0] for row in rows) + pairs)


def test_the_machine_learns_that_taste_turns_with_the_context():
    user, item, evening = (axis.ravel() for axis in np.indices((30, 20, 2)))
    ratings = np.where(item % 2 == evening, 1.0, -1.0)
    codes = [user, item, evening]
    fields = fit_machine(codes, (30, 20, 2), ratings, LatentSettings())
    predicted = combine([f[code] for f, code in zip(fields, codes, strict=True)])[:, 0]
    assert np.abs(predicted - ratings).max() < 0.25
