"""The ledger, the store and the views that follow it, on SQLite and on PostgreSQL."""

import asyncio
import contextlib
import random
import time

import pytest
import sqlalchemy as sa

import servers
from smartsan.model.errors import InputError
from smartsan.model.feedback import Feedback
from smartsan.model.records import Note
from smartsan.model.services import CityObject, Service
from smartsan.model.users import Trust
from smartsan.platform import database, ontology
from smartsan.platform.archive import export_lines, read_archive, restore
from smartsan.platform.events import EventLog
from smartsan.platform.fipa import Failure
from smartsan.platform.host import Host
from smartsan.platform.ledger import Ledger
from smartsan.platform.ontology import Feedbacks, Notes, Objects, Register, UserEntry, Whose
from smartsan.platform.records import FEEDBACK, KINDS, LAPSED, LEASE, OBJECT
from smartsan.platform.role import Role
from smartsan.platform.services import start_services
from smartsan.platform.store import InUse, Store
from smartsan.platform.view import View

ODD = "Zoë \0 <b>&😀/" + "\x01" * 200


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    if request.param == "sqlite":
        yield f"sqlite:///{tmp_path}/store.db"
    else:
        with servers.postgres() as server:
            yield server.url


class Platform(Role):
    def put_user(self, name, **fields):
        return self.ask("ams", ontology.AMS_REGISTER, Register(user=UserEntry(id=name, **fields)))

    def put_objects(self, *names, **fields):
        things = [CityObject(id=name, lat=1, lon=2, **fields) for name in names]
        return self.ask("df", ontology.DF_REGISTER, Objects(things))

    def rate(self, *given):
        feedback = [Feedback(id=key, user=user, service=to, rating=1) for key, user, to in given]
        return self.ask("df", ontology.FEEDBACK, Feedbacks(feedback))

    def delete(self, owner):
        return self.ask("ams", ontology.AMS_DEREGISTER, Whose(owner=owner))


@contextlib.asynccontextmanager
async def platform(url, ahead=0):
    store = Store(url)
    database.migrate(store.engine)
    host = Host("platform", View(EventLog(time.time), store, lambda: time.time() + ahead))
    await host.view.catch_up()
    ledger = Ledger(host)
    writer = asyncio.create_task(ledger.run())
    await start_services(ledger, lambda token: None)
    await (agent := Platform(host, "test")).start()
    yield agent
    writer.cancel()
    store.engine.dispose()


def held(view):
    tables = {name: view[kind] for name, kind in KINDS.items() if kind.held}
    return tables, view.providers, view.head


