import gzip

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smartsan.formats.gml import parse_gml
from smartsan.formats.graphml import parse_graphml
from smartsan.formats.graphs import read_graph
from smartsan.model.errors import InputError
from smartsan.model.graphs import as_graph

EDGES = [("1", "2", 0.8), ("2", "3", 0.25), ("1", "2", 0.1)]
GML = """Creator "a [ tool ] # 1"
graph [ directed 1 # a comment ]
  node [ id 1 label "Ann &amp; co" graphics [ id 9 x 1.0 ] ] node [ id 2 ] node [ id 3 ]
  edge [ source 1 target 2 value 0.8 ]
  edge [ label "x" target 3 source 2 weight 2.5E-1 value 7 ]
  edge[source "1" target "2" weight .1]
]"""
GRAPHML = """<?xml version="1.0"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="d0" for="edge" attr.name="Weight"><default>0.1</default></key>
<key id="d1" for="node" attr.name="weight"/><key id="d2" for="node" attr.name="label"/>
<graph edgedefault="directed">
<node id="1"><data key="d1">heavy</data><data key="d2">Ann &amp; co</data></node>
<edge source="1" target="2"><data key="d0"> 0.8 </data></edge><node id="2"/><node id="3"/>
<edge source="2" target="3"><data key="d0">0.25</data></edge><edge source="1" target="2"/>
</graph></graphml>"""


def read(tmp_path, text, name="graph"):
    (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return read_graph(tmp_path / name)


def edges(graph):
    rows = zip(graph.source, graph.target, graph.weight, strict=True)
    return [(graph.ids[u], graph.ids[v], weight) for u, v, weight in rows]


@pytest.mark.parametrize(
    "text",
    [
        GML,
        GRAPHML,
        gzip.compress(GML.encode(), mtime=0),
        "source,target,weight\n1,2,0.8\n2,3,0.25\n1,2,0.1\n",
        "\ufeffTies\r\n\r\nWeight;To;From\r\n0,8;2;1\r\n0,25;3;2\r\n;;\r\n0,1;2;1",
        "# Nodes: 3 Edges: 3\n1\t2\t0.8\n2\t3\t0.25\n1\t2\t0.1\n",
        "% asym positive\n1 2 0.8 1200\n2 3 0.25 1300\n1 2 0.1 1400\n",
        "1 2 {'weight': 0.8}\n2 3 {'a': 2, 'weight': 0.25, 'b': 1}\n1 2 {'weight': 0.1}\n",
        "source,target,weight\n1,2.0,0.8\n2,3.0,0.25\n1,2.0,0.1\n",
        "User,Friend,Tie strength\n1,2,0.8\n2,3,0.25\n1,2,0.1\n",
        "who,whom,how much\n1,2,0.8\n2,3,0.25\n1,2,0.1\n",
    ],
    ids=lambda text: repr(text[:12]),
)
def test_every_format_gives_the_same_edges(tmp_path, text):
    graph = read(tmp_path, text)
    assert edges(graph) == EDGES
    assert graph.to_networkx()["1"]["2"]["weight"] == pytest.approx(0.9)


@pytest.mark.parametrize("text", [GML, GRAPHML], ids=["gml", "graphml"])
def test_labels_stay_apart_from_ids(tmp_path, text):
    assert read(tmp_path, text).labels == {"1": "Ann & co"}


def test_direction_is_what_the_file_says(tmp_path):
    assert read(tmp_path, "a b\nb c\n").directed is None
    assert read(tmp_path, GML.replace("directed 1", "")).directed is False
    assert read(tmp_path, GRAPHML.replace('"directed"', '"undirected"')).directed is False
    assert read(tmp_path, "Source,Target,Type\na,b,Undirected\n").directed is False
    mixed = read(tmp_path, "Source,Target,Type\na,b,Undirected\nb,c,Directed\n")
    assert sorted(edges(mixed)) == [("a", "b", 1), ("b", "a", 1), ("b", "c", 1)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no nodes"),
        (GML[:-1], r"line 2: 'graph \[' is never closed"),
        (GML + "]", "line 7: expected a key"),
        (GML + GML, "a second graph"),
        (GML.replace("id 3", "id 2"), "line 3: a second node has the id '2'"),
        (GML.replace("target 3", "target 4"), "ends at '4'"),
        (GML.replace("target 3", ""), "line 5: an edge needs a source and a target"),
        (GML.replace("0.8", "-0.8"), "line 4: the weight '-0.8'"),
        ("graph [" + "a [" * 100_000, "nested more than 64"),
        (GRAPHML[:-5], "line 9"),
        (GRAPHML.replace("0.25", "NaN"), "line 8: the weight 'NaN'"),
        (GRAPHML.replace(' target="3"', ""), "line 8: the attribute 'target' is missing"),
        ('<!DOCTYPE graphml [<!ENTITY a "aa">]><graphml/>', "declares XML entities"),
        ("source,target,weight\n1,2,0.5\n2,3,\n", "line 3: no weight"),
        ("source,target,weight\n1,2,-1\n", "line 2: weight"),
        (",a,b\na,0,1\nb,1,0\n", "an adjacency matrix"),
        ("*Vertices 2\n1 a\n2 b\n*Edges\n1 2\n", "not GML, GraphML or an edge list"),
    ],
    ids=lambda text: text[-20:],
)
def test_a_bad_file_names_its_fault(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_political_blogs_keep_their_repeated_edges(shared):
    graph = read_graph(shared / "data/graphs/polblogs.gml")
    assert (len(graph.ids), len(graph.source), graph.matrix().nnz) == (1490, 19090, 19025)


@given(
    st.sampled_from([nx.MultiGraph, nx.MultiDiGraph, nx.Graph, nx.DiGraph]),
    st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5), st.sampled_from([1, 0.5, 1e-7]))),
)
def test_what_networkx_holds_or_writes_is_read_the_same(kind, weighted):
    graph = kind()
    graph.add_nodes_from(range(6))
    graph.add_weighted_edges_from(weighted)
    for ours in (
        as_graph(graph),
        parse_gml("\n".join(nx.generate_gml(graph)), "gml"),
        parse_graphml("\n".join(nx.generate_graphml(graph)), "graphml"),
    ):
        assert ours.directed == graph.is_directed()
        assert ours.matrix().toarray() == pytest.approx(nx.to_numpy_array(graph))


