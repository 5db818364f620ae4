import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from smartsan.formats.preferences import read_preferences
from smartsan.formats.tags import read_tags
from smartsan.formats.traces import read_trace, write_one
from smartsan.model.contacts import merge_sightings
from smartsan.model.errors import InputError

CONTACTS = [("1", "2", 100, 140), ("2", "3", 180, 200)]


def saved(tmp_path, text):
    path = tmp_path / "file.txt"
    path.write_text(text)
    return path


@pytest.mark.parametrize(
    "text",
    [
        "120 1 2\n140 2 1\n200 2 3\n",
        "200\t3\t2\tMED\tADM\n120\t1\t2\tMED\tMED\n140\t1\t2\tMED\tMED\n",
        "t,i,j\n120,1,2\n140,1,2\n200,2,3\n",
        "time,a,b\n100,1,2\n120,1,2\n180,2,3\n",
        "Badges\n\nNode A;Node B;Start;End\n1;2;100;140\n;;;\n3;2;180;200\n",
        "start,duration,source,target\n100,40,1,2\n110,5,2,1\n180,20,2,3\n",
        "start,duration (min),a,b\n100,0.5,1,2\n110,0.5,1,2\n180,,2,3\n",
        "100 CONN 1 2 up\n120 C M1 1 3 500\n140 CONN 2 1 down\n180 CONN 2 3 up\n200 CONN 2 3 down",
        "time,a,b,state\n90,1,3,down\n100,1,2,UP\n140,1,2,down\n180,2,3,up\n",
    ],
)
def test_every_layout_gives_the_same_contacts(tmp_path, text):
    assert list(read_trace(saved(tmp_path, text))) == CONTACTS


def test_gzip_and_iso_times(tmp_path):
    path = tmp_path / "trace.csv.gz"
    path.write_bytes(gzip.compress(b"start,end,a,b\n1970-01-01T00:01:40Z,1970-01-01 00:02:20,1,2"))
    assert list(read_trace(path)) == CONTACTS[:1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no contacts"),
        ("time,a,b\n1,x,y\n2,x,x\n", "line 3: a contact needs two different nodes"),
        ("start,end,a,b\n5,9,x,y\n9,5,x,y\n", "line 3: the contact ends before it starts"),
        ("time,a,b\n2027-01-04T10:00,x,y\nsoon,x,y\n", "line 3: time"),
        ("1 CONN 1 2 up\n2 CONN 1 2 sideways\n", "line 2: the state must be up or down"),
        ("1 CONN 1 2 up\n2 CONN 1\n", "line 2: a contact needs two"),
        ("100,140,1,2\n180,200,2,3\n", "add a header"),
        ("time,duration (weeks),a,b\n1,1,x,y\n", "give it in s, min or h"),
    ],
)
def test_a_bad_trace_names_its_line_and_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read_trace(saved(tmp_path, text))


@given(
    st.lists(
        st.tuples(st.sampled_from(["ab", "bc", "ca"]), st.integers(0, 99), st.integers(0, 9)),
        min_size=1,
    )
)
def test_the_ones_format_is_read_as_it_was_written(tmp_path_factory, rows):
    a, b = (["abc".index(pair[end]) for pair, _, _ in rows] for end in (0, 1))
    start = [time / 4 for _, time, _ in rows]
    trace = merge_sightings("abc", a, b, start, [t / 4 + length for _, t, length in rows])
    path = tmp_path_factory.mktemp("one") / "events.txt"
    write_one(trace, path)
    assert list(read_trace(path)) == list(trace)
    with pytest.raises(InputError, match="exists"):
        write_one(trace, path)


def test_the_school_trace_loses_no_row(shared):
    trace = read_trace(shared / "data/contacts/HighSchool2013_proximity_net.csv.gz")
    assert (len(trace.nodes), (trace.end - trace.start).sum()) == (327, 188_508 * 20)


def test_taggings_with_either_kind_of_time(tmp_path):
    hetrec = "userID\tartistID\ttagID\tday\tmonth\tyear\n2\t52\tjazz\t3\t2\t1970\n"
    for text in hetrec, "userId,movieId,tag,timestamp\n2,52,Jazz,2851200\n":
        *names, times = read_tags(saved(tmp_path, text))
        assert (names, times.tolist()) == ([["2"], ["52"], ["jazz"]], [33 * 86400])


def test_preferences(tmp_path):
    text = "User;Category;Time slot;Share\nann;Bar;Night;Yes\nann;clinic;night;0\n"
    assert read_preferences(saved(tmp_path, text)) == {"ann": {"bar/night": 1, "clinic/night": 0}}
    with pytest.raises(InputError, match="line 4: Share must be yes or no"):
        read_preferences(saved(tmp_path, text + "bob;bar;night;maybe\n"))
