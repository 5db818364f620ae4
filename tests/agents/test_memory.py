"""What devices and the communities role know, across restarts over a real store."""

import asyncio
import contextlib
import json
import time
from itertools import pairwise
from random import Random

import pytest

from smartsan.agents import community_ontology, contact_memory, device_memory, scribe
from smartsan.agents.contacts import MEET
from smartsan.agents.gossip import Gossip, agent_of
from smartsan.agents.population import Population
from smartsan.agents.repertoire import KNOWLEDGE
from smartsan.agents.residence import Residence
from smartsan.model.scenario import Scenario
from smartsan.model.times import HOUR
from smartsan.platform import database, names, ontology
from smartsan.platform.archive import export_lines
from smartsan.platform.df import DF
from smartsan.platform.events import EventLog
from smartsan.platform.host import Host
from smartsan.platform.ledger import Ledger
from smartsan.platform.role import Role
from smartsan.platform.services import start_services
from smartsan.platform.store import Store
from smartsan.platform.view import View

METHODS = ["trust-gossip", "oppcf", "mobhinter", "mobhinter-met", "differs", "locpref", "p-pliers"]
PEOPLE, PLACES = ["ann", "bob", "cat", "dan"], ["pub", "inn", "gym", "kiosk"]


class Town(Role):
    async def call(self, receiver, action, **body):
        return await self.ask(receiver, action, action.body.model_validate(body))

    async def user(self, name, **fields):
        await self.call(names.AMS, ontology.AMS_REGISTER, user={"id": name, **fields})

    async def rate(self, user, **ratings):
        rated = [{"user": user, "service": s, "rating": r} for s, r in ratings.items()]
        await self.ask(names.DF, ontology.FEEDBACK, ontology.Feedbacks(rated))

    async def meet(self, *chain):
        owners = [f"object:{name}" if name in PLACES else f"user:{name}" for name in chain]
        for one, other in pairwise(owners):
            await self.call(agent_of(one), MEET, peer=other, seconds=20)

    async def found(self):
        for place in PLACES:
            thing = {"id": place, "lat": 1, "lon": 1, "category": place}
            await self.call(names.AMS, ontology.AMS_REGISTER, object=thing)
        for n, user in enumerate(PEOPLE):
            await self.user(user, sharing={"zoo": False, "spa": True, f"bar{n}": n > 1})

    async def gossip(self):
        await self.found()
        await self.rate("ann", pub=0.9, gym=0.1)
        await self.rate("bob", pub=0.8, gym=0.2, inn=1.0)
        await self.rate("cat", inn=0.3, kiosk=0.7)
        await self.meet("bob", "ann", "cat", "ann", "kiosk")

    def device(self, owner, method):
        return self.devices()[owner, method]

    def devices(self):
        return {
            (one.device.name, one.action.name.removeprefix("exchange-")): one.device
            for agent in self.host.agents.values()
            for one in agent.behaviours
            if isinstance(one, Gossip) and not one.is_killed()
        }

    async def knowledge(self):
        for user in PEOPLE:
            if names.device(user) in self.host.agents:
                await self.call(names.device(user), KNOWLEDGE)
        return {
            key: (dict(device.logs), sorted(device.sources()), device.opinions())
            for key, device in self.devices().items()
            if any(device.logs.values())
        }

    async def communities(self):
        self.clock[0] += 1
        found = await self.call(community_ontology.COMMUNITIES, community_ontology.SEARCH)
        return [(one.place, *one.members) for one in found.items]

    def scribes(self):
        return [agent for agent in self.host.agents.values() if isinstance(agent, scribe.Scribe)]

    async def saved(self):
        await self.communities()  # It answers after the contacts that it was told of.
        async with asyncio.timeout(60):
            while any(one.unsaved or one.sending for one in self.scribes()):
                await asyncio.sleep(0.01)

    def lines(self):
        return list(export_lines(self.host.view.store))

    def notes(self, topic=device_memory.TOPIC):
        records = [json.loads(line).get("record", {}) for line in self.lines()]
        return [json.loads(note["key"]) for note in records if note.get("topic") == topic]