def test_ids_that_look_like_headings_are_an_edge(tmp_path):
    assert len(read(tmp_path, "user1,user2\nuser2,user3\nuser3,user4\n").source) == 3
    assert edges(read(tmp_path, "user1,user2\nann,bob\n")) == [("ann", "bob", 1)]


@pytest.mark.parametrize(
    ("header", "absent"), [("target,weight", "source"), ("From;Weight", "target")]
)
def test_a_header_that_lacks_an_end_is_not_read_as_an_edge(tmp_path, header, absent):
    separator = ";" if ";" in header else ","
    (tmp_path / "edges.csv").write_text(f"{header}\nben{separator}0.8\ndan{separator}0.5\n")
    with pytest.raises(InputError, match=f"line 1: no column for '{absent}'"):
        read_graph(tmp_path / "edges.csv")


@pytest.mark.parametrize(("kind", "directed"), [("sym", False), ("asym", True)])
def test_konect_says_which_way_its_edges_run(tmp_path, kind, directed):
    (tmp_path / "out.net").write_text(f"% {kind} unweighted\n% 2 3 3\n1 2\n2 3\n")
    assert read_graph(tmp_path / "out.net").directed is directed


def test_times_are_not_taken_for_weights(tmp_path):
    file, rows = tmp_path / "messages.txt", "1 2 1082040961\n2 3 1082155839\n"
    file.write_text(rows)
    with pytest.raises(InputError, match="weights or times"):
        read_graph(file)
    for third, weights in ("time", [1, 1]), ("weight", [1082040961, 1082155839]):
        file.write_text(f"source target {third}\n{rows}")
        assert read_graph(file).weight.tolist() == weights


def test_gexf_is_not_taken_for_undirected_graphml(tmp_path):
    nx.write_gexf(nx.DiGraph([(1, 2)]), tmp_path / "graph.gexf")
    with pytest.raises(InputError, match="<gexf> is not GraphML"):
        read_graph(tmp_path / "graph.gexf")
