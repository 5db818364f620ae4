"""The device methods as behaviours: in virtual time, and in a real society over XMPP."""

import asyncio
import contextlib
import json
from datetime import datetime
from random import Random

import pytest

from smartsan import Client
from smartsan.agents.contacts import MEET, Sighting, on_contact
from smartsan.agents.gossip import Gossip, agent_of
from smartsan.agents.ontology import RECOMMEND
from smartsan.agents.repertoire import KNOWLEDGE
from smartsan.evaluation.contacts.replay import replay
from smartsan.iot_sim.simulation import in_virtual_time, simulate, society_in_memory
from smartsan.methods.opportunistic.catalogue import device_method
from smartsan.methods.opportunistic.device import Outfit
from smartsan.model.contacts import merge_sightings
from smartsan.model.devices import DeviceSettings
from smartsan.model.errors import InputError
from smartsan.model.feedback import Feedback
from smartsan.model.recommendations import Query
from smartsan.model.scenario import Scenario
from smartsan.model.services import CityObject
from smartsan.model.times import HOUR
from smartsan.model.users import User
from smartsan.platform import names, ontology
from smartsan.platform.fipa import NOTHING, Failure
from smartsan.platform.ontology import Feedbacks, Move, Register, UserEntry, Whose
from smartsan.platform.role import Role

SEVEN = ["trust-gossip", "oppcf", "mobhinter", "differs", "locpref", "ice-habit", "p-pliers"]
PLACES = {"pub": "bar", "inn": "bar", "lawn": "park", "gp": "clinic", "kiosk": "shop"}


class Town(Role):
    """Drives a society in memory. Its places are in Valencia, a kilometre apart."""

    async def user(self, name, **fields):
        await self.ask(
            names.AMS, ontology.AMS_REGISTER, Register(user=UserEntry(id=name, **fields))
        )

    async def rate(self, user, time=None, **ratings):
        rated = [Feedback(user=user, service=s, rating=r, time=time) for s, r in ratings.items()]
        await self.ask(names.DF, ontology.FEEDBACK, Feedbacks(rated))

    async def meet(self, a, b, by=None):
        a, b = (f"object:{name}" if name in PLACES else f"user:{name}" for name in (a, b))
        await self.ask(agent_of(a), MEET, Sighting(peer=b, seconds=20), by and f"user:{by}")

    async def advice(self, user, method):
        query = Query(user=user, method=method)
        return [item.id for item in (await self.ask(names.device(user), RECOMMEND, query)).items]

    async def heard_of(self, user, method="mobhinter"):
        methods = (await self.ask(names.device(user), KNOWLEDGE, NOTHING)).methods
        held = methods[method].facts if method in methods else {}
        return {author.removeprefix("user:") for author in held} - {user}


@contextlib.asynccontextmanager
async def town(**devices):
    scenario = Scenario(city={"simulated": False}, devices={"methods": SEVEN, **devices})
    events, bodies = [], []
    async with society_in_memory(scenario, events.append) as home:
        driver = Town(home.host, "test")
        driver.home, driver.events, driver.bodies = home, events, bodies
        await driver.start()
        for n, (name, kind) in enumerate(PLACES.items()):
            place = CityObject(id=name, lat=39.47 + n / 100, lon=-0.37, category=kind)
            await driver.ask(names.AMS, ontology.AMS_REGISTER, Register(object=place))
        for name in "ann", "bob", "cat":
            await driver.user(name)
        home.host.tap = lambda m: (
            "exchange" in m.metadata.get("action", "") and bodies.append(m.content)
        )
        yield driver
    assert not [event for event in events if event["event"] == "error"]


def virtual(test):
    def run():
        in_virtual_time(test())

    return run


@virtual
async def test_every_method_advises_with_the_df_and_the_recommenders_down():
    async with town() as t:
        await t.user("ann", sharing={"park/night": False, "bar/night": True})
        await t.user("bob", sharing={"park/night": False, "bar/night": True, "zoo/night": True})
        await t.rate("ann", pub=0.9, gp=0.1)
        await t.rate("bob", pub=0.8, gp=0.2, inn=1.0)
        assert await t.advice("ann", "oppcf") == []
        await asyncio.sleep(60)
        for name in names.DF, names.recommender("ann"), names.recommender("bob"):
            await t.host.agents[name].stop()
        await t.meet("ann", "bob")
        await asyncio.sleep(HOUR)
        logged = {e["method"] for e in t.events if "items" in e}
        assert logged == set(SEVEN)
        for method in SEVEN:
            assert await t.advice("ann", method) == ["zoo/night" if method == "locpref" else "inn"]
        behaviours = t.host.agents["device/ann"].behaviours
        assert sum(isinstance(behaviour, Gossip) for behaviour in behaviours) == len(SEVEN)
        assert "bob" not in json.dumps(
            [e for e in t.events if e["agent"] == "device/ann" and "items" in e]
        )


