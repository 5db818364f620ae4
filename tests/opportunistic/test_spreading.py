import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smartsan.methods.spreading import hybrid, link_matrix, pliers

USERS = [{1, 4}, {1, 2, 3, 4}, {1, 3}, {3, 5}]


def matrix(users, items=5):
    pairs = [(user, item - 1) for user, held in enumerate(users) for item in held]
    return link_matrix([u for u, _ in pairs], [i for _, i in pairs], (len(users), items))


def test_the_surveys_figure():
    links = matrix(USERS)
    first = links[[0]]
    assert hybrid(links, first, 1)[0] == pytest.approx([19 / 24, 5 / 24, 3 / 8, 5 / 8, 0])
    assert hybrid(links, first, 0)[0] == pytest.approx([2 / 3, 1 / 2, 1 / 3, 3 / 4, 0])
    assert pliers(links, first)[0] == pytest.approx([2 / 3, 5 / 24, 5 / 24, 5 / 8, 0])


@given(st.lists(st.sets(st.integers(1, 6)), min_size=1, max_size=6), st.floats(0, 1))
def test_the_kernels_equal_their_formulas(users, lam):
    having = {j: [held for held in users if j in held] for j in range(1, 7)}
    mixed, popular = np.zeros((2, len(users), 6))
    for u, mine in enumerate(users):
        for j in range(1, 7):
            for s in mine:
                common = [held for held in having[s] if j in held]
                k_s, k_j = len(having[s]), len(having[j])
                for held in common:
                    mixed[u, j - 1] += 1 / (len(held) * k_s**lam * k_j ** (1 - lam))
                    popular[u, j - 1] += len(common) / (len(held) * k_s * k_j)
    links = matrix(users, 6)
    assert hybrid(links, links, lam) == pytest.approx(mixed)
    assert pliers(links, links.toarray()) == pytest.approx(popular)
