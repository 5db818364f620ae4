import json

import networkx as nx
import pytest
from typer.testing import CliRunner

from smartsan.cli.main import app
from smartsan.model.errors import InputError

VISITS = """user,place,time
ann,cafe,2027-01-04 08:00
ann,park,2027-01-04 09:30
ben,park,2027-01-04 09:40
cat,park,2027-01-04 11:00
"""


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def document(*arguments):
    return json.loads(run("communities", *arguments, "--json").stdout)


def found(*arguments):
    return {(c["place"], *c["members"]) for c in document(*arguments)["communities"]}


@pytest.fixture
def campus(shared):
    visits, contacts = (shared / f"examples/campus-{name}.csv" for name in ("visits", "contacts"))
    return "--visits", visits, "--contacts", contacts, "-k", 2, "--threshold", 1


@pytest.fixture
def file(tmp_path):
    def write(text, name="visits.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("lifetime", "late"), [("5h", ()), ("8h", ("emma",)), ("bob=8h", ("emma",)), ("alice=8h", ())]
)
@pytest.mark.parametrize("track", [(), ("--track", "link"), ("--track", "1d")])
def test_the_campus(campus, lifetime, late, track):
    assert found(*campus, "--lifetime", lifetime, *track) == {
        ("student-centre", "alice", "bob", "chris", *late),
        ("recreation-centre", "alice", "bob", "dave"),
    }


def test_contacts_alone_make_one_community_of_all_five(campus):
    assert found(*campus, "--contact-only") == {(None, "alice", "bob", "chris", "dave", "emma")}
    structures = document(*campus)["structures"]
    assert [(s["links"], s["mean_size"]) for s in structures.values()] == [(4, 3), (4, 5)]


def test_the_changes_of_one_place(campus):
    changes = document(*campus, "--track", "link", "--place", "student-centre")["changes"]
    assert [(c["time"][11:16], c["change"], c["after"]) for c in changes] == [
        ("10:00", "birth", [["alice", "chris"]]),
        ("11:00", "growth", [["alice", "bob", "chris"]]),
    ]
    assert (
        "Changes in all: birth 2, growth 2" in run("communities", *campus, "--track", "link").stdout
    )


def test_check_ins_are_stays_and_their_overlaps_are_contacts(file):
    options = "--visits", file(VISITS), "-k", 2
    assert found(*options) == {("cafe", "ann", "ben")}
    assert found(*options, "--stay", "2h") == {("cafe", "ann", "ben", "cat")}


@pytest.mark.parametrize(
    "text",
    [
        "Export\n\nUser ID;Venue;Arrival;Departure\nann;cafe;13.01.2027 08:00;13.01.2027 09:00\n"
        "ann;park;13.01.2027 09:30;13.01.2027 12:00\n\nben;park;13.01.2027 11:40;\n",
        "place,user,start,duration (min)\ncafe,ann,2027-01-13T08:00,60\n"
        "park,ann,2027-01-13T09:30,150\npark,ben,2027-01-13T11:40,5\n",
    ],
)
def test_visits_as_people_save_them(file, text):
    assert found("--visits", file(text), "-k", 2) == {("cafe", "ann", "ben")}


def test_repeated_rows_and_their_order_change_nothing(file):
    header, *rows = VISITS.splitlines(keepends=True)
    again = file("".join([header, *rows[::-1], *rows]), "again.csv")
    assert document("--visits", again, "-k", 2) == document("--visits", file(VISITS), "-k", 2)


def test_a_graph_file_gives_networkxs_communities_and_says_that_no_threshold_suits(shared):
    path = shared / "data/graphs/karate.gml"
    expected = nx.community.k_clique_communities(nx.read_gml(path, label="id"), 3)
    assert found("--graph", path) == {(None, *sorted(map(str, c))) for c in expected}
    assert "No threshold was found" in run("communities", "--graph", path).stderr


def test_an_edge_list_is_undirected_unless_told(file):
    path = file("a b\nb c\nc a\n", "cycle.txt")
    assert found("--graph", path) == {(None, "a", "b", "c")}
    assert found("--graph", path, "--directed") == set()


