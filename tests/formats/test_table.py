import csv
import gzip
import io
import math
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from smartsan.formats import rows, text
from smartsan.formats.cells import MISSING
from smartsan.formats.columns import ITEM, LAT, RATING, TIME, USER, Column
from smartsan.formats.csv_writer import write_csv
from smartsan.formats.table import parse_table, read_table
from smartsan.model.errors import InputError

ORDER = ("user", "item", "rating")
ENDS = [Column("source", ("from", "from node id")), Column("target", ("to", "to node id"))]


def ratings(tmp_path, content):
    path = tmp_path / "r.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    table = read_table(path, [USER, ITEM, RATING], positional=ORDER)
    return table.text("user"), table.text("item"), table.numbers("rating").tolist()


def column(kind, *cells, heading=None, separator="\t"):
    lines = [f"user{separator}{heading or kind.name}", *(f"u{separator}{cell}" for cell in cells)]
    return parse_table("\n".join(lines), "t.csv", [USER, kind])


@pytest.mark.parametrize(
    "content",
    [
        "user,item,rating\nu1,007,4.5\nu2,8,3\n",
        "\ufeffuser,item,rating\r\nu1,007,4.5\r\nu2,8,3",
        "user,item,rating\ru1,007,4.5\ru2,8,3\r",
        "User ID;Movie_Id;Stars (0-5)\nu1;007;4,5\nu2;8;3\n",
        "sep=|\nuser|item|rating\nu1|007|4.5\nu2|8|3\n",
        "rating\tnote\titem\tuser\n4.5\ta, b; c\t007\tu1\n3\t\t8\tu2\n",
        "Ratings by user and item,,\n,,\nuser,item,rating\nu1,007,4.5\n,,\n\nu2,8,3\n\n",
        " user , item , rating ,\n u1 , 007 , 4.5 ,\n u2\xa0, 8 , 3 ,\n",
        '"user","item","rating"\n"u1", "007","4,5"\n"u2","8","3"\n',
        'user,item,rating\nu1,="007",4.5\n# checked\nuser,item,rating\nu2,8,3\n',
        "user,item,rating\nu1,007.0,4.5\nu2,8.0,3\n",
        "user,item,rating\nu1,007,4.5\nu2,8,3\nTotal,,7.5\n",
        "# user item rating\nu1 007 4.5\nu2 8 3\n",
        "# user,item,rating\nu1,007,4.5\nu2,8,3\n",
        "user   item  rating\nu1     007   4.5\nu2     8     3\n",
        "u1,007,4.5\nu2,8,3\n",
        "u1 007 4,5\nu2  8\t3\n",
        "u1::007::4.5::978300760\nu2::8::3::978302109\n",
        "Export,,\n,,\nu1,007,4.5\nu2,8,3\n",
        "Ratings of the pilot\n% made by hand\nu1 007 4.5\nu2 8 3\n",
        gzip.compress(b"u1 007 4.5\nu2 8 3\n", mtime=0),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content):
    assert ratings(tmp_path, content) == (["u1", "u2"], ["007", "8"], [4.5, 3])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"user,item,rating\na,b,1\n\xe9,b,2\n", "r.csv, line 3: not UTF-8"),
        ("user,item,rating\n".encode("utf-16"), "line 1: not UTF-8"),
        (gzip.compress(b"1 2 3\n" * 99, mtime=0)[:-9], "damaged"),
        (b"PK\x03\x04rest", "workbook"),
        ("", "holds no rows"),
        ("user,item,rating\n", "holds no rows"),
        ("Title\nuser,item,mark\na,b,1\n", "line 2: no column for 'rating' among 'user'"),
        ("Artikel;Kunde;Note\na;b;1\n", "line 1: no column for 'user'"),
        ("user,item,rating,Rating\na,b,1,2\n", "two columns are named"),
        ("user,item,rating\n\na,b,1\na,b,good\n", "line 4: rating: 'good' is not a number"),
        ("user,item,rating\na,b,inf\n", "line 2: rating: 'inf' is not a number"),
        ("user,item,rating\na,b,NaN\n", "line 2: no value for rating"),
        ("user,item,rating\nNA,b,1\n", "line 2: no value for user"),
        ("user,item,rating\na,b,4,5\n", "line 2: 4 cells under 3 headings"),
        ('user,item,rating\na,"b,1\nc,d,2\n', "line 2: a quote opens here and never closes"),
        ('user,item,rating\na,"b,1\nc,d",2\n', "line 2: a quote opens here and closes only"),
        ('user,item,rating\na,"two\nlines",1\nc,d,x\n', "line 4: rating"),
        ("user,item,rating\n1.23457E+15,b,1\n", "line 2: user: a spreadsheet rounded"),
        ("1 2\n1 3 4\n2 3 5\n", "line 1: no value for rating"),
        ("1 2 x\n1 3 4\n2 3 5\n", "line 1: rating: 'x'"),
        ("a,b,\na,c,4\nb,c,5\n", "line 1: no value for rating"),
    ],
)
def test_a_bad_file_is_refused_with_its_line_and_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        ratings(tmp_path, content)


