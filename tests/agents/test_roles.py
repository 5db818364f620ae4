"""The roles at work together, by messages, in virtual time."""

import asyncio
import contextlib
import functools
from collections import Counter

import pytest

from smartsan.agents.ontology import RECOMMEND
from smartsan.iot_sim.simulation import in_virtual_time, society_in_memory
from smartsan.model.feedback import Feedback
from smartsan.model.positions import distance_m
from smartsan.model.recommendations import Query
from smartsan.model.scenario import Scenario
from smartsan.model.services import CityObject
from smartsan.model.users import Trust
from smartsan.platform import ontology, records
from smartsan.platform.fipa import Failure
from smartsan.platform.ontology import Feedbacks, Move, ObjectChange, Register, UserEntry, Whose
from smartsan.platform.role import Role

HERE, FAR = {"lat": 47.8, "lon": 13.04}, {"lat": 47.9, "lon": 13.04}


def virtual(test):
    return functools.wraps(test)(lambda: in_virtual_time(test()))


class Town(Role):
    def add(self, name, **fields):
        return self.ask("ams", ontology.AMS_REGISTER, Register(user=UserEntry(id=name, **fields)))

    def place(self, name, **fields):
        thing = CityObject(id=name, **HERE | fields)
        return self.ask("ams", ontology.AMS_REGISTER, Register(object=thing))

    def trust(self, user, other, value):
        return self.ask("df", ontology.TRUST, Trust(user=user, other=other, value=value))

    async def advice(self, user):
        answer = await self.ask(f"recommender/{user}", RECOMMEND, Query(user=user))
        return [item.id for item in answer.items]

    def groups(self):
        found = self.host.view[records.GROUP].values()
        return sorted(sorted(member.partition(":")[2] for member in g.members) for g in found)


@contextlib.asynccontextmanager
async def town(network=None, **groups):
    events = []
    scenario = Scenario(city={"simulated": False}, groups=groups, network=network or {})
    async with society_in_memory(scenario, events.append) as home:
        await (agent := Town(home.host, "test")).start()
        agent.events, agent.home = events, home
        yield agent
    assert [event for event in events if event["event"] == "error"] == []


@virtual
async def test_neighbours_form_groups_that_settle_and_then_send_nothing():
    async with town() as t:
        await asyncio.gather(*(t.add(name, **HERE) for name in "abc"), t.add("x", **FAR))
        await asyncio.gather(t.add("y", **FAR), t.place("kiosk", **FAR))
        await asyncio.sleep(3000)
        assert t.groups() == [["a", "b", "c"], ["kiosk", "x", "y"]]
        sent = t.host.sent
        await asyncio.sleep(10_000)
        assert t.host.sent == sent


@virtual
async def test_groups_form_again_when_someone_moves():
    async with town() as t:
        await asyncio.gather(*(t.add(n, **HERE) for n in "abc"), *(t.add(n, **FAR) for n in "xy"))
        await asyncio.sleep(1000)
        await t.ask("df", ontology.MOVE, Move(user="c", **FAR))
        await asyncio.sleep(15)
        assert t.groups() == [["a", "b"], ["c", "x", "y"]]


@virtual
async def test_groups_form_again_when_interests_change():
    async with town(k_max=4, max_groups=1, reach_m=1000) as t:
        for names, topic, lat in (("abc", "art", 47.8), ("xy", "sport", 47.812)):
            for name in names:
                await t.add(name, lat=lat, lon=13.04, interests=[topic])
        await asyncio.sleep(100)
        await t.add("m", lat=47.806, lon=13.04, interests=["art"])
        await asyncio.sleep(1000)
        assert t.groups() == [["a", "b", "c", "m"], ["x", "y"]]
        await t.add("m", interests=["sport"])
        await asyncio.sleep(15)
        assert t.groups() == [["a", "b", "c"], ["m", "x", "y"]]


@virtual
async def test_a_member_who_lost_the_groups_trust_is_told_to_leave():
    async with town() as t:
        await asyncio.gather(*(t.add(name, **HERE) for name in "abcz"))
        await asyncio.sleep(1000)
        await asyncio.gather(*(t.trust(name, "z", 0) for name in "abc"))
        await asyncio.sleep(15)
        assert ["a", "b", "c"] in t.groups()
        left = [e for e in t.events if e["event"] == "group_left" and e["user"] == "z"]
        assert "trust" in left[-1]["reason"]


@virtual
async def test_limits_hold_at_every_commit_under_concurrent_requests():
    async with town(network={"delay": 0.05}, k_max=4, max_groups=2) as t:
        commits, groups = [], t.host.view[records.GROUP]
        t.host.publish = lambda commit: commits.append([g.members for g in groups.values()])
        places = {str(n): {"lat": 47.8 + n / 2000, "lon": 13.04} for n in range(40)}
        await asyncio.gather(*(t.add(name, **at) for name, at in places.items()))
        await asyncio.sleep(2000)
        for members in commits:
            assert max(map(len, members), default=0) <= 4
            assert max(Counter(m for g in members for m in g).values(), default=0) <= 2
        assert {name for group in t.groups() for name in group} == set(places)
        for group in groups.values():
            for member in group.members:
                assert distance_m(group.lat, group.lon, *places[member[5:]].values()) < 1900