def test_pictures(campus, file, tmp_path):
    graph = file("$a_{ b\nb c\nc $a_{\n", "graph.txt")
    for options, texts in (
        (campus, ["student-centre: 1 community", "Contacts only", "emma"]),
        (("--graph", graph), ["$a_{"]),
        (("--graph", graph, "--threshold", 9), ["0 communities"]),
    ):
        run("communities", *options, "--plot", tmp_path / "picture.svg")
        assert all(text in (tmp_path / "picture.svg").read_text() for text in texts)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("user,place,start,end\na,p,5,9\na,p,20,10\n", (), "line 3: the visit ends before"),
        ("user,place,time\na,p,2027-01-04\nb,p,soon\n", (), "line 3: time"),
        ("user,place,time,duration\na,p,2027-01-04,5\n", (), "need a unit"),
        ("user,time\na,5\n", (), "place"),
        (VISITS, ("-k", 1), "k: .* 2"),
        (VISITS, ("--threshold", "nan"), "threshold"),
        (VISITS, ("--lifetime", "long"), "lifetime: 'long' is not a duration"),
        (VISITS, ("--lifetime", "5"), "lifetime: '5' is not a duration"),
        (VISITS, ("--lifetime", "zoe=1h"), "'zoe' is in neither"),
        (VISITS, ("--place", "moon"), "nobody visits 'moon'"),
        (VISITS, ("--track", "0s"), "longer than 0"),
        (VISITS, ("--graph", "x.gml"), "either --visits FILE or --graph FILE"),
    ],
)
def test_bad_input_is_named(file, text, options, message):
    with pytest.raises(InputError, match=message):
        run("communities", "--visits", file(text), *options)


def test_contacts_of_other_people_or_another_time_do_not_pass_unnoticed(file):
    options = "communities", "--visits", file(VISITS), "--contacts"
    with pytest.raises(InputError, match="names none of the users"):
        run(*options, file("time,a,b\n20,x,y\n", "met.csv"))
    assert "one clock" in run(*options, file("time,a,b\n20,ann,ben\n", "met.csv")).stderr


def evaluation(*arguments):
    results = json.loads(run("evaluate", "communities", *arguments, "--json").stdout)["results"]
    return {(row.pop("application"), row.pop("method")): row for row in results}


def test_both_applications_on_a_worked_case(file):
    # Day 1 ties ann, ben and cat for the cafe. On day 2 ann leaves it again, and meets ben (who
    # knows it), cat (who does not) and the stranger dan; then eve, on her way there, asks cat.
    visits = "ben,cafe,100,200\nann,cafe,300,400\nann,cafe,90000,90100\neve,cafe,91000,91100\n"
    contacts = (
        "500,520,ann,ben\n500,520,ann,cat\n50000,50020,ann,dan\n"
        "90200,90220,ann,ben\n90200,90900,ann,cat\n90200,90220,ann,dan\n90800,90820,eve,cat\n"
    )
    rows = evaluation(
        *("--visits", file("user,place,start,end\n" + visits), "-k", 2, "--threshold", 1),
        *("--contacts", file("start,end,a,b\n" + contacts, "met.csv"), "--train", 0.8),
    )
    assert {key: (row["success"], row["messages"]) for key, row in rows.items()} == {
        ("do-not-miss", "epidemic"): (0.5, 3),
        ("do-not-miss", "contact-only"): (0.5, 3),
        ("do-not-miss", "context-aware"): (0.5, 2),
        ("do-not-miss", "first-hand"): (0.5, 2),
        ("do-not-miss", "visitors"): (0.5, 1),
        ("what-is-up", "neighbour-all"): (0.5, 2),
        ("what-is-up", "neighbour-none"): (0, 1),
        ("what-is-up", "contact-only"): (0.5, 2),
        ("what-is-up", "context-aware"): (0.5, 2),
        ("what-is-up", "first-hand"): (0.5, 2),
        ("what-is-up", "visitors"): (0.5, 2),
    }
    assert rows["do-not-miss", "context-aware"]["saving"] == pytest.approx(1 / 3)


def test_a_query_costs_the_people_asked_and_not_the_requests(file):
    # On her way to the cafe, eve joins ann and ben. She asks ann, who asks ben; then she asks ben.
    visits = file("user,place,start,end\nann,cafe,100,200\neve,cafe,2000,2100\n")
    met = file("start,end,a,b\n300,900,ann,ben\n500,900,eve,ann\n510,900,eve,ben\n", "met.csv")
    rows = evaluation("--visits", visits, "--contacts", met, "--train", 0)
    relayed, direct = (rows["what-is-up", f"neighbour-{whom}"] for whom in ("all", "none"))
    assert (relayed["messages"], direct["messages"]) == (3, 2)
    assert relayed["cost"] == direct["cost"] == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("communities --visits {} --directed", "belong to --graph"),
        ("communities --visits {} --train 0.3", "belongs to --track"),
        ("evaluate communities --working-day 5 --contacts {}", "belongs to --visits"),
        ("evaluate communities --working-day 5 --days 2 --lifetime zed=1h", "'zed' is in neither"),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(file, arguments, cause):
    with pytest.raises(InputError, match=cause):
        run(*(word.format(file(VISITS)) for word in arguments.split()))


def test_in_the_working_day_city_visitors_save_most_at_no_lower_success():
    rows = evaluation("--working-day", 80, "--days", 4)
    for application, saving in ("do-not-miss", 0.494), ("what-is-up", 0.33):
        ours, base = rows[application, "visitors"], rows[application, "contact-only"]
        assert ours["success"] >= base["success"] > 0
        assert ours["saving"] >= saving