def test_a_small_archive_of_a_huge_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "MAX_BYTES", 2**20)
    with pytest.raises(InputError, match="limit of 1 MB"):
        ratings(tmp_path, gzip.compress(b"1 2 3\n" * 2**18))


@pytest.mark.parametrize(
    "top",
    [
        "",
        "# Edges from source to target\n# FromNodeId\tToNodeId\n",
        "Edges from source to target\n",
        "Friends 2024\n",
        "node1 node2\n",
        "from to\n",
    ],
)
def test_what_stands_above_an_edge_list_is_no_edge(top):
    order = ("source", "target")
    table = parse_table(top + "5\t2\n2\t9\n9\t5\n", "e", ENDS, positional=order, any_header=True)
    ids, (sources, targets) = table.codes(*order)
    assert (ids, sources.tolist(), targets.tolist()) == (["5", "2", "9"], [0, 1, 2], [1, 2, 0])


def test_a_named_node_in_the_first_row_is_kept():
    order = ("source", "target")
    table = parse_table("hub,1\n1,2\n2,3\n", "e", ENDS, positional=order, any_header=True)
    assert table.text("source") == ["hub", "1", "2"]


def test_an_accent_is_one_id_however_it_is_composed():
    table = parse_table("user,item\nZo\u00eb,1.0\nZoe\u0308,1.5\nTotal,3\n", "t", [USER, ITEM])
    assert table.codes("user")[0] == ["Zoë", "Total"]
    assert table.text("item") == ["1.0", "1.5", "3"]


def test_optional_and_other_columns():
    content = "user,Age group,rating\na,young,?\nb,?,2\n"
    table = parse_table(content, "t", [USER, RATING.optional(), TIME.optional()], others=True)
    assert ("rating" in table, "time" in table, table.others) == (True, False, ("Age group",))
    assert table.text("Age group") == ["young", ""]
    assert math.isnan(table.numbers("rating")[0])
    assert str(table.where([False, True]).error(0, "why")) == "t, line 3: why"


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "2,000"], [1234.5, 2000]),
        (["1.234,5", "2.000"], [1234.5, 2000]),
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1 234,5", "−3", "1'000", "1,000,000"], [1234.5, -3, 1000, 1e6]),
        (["1.234", "1e-3"], [1.234, 0.001]),
    ],
)
def test_numbers(cells, expected):
    assert column(RATING, *cells).numbers("rating").tolist() == expected


def test_a_comma_before_three_digits_needs_evidence():
    with pytest.raises(InputError, match=r"line 2: rating: '1,234' may be 1234 or 1\.234"):
        column(RATING, "1,234").numbers("rating")
    assert column(LAT, "47,801").numbers("lat", -90, 90).tolist() == [47.801]
    assert column(RATING, "1,234", separator=";").numbers("rating").tolist() == [1.234]
    with pytest.raises(InputError, match="line 3: lat: '95' is above 90"):
        column(LAT, "5", "95").numbers("lat", -90, 90)