@pytest.fixture
def town(tmp_path, monkeypatch):
    """Starts a society on the same store each time. It ends as in a crash, with no last save."""
    monkeypatch.setattr(scribe, "SAVE_WITHIN", 0.01)
    clock = [time.time()]

    @contextlib.asynccontextmanager
    async def start(holds=None, memory=1000, **devices):
        scenario = Scenario(
            city={"simulated": False},
            groups={"max_groups": 0},
            devices={"methods": METHODS, **devices},
            communities={"k": 2, "threshold": 1, "memory": memory},
        )
        store, log, events = Store(f"sqlite:///{tmp_path}/store.db"), EventLog(time.time), []
        log.sinks.append(events.append)
        database.migrate(store.engine)
        clock[0] += 60
        home = Residence(Host("platform", View(log, store, lambda: clock[0])), scenario)
        home.holds = holds or home.holds
        population, ledger = Population(home), Ledger(home.host)
        await home.view.catch_up()
        writer = asyncio.create_task(ledger.run())
        await start_services(ledger, lambda token: None)
        await population.start()
        await (driver := Town(home.host, "test")).start()
        driver.clock, driver.ledger, driver.events = clock, ledger, events
        yield driver
        assert [event for event in events if event["event"] == "error"] == []
        for agent in reversed(list(home.host.agents.values())):
            await agent.stop()
        writer.cancel()
        await store.run(store.engine.dispose)

    return start


async def test_devices_and_carriers_know_what_they_knew_and_no_more(town):
    async with town() as t:
        await t.gossip()
        await t.rate("bob", pub=0.1, kiosk=0.4)
        known = await t.knowledge()
        counts = t.device("user:ann", "locpref").reputations()
        await t.saved()
    assert known["user:ann", "oppcf"][0]["user:bob"] == (("pub", 0.8), ("gym", 0.2), ("inn", 1))
    assert counts == {"user:bob": 1, "user:cat": 2}
    async with town() as t:
        assert await t.knowledge() == known
        assert +t.device("user:ann", "locpref").reputations() == counts
        assert not any(one.unsaved for one in t.scribes())
        await t.meet("kiosk", "dan")
        assert "user:cat" in t.device("user:dan", "mobhinter").logs
        await t.meet("cat", "ann", "bob")
        assert t.device("user:ann", "oppcf").logs["user:bob"][3:] == (("pub", 0.1), ("kiosk", 0.4))
        assert t.device("user:ann", "oppcf").memory_of("user:cat")["together_s"] == 60
        assert "user:cat" in t.device("user:bob", "mobhinter-met").logs
        await t.saved()
        await asyncio.sleep(0.1)
        assert not any(one.saving.timer for one in t.scribes())


async def test_any_history_with_a_small_memory_and_hidden_ratings_is_restored(town):
    dice, known = Random(3), {}
    for _ in range(5):
        async with town(memory_bytes=150) as t:
            assert await t.knowledge() == known
            await t.found()
            for _ in range(12):
                user, other = dice.sample(PEOPLE, 2)
                await t.rate(user, **{dice.choice(PLACES): dice.randint(0, 4) / 4})
                await t.user(other, sharing={dice.choice(PLACES): dice.random() < 0.5})
                t.clock[0] += 4 * HOUR
                await t.meet(*dice.sample([*PEOPLE, "kiosk"], 3))
            known = await t.knowledge()
            await t.saved()
    assert any(("", 0) in log for logs, *_ in known.values() for log in logs.values())


async def test_a_host_takes_its_own_devices_only_and_leaves_the_others_notes(town):
    async with town() as t:
        await t.gossip()
        known = await t.knowledge()
        await t.saved()
    shares = {}
    for index in range(3):
        account = names.agents_account(index)
        async with town(lambda n, a=account: "/" not in n or names.usual_account(n, 3) == a) as t:
            share = await t.knowledge()
            assert len(share) < len(known) and not share.keys() & shares.keys()
            assert t.host.agents["device-memory@platform"].subject.stored == {}
            shares |= share
            await t.saved()
    assert shares == known


