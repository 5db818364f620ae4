"""Announcements among the real agents, in virtual time."""

import asyncio
import contextlib
import functools
import random
from types import SimpleNamespace

import pytest

from smartsan.agents.influence import ANNOUNCE, INFLUENCE, REPORT, WITHDRAW, InfluenceAgent
from smartsan.agents.noticeboard import RECEIPT
from smartsan.agents.ontology import RECOMMEND
from smartsan.agents.word_of_mouth import INBOX
from smartsan.iot_sim.simulation import in_virtual_time, society_in_memory
from smartsan.methods.influence import diffuse, flood, influence_between, soc_node_rank
from smartsan.methods.influence.society import city_people
from smartsan.model.announcements import AnnouncementFields
from smartsan.model.recommendations import Query
from smartsan.model.scenario import NetworkSettings, Scenario
from smartsan.model.times import DAY
from smartsan.platform import names, ontology
from smartsan.platform.fipa import NOTHING, Failure
from smartsan.platform.ontology import Named
from smartsan.platform.records import NOTE
from smartsan.platform.role import Role

ONLY_TRUST = {"weights": {"space": 0, "content_trust": 1, "opinion": 0, "demographics": 0}}
TIES = {"ab": 0.9, "ac": 0.6, "ad": 0.3, "be": 0.4, "ce": 0.3, "ef": 0.95, "bg": 0.7, "gb": 0.8}
"""Speaker and listener. d trusts a too little, e needs both b and c, and g outweighs b."""


def virtual(test):
    @functools.wraps(test)
    def run(*args, **kwargs):
        in_virtual_time(test(*args, **kwargs))

    return run


@contextlib.asynccontextmanager
async def town(ties=TIES, users=None, influence=ONLY_TRUST):
    scenario = Scenario(city={"simulated": False}, groups={"max_groups": 0}, influence=influence)
    events = []
    async with society_in_memory(scenario, events.append) as home:
        asker = Role(home.host, "test")
        await asker.start()

        async def ask(receiver, action, body, principal=None):
            return await asker.ask(receiver, action, action.body.model_validate(body), principal)

        async def announce(principal=None, **fields):
            body = AnnouncementFields(**{"service": "hall", "text": "Jazz at 8"} | fields)
            key = (await ask(INFLUENCE, ANNOUNCE, body, principal)).id
            await asyncio.sleep(5)
            return await ask(INFLUENCE, REPORT, Named(id=key), principal)

        def received():
            got = (event for event in events if event["event"] == "announcement_received")
            return sorted(
                (event["user"], event["step"], round(event["probability"], 9)) for event in got
            )

        places = [{"id": "hall", "category": "music"}, {"id": "cafe"}]
        await ask(
            names.DF, ontology.DF_REGISTER, [place | {"lat": 1, "lon": 1} for place in places]
        )
        for user in sorted({user for tie in ties for user in tie}):
            entry = {"id": user, **(users or {}).get(user, {})}
            await ask(names.AMS, ontology.AMS_REGISTER, {"user": entry})
        for (speaker, listener), value in ties.items():
            await ask(
                names.DF, ontology.TRUST, {"user": listener, "other": speaker, "value": value}
            )
        yield SimpleNamespace(
            home=home, ask=ask, announce=announce, received=received, events=events
        )
    assert [event for event in events if event["event"] == "error"] == []


async def is_advertised(city, user):
    items = (await city.ask(names.recommender(user), RECOMMEND, Query(user=user))).items
    inbox = await city.ask(f"social/{user}", INBOX, NOTHING)
    shown = items[0].id == "hall" and "announced: Jazz at 8" in items[0].reasons
    assert shown == bool(inbox.items)
    return shown


