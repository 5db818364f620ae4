import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from smartsan.methods.trust.frontier import trust_around
from smartsan.methods.trust.mole import mole_trust
from smartsan.methods.trust.tidal import tidal_trust

PEOPLE = 8
person = st.integers(0, PEOPLE - 1)
networks = st.dictionaries(
    st.tuples(person, person), st.sampled_from([0.2, 0.5, 0.7, 0.9, 1.0]), min_size=8, max_size=30
)


def matrix(edges):
    return csr_array((list(edges.values()), tuple(zip(*edges, strict=True))), (PEOPLE, PEOPLE))


def tidal_by_definition(edges, sink, horizon):
    graph = nx.DiGraph(list(edges))
    graph.add_nodes_from(range(PEOPLE))
    if sink not in nx.single_source_shortest_path_length(graph, 0, horizon):
        return np.nan
    paths = list(nx.all_shortest_paths(graph, 0, sink))
    threshold = max(min(map(edges.get, nx.utils.pairwise(p[:-1])), default=1) for p in paths)
    steps = {step for path in paths for step in nx.utils.pairwise(path)}

    def opinion(node):
        if (node, sink) in steps:
            return edges[node, sink]
        heard = [(edges[a, b], opinion(b)) for a, b in steps if a == node]
        heard = [(w, t) for w, t in heard if w >= threshold and t is not None]
        return sum(w * t for w, t in heard) / sum(w for w, _ in heard) if heard else None

    return opinion(0)


@given(networks, st.integers(1, 5))
def test_tidal_trust_equals_its_definition_for_every_sink(edges, horizon):
    expected = [np.nan] + [tidal_by_definition(edges, sink, horizon) for sink in range(1, PEOPLE)]
    np.testing.assert_allclose(tidal_trust(matrix(edges), 0, horizon), expected)


DIAMOND = {
    (0, 1): 0.9,
    (0, 2): 0.6,
    (0, 3): 0.3,
    (1, 4): 1.0,
    (2, 4): 0.5,
    (3, 4): 0.1,
    (4, 5): 0.7,
}


def test_tidal_trust_listens_only_along_the_strongest_paths():
    assert tidal_trust(matrix(DIAMOND), 0)[4] == pytest.approx(1.0)


def test_mole_trust_averages_over_predecessors_above_the_threshold_up_to_the_horizon():
    inferred = mole_trust(matrix(DIAMOND), 0, horizon=2, threshold=0.5)
    np.testing.assert_allclose(inferred[:6], [np.nan, 0.9, 0.6, 0.3, 1.2 / 1.5, np.nan])
    assert mole_trust(matrix(DIAMOND), 0, horizon=3)[5] == pytest.approx(0.7)


@pytest.mark.parametrize("infer", [tidal_trust, mole_trust])
def test_declared_distrust_stands_and_passes_nothing_on(infer):
    inferred = infer(matrix({(0, 1): 0.0, (0, 2): 1.0, (2, 1): 1.0, (1, 3): 1.0}), 0, 3)
    np.testing.assert_allclose(inferred[:4], [np.nan, 0.0, 1.0, np.nan])


@pytest.mark.parametrize("infer", [tidal_trust, mole_trust])
def test_someone_who_trusts_nobody_infers_nothing(infer):
    assert np.isnan(infer(matrix(DIAMOND), 7)).all()


@pytest.mark.parametrize("infer", [tidal_trust, mole_trust])
@given(edges=networks, source=person, horizon=st.integers(1, 4))
def test_the_neighbourhood_alone_gives_the_same_trust(infer, edges, source, horizon):
    declared = {}
    for (truster, trustee), value in edges.items():
        declared.setdefault(truster, {})[trustee] = value
    people, near = trust_around(declared, source, horizon)
    inferred = np.full(PEOPLE, np.nan)
    inferred[people] = infer(near, 0, horizon)
    np.testing.assert_allclose(inferred, infer(matrix(edges), source, horizon))