@virtual
async def test_groups_heal_after_lost_messages():
    async with town() as t:
        await asyncio.gather(*(t.add(name, **HERE) for name in "abcdef"))
        working = t.host.network
        t.host.network = working.model_copy(update={"loss": 0.4})
        await asyncio.sleep(600)
        t.host.network = working
        await asyncio.sleep(3000)
        assert t.host.log.counts["lost"] > 10
        assert {name for group in t.groups() if len(group) > 1 for name in group} == set("abcdef")
        assert max(Counter(name for group in t.groups() for name in group).values()) <= 2
        admins = {name[6:] for name in t.host.agents if name.startswith("group/")}
        assert admins == set(t.host.view[records.GROUP]) == set(t.home.city.groups)


@virtual
async def test_an_erased_user_leaves_their_groups_the_view_and_the_host():
    async with town() as t:
        await asyncio.gather(t.add("gone", **HERE), t.add("b", **HERE), t.add("alone", **FAR))
        await asyncio.sleep(100)
        for name in ("gone", "alone"):
            await t.ask("ams", ontology.AMS_DEREGISTER, Whose(owner=f"user:{name}"))
        assert t.groups() == [["b"]]
        assert list(t.home.city.users) == ["b"]
        assert not [name for name in t.host.agents if name.endswith(("gone", "alone"))]


@virtual
async def test_a_device_sends_a_profile_of_interests_and_behaviour():
    async with town() as t:
        await asyncio.gather(t.add("a", interests=["Art"]), t.place("p", category="cafe"))
        await t.ask("df", ontology.FEEDBACK, Feedbacks([Feedback(user="a", service="p", rating=1)]))
        await asyncio.sleep(t.home.scenario.agents.profile_period + 1)
        features = t.host.view[records.PROFILE]["a"].features
        assert features["art"] == 1 > features["cafe"] > 0


@virtual
async def test_what_is_visited_withdrawn_closed_or_out_of_lease_is_left_out():
    async with town() as t:
        await t.add("a", **HERE)
        await asyncio.gather(*map(t.place, ("open", "visited", "withdrawn", "closed")))
        await asyncio.gather(t.place("lapsed", lease_s=100), t.place("renewed", lease_s=100))
        assert len(await t.advice("a")) == 6
        await t.ask("df", ontology.FEEDBACK, Feedbacks([Feedback(user="a", service="visited")]))
        await t.ask("ams", ontology.AMS_DEREGISTER, Whose(owner="object:withdrawn"))
        await asyncio.sleep(90)
        await t.ask("df", ontology.DF_MODIFY, ObjectChange(id="closed", state="closed"))
        await t.ask("df", ontology.DF_MODIFY, ObjectChange(id="renewed"))
        await asyncio.sleep(11)
        assert sorted(await t.advice("a")) == ["open", "renewed"]
        await asyncio.sleep(90)
        assert await t.advice("a") == ["open"]


@virtual
async def test_a_service_of_a_user_is_recommended_and_logged_by_the_device():
    async with town() as t:
        await t.add("guide", services=[{"id": "tour", "name": "Old town tour"}], **HERE)
        await t.add("a", **HERE)
        await asyncio.sleep(2)
        logged = [event for event in t.events if event["event"] == "recommendation"]
        assert [(event["agent"], event["user"]) for event in logged] == [("device/a", "a")]
        (item,) = logged[0]["items"]
        assert (item["id"], item["lat"], item["distance_m"]) == ("tour", None, None)
        assert item["reasons"]


@virtual
async def test_only_the_admin_hands_on_a_withdrawn_services_id():
    async with town() as t:
        await asyncio.gather(t.place("kiosk", lease_s=5), t.add("eve"))
        await asyncio.sleep(6)
        taking = Register(user=UserEntry(id="eve", services=[{"id": "kiosk"}]))
        with pytest.raises(Failure, match="belongs to another provider"):
            await t.ask("ams", ontology.AMS_REGISTER, taking, "user:eve")
        back = ontology.Objects([CityObject(id="kiosk", lease_s=5, **HERE)])
        assert (await t.ask("df", ontology.DF_REGISTER, back, "object:kiosk")).created == 1
        await asyncio.sleep(6)
        await t.ask("ams", ontology.AMS_REGISTER, taking, "admin")
        assert t.host.view.providers["kiosk"] == "user:eve"


@virtual
async def test_a_walk_in_small_steps_brings_new_advice_and_the_log_blurs_where():
    async with town() as t:
        await asyncio.gather(*(t.place(str(n), lat=47.8 + n / 1000) for n in range(40)))
        await t.add("a", **HERE)
        for step in range(70):
            await t.ask("df", ontology.MOVE, Move(user="a", lat=47.8 + step / 2000, lon=13.04))
            await asyncio.sleep(40)
        logged = [event for event in t.events if event["event"] == "recommendation"]
        assert int(logged[-1]["items"][0]["id"]) > 30
        assert {item["distance_m"] % 250 for event in logged for item in event["items"]} == {0}
        assert "m away" not in str(logged)