@virtual
async def test_it_passes_only_where_the_thresholds_allow():
    async with town(users={"b": {"interests": ["music"]}, "d": {"interests": ["music"]}}) as city:
        offers = []
        city.home.host.tap = lambda message: offers.append(message)
        report = await city.announce(top=1)
        expected = [("a", 1, 1), ("b", 2, 0.9), ("c", 2, 0.6), ("e", 3, 0.54), ("f", 4, 0.513)]
        assert city.received() == expected
        assert (report.state, report.by_step) == ("done", [1, 2, 1, 1])
        assert dict(report.diffusion) == {"reached": 5, "interested": 1, "messages": 6}
        assert dict(report.flooding) == {"reached": 7, "interested": 2, "messages": 7}
        sent = [(m.origin, m.receiver) for m in offers if m.metadata["performative"] == "propose"]
        pairs = ("ab", "ac", "ad", "be", "ce", "ef")
        assert sorted(sent) == [(f"social/{u}", f"social/{v}") for u, v in pairs]
        advised = {event["user"] for event in city.events if event["event"] == "recommendation"}
        assert advised == set("abcef")
        assert [user for user in "abcdefg" if await is_advertised(city, user)] == list("abcef")


@pytest.mark.parametrize(("seed", "loss"), [(1, 0), (2, 0), (3, 0.15)])
@virtual
async def test_the_agents_agree_with_the_library_even_when_messages_are_lost(seed, loss):
    dice, people = random.Random(seed), [f"p{n}" for n in range(40)]
    ties = {tuple(dice.sample(people, 2)): dice.random() for _ in range(140)}
    users = {
        user: {
            "lat": dice.uniform(0, 30),
            "lon": 5,
            "demographics": {"age": str(dice.randrange(90))},
        }
        for user in people
    }
    async with town(ties, users, influence={}) as city:
        ratings = [
            {"user": user, "service": "cafe", "rating": dice.choice([0, 1])} for user in people
        ]
        await city.ask(names.DF, ontology.FEEDBACK, ratings)
        influence = influence_between(city_people(city.home.city))
        assert set(influence.criteria["opinion"]) == {0, 1} and not influence.notes
        seeds = soc_node_rank(influence.graph, top=5)
        expected = diffuse(influence.graph, seeds)
        assert 10 < len(expected) < len(flood(influence.graph, seeds))
        await city.ask(INFLUENCE, ANNOUNCE, {"id": "x", "service": "hall", "text": "Jazz"})
        city.home.host.network = NetworkSettings(loss=loss, delay=0.05)
        await asyncio.sleep(3000)
        city.home.host.network = NetworkSettings()
        assert city.received() == sorted((user, step, round(p, 9)) for user, step, p in expected)
        report = await city.ask(INFLUENCE, REPORT, Named(id="x"))
        assert (report.state, report.diffusion.messages) == ("done", expected.messages)


@virtual
async def test_an_influence_agent_that_dies_mid_step_is_followed_by_no_repeat():
    async with town() as city:
        host = city.home.host
        host.network = NetworkSettings(delay=0.1)
        await city.ask(INFLUENCE, ANNOUNCE, {"service": "hall", "text": "Jazz", "top": 1})
        first = host.agents[INFLUENCE]
        notice = first.board["a1"]
        while "e" not in notice.offers:
            await asyncio.sleep(0.001)
        await first.stop()
        await asyncio.sleep(10)
        assert [user for user, _, _ in city.received()] == list("abc")
        await InfluenceAgent(first.board, city.home).start()
        await asyncio.sleep(10)
        assert [user for user, _, _ in city.received()] == list("abcef")
        assert notice.receipts["e"].probability == pytest.approx(0.54)


@virtual
async def test_tags_keep_it_from_people_with_other_tastes():
    users = {"a": {"interests": ["Jazz"]}, "c": {"interests": ["golf"]}}
    async with town(users=users) as city:
        report = await city.announce(top=1, tags=["jazz"])
        assert [user for user, _, _ in city.received()] == ["a", "b"]
        assert report.diffusion.messages == 3