async def test_a_view_that_misses_commits_ends_the_same_as_the_writers(url):
    dice = random.Random(1)
    async with platform(url) as agent:
        follower, heard = View(EventLog(time.time), Store(url)), []
        follower.follows = True
        follower.listen(FEEDBACK, lambda _, new: heard.append(new.id))
        agent.host.publish = lambda commit: follower.follow(commit) if dice.random() < 0.6 else None
        following = asyncio.create_task(follower.keep_up())
        await agent.put_user("stays")
        accepted = 0
        for number in range(40):
            name = dice.choice(["a", "A", ODD])
            steps = [
                agent.put_user(name, lat=number, lon=0),
                agent.put_objects(name, name=str(number)),
                agent.delete(f"{dice.choice(['user', 'object'])}:{name}"),
                agent.rate((str(number // 2), "stays", name)),
            ]
            dice.shuffle(steps)
            for result in await asyncio.gather(*steps, return_exceptions=True):
                assert not isinstance(result, Exception) or result.code == "not-found"
                accepted += getattr(result, "accepted", 0)
        await asyncio.wait_for(follower.reach(agent.host.view.head), 30)
        following.cancel()
        assert held(follower) == held(agent.host.view)
        assert len(heard) == len(set(heard)) == accepted > 10
    async with platform(url) as again:
        assert held(again.host.view) == held(follower)


async def test_a_bad_write_changes_nothing_and_spares_those_committed_with_it(url):
    async with platform(url) as agent:
        await agent.put_objects("owner", services=[Service(id="taken")])
        before, bad, after = await asyncio.gather(
            agent.put_objects("before"),
            agent.put_objects("fine", "taken"),
            agent.put_objects("after"),
            return_exceptions=True,
        )
        assert (before.created, bad.code, after.created) == (1, "conflict", 1)
    async with platform(url) as again:
        assert set(again.host.view[OBJECT]) == {"owner", "before", "after"}


async def test_a_repeated_id_counts_once_in_a_batch_in_a_commit_and_after_a_restart(url):
    one = ("id", "ann", "cafe")
    async with platform(url) as agent:
        await asyncio.gather(agent.put_user("ann"), agent.put_user("bo"), agent.put_objects("cafe"))
        answers = await asyncio.gather(agent.rate(one, one), agent.rate(one, ("id", "bo", "cafe")))
        assert [(answer.accepted, answer.duplicates) for answer in answers] == [(1, 1), (1, 1)]
    async with platform(url) as again:
        assert (await again.rate(one)).accepted == 0


async def test_erasure_leaves_no_trace_of_a_user(url, tmp_path):
    gone = "erased-person"
    async with platform(url) as agent:
        await asyncio.gather(agent.put_user("bo"), agent.put_objects("cafe"))
        await agent.put_user(gone, lat=12.34567, lon=2, interests=["secret-taste"])
        await agent.rate(("1", gone, "cafe"), ("1", "bo", "cafe"))
        for user, other in ((gone, "bo"), ("bo", gone)):
            await agent.ask("df", ontology.TRUST, Trust(user=user, other=other, value=1))
        note = Notes(put=[Note(topic="met", key=gone, users=("bo", gone))])
        await agent.ask("df", ontology.NOTE, note)
        await agent.delete(f"user:{gone}")
        await agent.ask("df", ontology.NOTE, note)
        left = b"".join(export_lines(agent.host.view.store))
        left += b"".join(file.read_bytes() for file in tmp_path.glob("store.db*"))
    assert b'"user":"bo","service":"cafe"' in left
    assert not any(trace in left for trace in (gone.encode(), b"12.34567", b"secret-taste"))


async def test_an_export_restores_to_the_same_export(url, tmp_path):
    async with platform(f"sqlite:///{tmp_path}/first.db") as agent:
        await agent.put_user(ODD, lat=1, lon=2, interests={ODD: 0.5})
        await agent.put_objects(ODD, lease_s=1000, tags=[ODD])
        await agent.rate((ODD, ODD, ODD))
        lines = list(export_lines(agent.host.view.store))
    store = Store(url)
    restore(store, *read_archive(iter(lines), "file"))
    assert list(export_lines(store)) == lines
    with pytest.raises(InputError, match="not empty"):
        restore(store, *read_archive(iter(lines), "file"))
    for damaged, cause in (
        (lines[:-1], "cut short"),
        (lines[:2] + lines[3:], "last line says"),
        ([lines[0].replace(b":1,", b":2,"), *lines[1:]], "newer SMARTSAN"),
        ([lines[0], b'{"kind":"user","record":{}}'], "line 2: id"),
    ):
        with pytest.raises(InputError, match=cause):
            read_archive(iter(damaged), "file")


def test_a_store_from_a_newer_version_is_refused_untouched(url, tmp_path):
    engine = database.connect(url)
    database.migrate(engine)
    with engine.begin() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '999'"))
    engine.dispose()
    files = {file: file.read_bytes() for file in tmp_path.glob("*.db")}
    with pytest.raises(InputError, match="newer SMARTSAN"):
        database.migrate(engine)
    with engine.connect() as connection:
        assert connection.scalar(sa.text("SELECT version_num FROM alembic_version")) == "999"
    engine.dispose()
    assert files == {file: file.read_bytes() for file in files}


async def test_a_second_writer_cannot_overwrite_the_first(url):
    async with platform(url) as one, platform(url) as two:
        await one.put_objects("first")
        with pytest.raises(Failure, match="another writer"):
            await two.put_objects("second")
        await two.put_objects("second")
        assert set(two.host.view[OBJECT]) == {"first", "second"}


async def test_a_lease_that_ended_while_the_platform_was_down_gets_another_term(tmp_path):
    url = f"sqlite:///{tmp_path}/store.db"
    async with platform(url, ahead=-1000) as agent:
        await agent.put_objects("sensor", lease_s=100)
    async with platform(url) as again:
        await asyncio.sleep(0.2)
        assert await again.ask("df", ontology.DF_MODIFY, ontology.ObjectChange(id="sensor"))


async def test_a_patch_brings_back_all_of_an_object_whose_lease_ran_out(tmp_path):
    url, change = f"sqlite:///{tmp_path}/store.db", ontology.ObjectChange
    async with platform(url) as agent:
        await agent.put_objects("back", "deleted", lease_s=0.05, category="taco")
        while agent.host.view[OBJECT]:
            await asyncio.sleep(0.01)
    async with platform(url) as again:
        await again.delete("object:deleted")
        with pytest.raises(Failure, match="no object 'deleted'"):
            await again.ask("df", ontology.DF_MODIFY, change(id="deleted"))
        await again.ask("df", ontology.DF_MODIFY, change(id="back", lease_s=100))
        assert [(one.id, one.category) for one in again.host.view[OBJECT].values()] == [
            ("back", "taco")
        ]
        assert not again.host.view[LAPSED]


async def test_a_lapsed_object_is_forgotten_in_the_end(tmp_path, monkeypatch):
    monkeypatch.setattr("smartsan.platform.writes.LAPSED_KEPT", 0.05)
    async with platform(f"sqlite:///{tmp_path}/store.db") as agent:
        await agent.put_objects("scooter", lease_s=0.05)
        while agent.host.view[LEASE]:
            await asyncio.sleep(0.01)
        assert b"scooter" not in b"".join(export_lines(agent.host.view.store))
        assert agent.host.log.counts["lease_expired"] == 1


async def test_a_reader_delays_the_wiping_of_an_erased_user_but_not_the_writer(tmp_path):
    def on_disk():
        return any(b"erased-person" in file.read_bytes() for file in tmp_path.glob("store.db*"))

    async with platform(url := f"sqlite:///{tmp_path}/store.db") as agent:
        await agent.put_user("erased-person")
        with database.connect(url).begin() as reader:
            reader.execute(sa.text("SELECT * FROM records"))
            await agent.delete("user:erased-person")
        agent.host.view.store.hold()
        assert not on_disk()


def test_one_database_has_one_platform():
    with servers.postgres() as server:
        first, second = Store(server.url), Store(server.url)
        database.migrate(first.engine)
        first.hold()
        with pytest.raises(InUse):
            second.hold()


def test_an_import_keeps_feedback_without_ids_and_refuses_repeats():
    header, visit = (
        b'{"format":"smartsan","version":1,"scenario":null}',
        b'"user":"a","service":"s"',
    )
    line = b'{"kind":"feedback","record":{%b}}'
    _, changes = read_archive(iter([header, line % visit, line % visit, b'{"records":2}']), "file")
    assert len({change.key for change in changes}) == 2
    with pytest.raises(InputError, match="line 3 repeats"):
        read_archive(iter([header, *[line % (visit + b',"id":"1"')] * 2]), "file")
