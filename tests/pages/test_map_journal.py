import asyncio
import time

from hypothesis import given
from hypothesis import strategies as st

from smartsan.model.groups import Group
from smartsan.model.records import Whereabouts
from smartsan.model.services import CityObject
from smartsan.model.users import User
from smartsan.platform.events import EventLog
from smartsan.platform.records import GROUP, OBJECT, POSITION, USER
from smartsan.platform.view import View
from smartsan.web import city_map
from smartsan.web.city_map import LAYERS, CityMap, Journal


def change(view, layer, key, lat):
    """With no latitude the mark is removed."""
    records = {
        "objects": {OBJECT: CityObject(id=key, lat=lat or 0, lon=0)},
        "groups": {GROUP: Group(id=key, lat=lat or 0, lon=0)},
        "people": {
            USER: User(id=key),
            POSITION: Whereabouts(user=key, lat=lat or 0, lon=0, time=0),
        },
    }[layer]
    updates = [(kind, key, None if lat is None else record) for kind, record in records.items()]
    asyncio.run(view.apply(updates, view.head + 1))


def marks(answer):
    return {(layer, row[0]): row for layer in LAYERS for row in answer[layer]}


changes = st.tuples(
    st.sampled_from(list(LAYERS)), st.sampled_from("abc"), st.none() | st.integers(0, 3)
)


@given(st.lists(st.lists(changes, max_size=4), max_size=6))
def test_following_the_changes_gives_the_whole_map(turns):
    view = View(EventLog(time.time))
    journal, copy, cursor = Journal(view), {}, ""
    for turn in turns:
        for one in turn:
            change(view, *one)
        answer = journal.since(cursor)
        CityMap.model_validate(answer)
        kept = {} if answer["complete"] else copy
        copy = {key: row for key, row in kept.items() if key not in answer["gone"]} | marks(answer)
        cursor = answer["cursor"]
        assert copy == marks(journal.since(""))


def test_only_changes_are_sent_unless_the_cursor_cannot_be_followed(monkeypatch):
    monkeypatch.setattr(city_map, "REMEMBERED", 2)
    view = View(EventLog(time.time))
    journal = Journal(view)
    change(view, "objects", "old", 1)
    cursor = journal.since("")["cursor"]
    change(view, "objects", "new", 1)
    assert list(marks(journal.since(cursor))) == [("objects", "new")]
    for odd in (Journal(view).since("")["cursor"], f"{cursor}9", f"{journal.name}-x"):
        assert journal.since(odd)["complete"]
    change(view, "people", "ann", 1)
    assert journal.since(cursor)["complete"]


def test_an_erased_user_leaves_no_id_behind():
    view = View(EventLog(time.time))
    journal = Journal(view)
    change(view, "people", "ann", 1)
    cursor = journal.since("")["cursor"]
    change(view, "people", "ann", None)
    assert "ann" not in repr([journal.recent, journal.since(cursor)])