@pytest.mark.parametrize("how", ["withdrawn", "over"])
@virtual
async def test_it_leaves_the_recommendations(how):
    async with town() as city:
        report = await city.announce(lasts="1h")
        assert await is_advertised(city, "a")
        if how == "withdrawn":
            await city.ask(INFLUENCE, WITHDRAW, Named(id=report.id))
        else:
            await asyncio.sleep(3600)
        assert not await is_advertised(city, "a")


@virtual
async def test_an_erased_user_leaves_no_receipt_and_old_news_is_forgotten():
    async with town() as city:
        notes = []
        city.home.on_notes(RECEIPT, notes.append)
        report = await city.announce(top=1)
        assert all(note.users == (note.value["user"],) for note in notes) and len(notes) == 5
        await city.ask(names.AMS, ontology.AMS_DEREGISTER, {"owner": "user:b"})
        assert (await city.ask(INFLUENCE, REPORT, Named(id=report.id))).by_step == [1, 1, 1, 1]
        await asyncio.sleep(9 * DAY)
        await city.announce(id="later")
        with pytest.raises(Failure, match="no announcement"):
            await city.ask(INFLUENCE, REPORT, Named(id=report.id))


@virtual
async def test_news_of_a_persons_service_is_erased_with_them():
    tutor = {"services": [{"id": "lessons"}]}
    async with town(users={"d": tutor}) as city:
        notes = []
        city.home.view.listen(NOTE, lambda old, new: notes.append(new))
        await city.announce(service="lessons", top=1)
        assert (await city.ask("social/b", INBOX, NOTHING)).items
        assert len(notes) > 5 and all("d" in note.users for note in notes)
        await city.ask(names.AMS, ontology.AMS_DEREGISTER, {"owner": "user:d"})
        assert not (await city.ask("social/b", INBOX, NOTHING)).items
        await city.ask(names.AMS, ontology.AMS_REGISTER, {"user": {"id": "new", **tutor}})
        advice = await city.ask(names.recommender("b"), RECOMMEND, Query(user="b"))
        assert "lessons" in repr(advice) and "Jazz" not in repr(advice)


@virtual
async def test_who_may_announce_and_how_often():
    async with town() as city:
        first = await city.announce("object:hall", id="once")
        receipts = city.received()
        assert await city.announce("object:hall", id="once") == first
        assert city.received() == receipts
        for principal, fields, code in [
            ("object:cafe", {}, "forbidden"),
            ("user:a", {}, "forbidden"),
            ("object:hall", {"rat1": 0}, "forbidden"),
            ("object:hall", {"id": "once", "text": "Other"}, "conflict"),
            ("admin", {"service": "nothing"}, "not-found"),
        ]:
            with pytest.raises(Failure) as refusal:
                await city.announce(principal, **fields)
            assert refusal.value.code == code
        with pytest.raises(Failure, match="only act for its owner"):
            await city.ask(INFLUENCE, WITHDRAW, Named(id="once"), "object:cafe")
        for _ in range(9):
            await city.announce("object:hall")
        with pytest.raises(Failure, match="10 announcements a day"):
            await city.announce("object:hall")


@virtual
async def test_an_empty_city_is_no_error():
    async with town(ties={}) as city:
        report = await city.announce()
        assert (report.state, report.by_step) == ("done", [])


@virtual
async def test_a_far_service_still_shows_among_many_near_ones():
    async with town(users={"a": {"lat": 1.2, "lon": 1, "interests": ["bar"]}}) as city:
        bars = [{"id": f"bar{n}", "lat": 1.2, "lon": 1, "category": "bar"} for n in range(20)]
        await city.ask(names.DF, ontology.DF_REGISTER, bars)
        await city.announce(top=1)
        items = (await city.ask(names.recommender("a"), RECOMMEND, Query(user="a", n=4))).items
        assert "announced: Jazz at 8" in {item.id: item.reasons for item in items}["hall"]