async def test_an_erased_user_leaves_no_trace_and_a_namesake_inherits_nothing(town):
    async with town() as t:
        await t.gossip()
        await t.saved()
        for line in t.lines():
            note = json.loads(line).get("record", {})
            if "topic" in note:
                assert {user for user in PEOPLE if user.encode() in line} == set(note["users"])
        assert sum(b"bob" in line and b"-memory" in line for line in t.lines()) > 20
        await t.meet("bob", "dan")
        await t.call(names.AMS, ontology.AMS_DEREGISTER, owner="user:bob")
        await t.saved()
        assert not [line for line in t.lines() if b"bob" in line]
        await t.meet("cat", "dan")
        await t.call(names.AMS, ontology.AMS_DEREGISTER, owner="user:cat")
        await t.user("cat")
        await t.saved()
        assert not [line for line in t.lines() if b"cat\\" in line]
        known = await t.knowledge()
        await t.saved()
    async with town() as t:
        assert await t.knowledge() == known


async def test_contacts_go_on_without_the_df_and_are_saved_when_it_is_back(town):
    async with town() as t:
        await t.found()
        await t.rate("bob", inn=1.0)
        await t.host.agents[names.DF].stop()
        await t.meet("ann", "bob")
        known = await t.knowledge()
        while not all(one.saving.retry > 0.5 for one in t.scribes()):
            await asyncio.sleep(0.01)
        assert t.notes() == [] and "user:bob" in known["user:ann", "differs"][0]
        await DF(t.ledger).start()
        await t.saved()
        t.events.clear()  # In one process, a DF that is away is "not found", which is logged.
        assert len(t.notes(contact_memory.TOPIC)) == 1
    async with town() as t:
        assert await t.knowledge() == known


async def test_what_is_evicted_switched_off_or_removed_leaves_the_store(town):
    def held(t, holder):
        return {(method, other) for by, method, other in t.notes() if by == holder != other}

    async with town(methods=["differs"], memory_bytes=60) as t:
        await t.gossip()
        await t.saved()
        assert held(t, "user:ann") == {("differs", "user:cat")}
        await t.meet("ann", "dan")
        await t.saved()
        assert held(t, "user:ann") == {("differs", "user:cat")} and held(t, "object:kiosk")
        await t.meet("bob", "dan")
        await t.call(names.DF, ontology.DF_DEREGISTER, id="kiosk")
        await t.user("ann", device_methods=[])
        await t.knowledge()
        await t.saved()
        assert held(t, "user:dan") == {("differs", "user:bob")}
        assert not held(t, "user:ann") and not held(t, "object:kiosk")
    async with town(methods=["differs"], memory_bytes=45) as t:
        await t.saved()
        assert not held(t, "user:dan") and held(t, "user:cat")
    async with town(methods=[]) as t:
        await t.saved()
        assert t.notes() == []


async def test_communities_keep_their_contacts_until_they_are_too_old(town):
    async with town(memory=4, methods=[]) as t:
        await t.found()
        await t.rate("ann", pub=None)
        t.clock[0] += 2 * HOUR
        await t.meet("bob", "ann", "cat")
        found = await t.communities()
        await t.saved()
    assert found == [("pub", "ann", "bob", "cat")]
    async with town(memory=4, methods=[]) as t:
        assert await t.communities() == found
        for _ in range(5):
            t.clock[0] += HOUR
            await t.meet("cat", "dan")
        await t.saved()
        kept = t.notes(contact_memory.TOPIC)
        assert 4 <= len(kept) <= 5 and {tuple(key[:2]) for key in kept} == {("cat", "dan")}


async def test_contacts_count_at_their_own_time_once_a_resumed_city_sets_its_clock_back(town):
    async with town(methods=[]) as t:
        await t.found()
        await t.rate("ann", pub=None)
        stopped = t.clock[0] + 2 * HOUR
        await t.call(names.DF, ontology.SET_CLOCK, city=stopped, wall=t.clock[0], speed=60)
    t.clock[0] += 10 * HOUR
    async with town(methods=[]) as t:
        assert await t.communities() == []
        await t.call(names.DF, ontology.SET_CLOCK, city=stopped, wall=t.clock[0], speed=60)
        await t.meet("ann", "bob")
        assert await t.communities() == [("pub", "ann", "bob")]