@virtual
async def test_devices_exchange_only_for_the_methods_that_both_run():
    async with town() as t:
        await t.user("bob", device_methods=["differs"])
        await t.rate("bob", pub=0.8)
        await t.meet("ann", "bob")
        assert await t.heard_of("ann", "differs") == {"bob"}
        assert await t.heard_of("ann", "mobhinter") == set()
        with pytest.raises(Failure, match="runs differs, not 'oppcf'"):
            await t.advice("bob", "oppcf")
        await t.user("bob", device_methods=[])
        await t.meet("cat", "bob")
        assert await t.heard_of("cat", "differs") == set()


@virtual
async def test_an_object_carries_data_between_people_who_never_meet():
    async with town() as t:
        await t.rate("bob", inn=1.0)
        await t.meet("ann", "kiosk")
        await t.meet("kiosk", "bob")
        assert await t.advice("ann", "differs") == []
        await t.meet("ann", "kiosk")
        assert await t.advice("ann", "differs") == ["inn"]


@virtual
async def test_one_owners_word_is_no_contact():
    async with town() as t:
        confirmed = []
        on_contact(t.home, lambda agent, peer, seconds: confirmed.append((agent.id, peer)))
        await t.rate("bob", inn=1.0)
        await t.meet("ann", "bob", by="ann")
        with pytest.raises(Failure, match="only act for its owner"):
            await t.meet("bob", "ann", by="ann")
        await asyncio.sleep(HOUR)
        await t.meet("bob", "ann", by="bob")
        assert (await t.heard_of("ann"), confirmed) == (set(), [])
        await t.meet("ann", "bob", by="ann")
        assert await t.heard_of("ann") == {"bob"}
        assert sorted(confirmed) == [("ann", "user:bob"), ("bob", "user:ann")]


@virtual
async def test_unrated_visits_and_hidden_ratings_never_leave_a_device():
    async with town() as t:
        # 05:30 in London is morning in Valencia, and 04:30 is night.
        morning, night = (datetime.fromisoformat(f"2026-12-20T0{h}:30Z") for h in (5, 4))
        await t.user("bob", sharing={"Clinic": False, "bar/morning": False})
        await t.rate("bob", morning, gp=0.9, pub=0.9, lawn=None)
        await t.rate("bob", night, inn=0.9)
        await t.meet("ann", "bob")
        sent = "".join(t.bodies)
        assert [place for place in PLACES if f'"{place}"' in sent] == ["inn"]
        await t.user("bob", sharing={"bar": False})
        await t.meet("cat", "bob")
        assert await t.advice("cat", "differs") == ["gp"]


@virtual
async def test_a_device_is_silent_at_a_place_that_its_user_hides():
    async with town() as t:
        await t.user("bob", sharing={"clinic": False})
        await t.rate("bob", pub=0.9)
        for lat, heard in (39.50, set()), (39.49, {"bob"}):
            await asyncio.sleep(60)
            await t.ask(names.DF, ontology.MOVE, Move(user="bob", lat=lat, lon=-0.37))
            await t.meet("ann", "bob")
            await t.meet("bob", "cat")
            assert await t.heard_of("ann") == await t.heard_of("cat") == heard


@virtual
async def test_a_learned_preference_governs_until_the_user_states_one():
    async with town() as t:
        alike = {"park": True, "bar": False}
        await t.user("ann", sharing=alike | {"clinic": False})
        await t.user("bob", sharing=alike)
        await t.meet("ann", "bob")
        await t.rate("bob", gp=0.9)
        await asyncio.sleep(4 * HOUR)
        await t.meet("bob", "cat")
        assert await t.advice("cat", "differs") == []
        await t.user("bob", sharing=alike | {"clinic": True})
        await t.meet("bob", "cat")
        assert await t.advice("cat", "differs") == ["gp"]


@pytest.mark.parametrize("turns", [0, 3, 6, 9, 12, 15, 20, 60])
def test_an_erased_user_is_forgotten_even_in_the_middle_of_a_contact(turns):
    async def main():
        async with town() as t:
            await t.rate("bob", inn=1.0)
            await t.meet("bob", "kiosk")
            contacts = asyncio.gather(
                t.meet("ann", "kiosk"), t.meet("bob", "cat"), return_exceptions=True
            )
            for _ in range(turns):
                await asyncio.sleep(0)
            await t.ask(names.AMS, ontology.AMS_DEREGISTER, Whose(owner="user:bob"))
            await contacts
            await t.meet("cat", "kiosk")
            for agent in t.host.agents.values():
                for gossip in (b for b in agent.behaviours if isinstance(b, Gossip)):
                    assert "bob" not in repr(vars(gossip.device))

    in_virtual_time(main())


def test_misspelt_settings_are_refused():
    with pytest.raises(ValueError, match="night, morning"):
        User(id="ann", sharing={"clinic/mornings": False})
    with pytest.raises(ValueError, match="oppcf"):
        User(id="ann", device_methods=["opcf"])
    with pytest.raises(InputError, match=r"devices\.settings\.differs: alfa"):
        simulate(Scenario(devices={"settings": {"differs": {"alfa": 1}}}), 1, print)