@pytest.mark.parametrize(
    "cell",
    [
        "2009-03-13T14:24:00Z",
        "2009-03-13 15:24:00+01:00",
        "2009-03-13 14:24:00 UTC",
        "2009/3/13 14:24",
        "13.03.2009, 14:24 Uhr",
        "13/03/09 14:24",
        "3/13/2009 2:24:00 PM",
        "Fri Mar 13 09:24:00 -0500 2009",
        "Fri, 13 Mar 2009 14:24:00 GMT",
        "March 13, 2009 at 2:24 p.m.",
        "20090313142400",
        "1236954240",
        "1236954240000",
    ],
)
def test_times(cell):
    expected = datetime(2009, 3, 13, 14, 24, tzinfo=UTC).timestamp()
    assert column(TIME, cell).times("time").tolist() == [expected]


def test_the_column_says_what_one_cell_cannot():
    february = datetime(2024, 2, 1, tzinfo=UTC).timestamp()
    assert column(TIME, "01/02/2024", "13/02/2024").times("time")[0] == february
    assert column(TIME, "02/01/2024", "02/13/2024").times("time")[0] == february
    assert column(TIME, "45323.5", heading="Date").times("time")[0] == february + 43_200
    assert column(TIME, "0", "45323.5").times("time").tolist() == [0, 45323.5]
    assert column(TIME, "1500", heading="time (ms)").times("time")[0] == 1.5
    apart = parse_table("user,date,time\nu,2024-02-01,12:00\n", "t", [USER, TIME])
    assert apart.times("time")[0] == february + 43_200


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/02/2024"], "line 2: time: '01/02/2024' may have the day or the month first"),
        (["13/02/2024", "02/13/2024"], "now the day and now the month"),
        (["2024-02-01", "2024-02-30"], "line 3: time: '2024-02-30' is not a date"),
        (["1", "soon"], "line 3: time: 'soon' is not a number"),
        (["March 2024"], "is not a date"),
        (["12:30"], "is not a date"),
        (["2024-02-01 25:00"], "is not a date"),
        (["1 Feb 2024 10:00 EST"], "is not a date"),
        (["45323.52083"], "seconds or a spreadsheet's count of days"),
    ],
)
def test_doubtful_times_are_refused(cells, message):
    with pytest.raises(InputError, match=message):
        column(TIME, *cells).times("time")


def test_line_numbers_run_on_across_pieces(monkeypatch):
    monkeypatch.setattr(rows, "_CHUNK", 20)
    lines = ["user,item", *("" if n % 17 == 0 else f"{n},x" for n in range(2, 100))]
    table = parse_table("\n".join(lines), "t", [USER, ITEM])
    assert table.text("user") == [str(n) for n in range(2, 100) if n % 17]
    assert list(map(str, table.lines)) == table.text("user")


def test_written_text_is_no_formula_and_ids_are_untouched(tmp_path):
    cells = ["=1+1", "@SUM(A1)", "-2+cmd|x", "\t=A1", "-1.5", "-kX9_q", "@ann", -3, None]
    write_csv(tmp_path / "o.csv", ["user", "item"], [("u", cell) for cell in cells])
    written = [row[1] for row in csv.reader(io.StringIO((tmp_path / "o.csv").read_text()))][1:]
    assert written[:4] == ["'" + cell for cell in cells[:4]]
    assert written[4:] == ["-1.5", "-kX9_q", "@ann", "-3", ""]


CELLS = st.text("ab1,;|\"'=-+@é \n", min_size=1, max_size=6).filter(
    lambda cell: cell == cell.strip() and cell not in MISSING
)


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=5))
def test_what_is_written_reads_back(tmp_path_factory, pairs):
    path = tmp_path_factory.getbasetemp() / "round.csv"
    write_csv(path, ["user", "item"], pairs)
    table = read_table(path, [USER, ITEM])
    assert list(zip(table.text("user"), table.text("item"), strict=True)) == pairs


PIECES = ["user", "item", "time", "1", "2.5", "1/2/03", "9:30", "sep=", *',; \t\n\n"#-']


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_text_is_read_or_refused(content):
    try:
        table = parse_table(content, "t", [USER, ITEM, TIME], positional=("user", "item", "time"))
        assert len(table.text("user")) == len(table.times("time")) == len(table)
    except InputError as error:
        assert str(error).startswith("t, line ")