def test_a_simulated_city_meets_its_kiosks_and_buses_over_a_lossy_network():
    events = []
    scenario = Scenario(
        city={"people": 12, "places": 8, "radius_m": 300},
        devices={"buses": 1, "methods": ["trust-gossip", "p-pliers"]},
        network={"delay": 0.01, "loss": 0.02},
    )
    simulate(scenario, 8 * HOUR, events.append)
    contacts = [event for event in events if event["event"] == "contact"]
    peers = {contact["b"].partition("-")[0] for contact in contacts}
    assert peers > {"user:person", "object:bus"}
    assert {contact["cut"] for contact in contacts} == {False, True}
    assert {event.get("method") for event in events} >= {"trust-gossip", "p-pliers"}
    assert not [event for event in events if event["event"] == "error"]


def test_a_live_society_and_the_replay_leave_the_same_knowledge(society):
    random, client = Random(5), society.client
    methods = [*SEVEN, "mobhinter-neighbours"]
    users, places = [f"near/{n} é" for n in range(6)], [f"near-place-{n}" for n in range(12)]
    assert len({names.usual_account(names.device(user), 2) for user in users}) == 2
    for n, place in enumerate(places):
        client.put_object(place, -54.8, -68.3 + n / 100, category=f"kind{n % 3}")
    sharing = {user: {f"other{n}/night": random.random() < 0.5 for n in range(6)} for user in users}
    for user in users:
        client.put_user(user, device_methods=methods, sharing=sharing[user])
    nodes = [*users, places[0]]
    a, b = zip(*(random.sample(range(len(nodes)), 2) for _ in range(30)), strict=True)
    start = [10.0 * n for n in range(30)]
    seconds = [random.choice([0.25, 0.5, 4]) for _ in start]
    trace = merge_sightings(
        nodes, a, b, start, [t + s for t, s in zip(start, seconds, strict=True)]
    )
    rated = random.sample([(user, place) for user in users for place in places], 50)
    ratings = [(4.0 * n - 99, *pair, random.randint(0, 10) / 10) for n, pair in enumerate(rated)]

    for time, first, second, value in sorted(
        [*ratings, *((s, x, y, e - s) for x, y, s, e in trace)]
    ):
        if time % 10:
            client.rate(first, second, value)
        elif second in users:
            client.contact(first, second, seconds=value)
        else:
            client.contact(first, thing=second, seconds=value)

    for name in methods:
        method = device_method(name)
        devices = {u: method.device(f"user:{u}", Outfit(clock=10**12)) for u in users}
        carrier = method.device(f"object:{places[0]}", Outfit(carrier=True, clock=10**12))
        births = {
            "ratings": [(t, devices[u], ((p, r),)) for t, u, p, r in ratings],
            "preferences": [
                (0, devices[u], tuple((c, int(v)) for c, v in sharing[u].items())) for u in users
            ],
        }.get(method.task) or [
            (t, devices[u], ((p, f"kind{places.index(p) % 3}"),))
            for t, u, p, r in ratings
            if r >= 0.5
        ]
        cast = [[device] for device in (*devices.values(), carrier)]
        list(replay(trace, cast, births, [], DeviceSettings()))
        assert max(len(device.logs) for device in devices.values()) > 3
        for user, device in devices.items():
            path = f"/v1/users/{user.replace('/', '%2F')}/device"
            live = client.request("GET", path)["methods"][name]
            assert live == {"facts": device.lengths, "sent_bytes": device.sent_bytes}, (name, user)
            if name == "trust-gossip":
                opinions = {item: min(1, max(0, v)) for item, v in device.opinions().items()}
                for item in client.recommend(user, method=name):
                    assert item.score == pytest.approx(opinions[item.id], abs=1e-5)

    listed = json.loads(society.run("recommend", users[0], "--method", "differs", "--json").stdout)
    assert listed["items"]
    assert society.wait_for("recommendation", user=users[0], method="differs")


def test_reporting_a_contact_over_http(society):
    client = society.client
    tokens = {name: client.put_user(name) for name in ("near-ann", "near-bob", "near-cat")}
    client.put_object("near-inn", -54.9, -68.3)
    client.rate("near-bob", "near-inn", 0.9)
    ann, bob = (Client(society.url, tokens[name]) for name in ("near-ann", "near-bob"))
    contact = {"user": "near-ann", "other": "near-bob"}
    with ann, bob, society.http(tokens["near-cat"]) as cat, society.http() as admin:
        ann.contact("near-ann", "near-bob")
        assert cat.post("/v1/contacts", json=[contact]).status_code == 403
        assert cat.get("/v1/users/near-cat/device").status_code == 403
        assert (
            admin.post("/v1/contacts", json=[contact, contact | {"other": "?"}]).status_code == 404
        )
        assert admin.post("/v1/contacts", json=[{"user": "near-ann"}]).status_code == 422
        assert ann.recommend("near-ann", method="differs") == []
        bob.contact("near-bob", "near-ann")
        assert [item.id for item in ann.recommend("near-ann", method="differs")] == ["near-inn"]
