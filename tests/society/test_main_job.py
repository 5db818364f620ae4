"""The main job, end to end: the same tests on the embedded server and on Prosody."""

import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import servers
from live import Society, outsider
from servers import wait_until

OLD_TOWN = {"lat": 47.7985, "lon": 13.0455}
ODD = [
    "Ann Lee",
    "ANN LEE",
    "😀&co",
    "nul\0\x1b[31m",
    "<b>x</b>",
    "a/b%2Fc?d#e",
    "..",
    "\uffff",
    "语" * 256,
]


@pytest.fixture(scope="module", params=["embedded", "prosody"])
def city(request, tmp_path_factory):
    data = tmp_path_factory.mktemp("city")
    if request.param == "embedded":
        with Society(data, "--empty") as society:
            yield society
    else:
        with servers.prosody() as server:
            options = "--xmpp", server.address, "--xmpp-ca", server.ca, "--hosts", 2
            with Society(data, "--empty", *options) as society:
                yield society
    assert society.found("error") == []


@pytest.fixture(scope="module")
def sights(city, shared):
    for _ in range(2):
        assert city.run("inject", shared / "data/salzburg/Tourism.geojson").returncode == 0


def test_a_newcomer_gets_nearby_sights_and_a_trusted_low_rating_lowers_one(city, sights):
    client = city.client
    assert client.objects(**OLD_TOWN, radius_m=50_000)["total"] == 195
    client.put_user("visitor", **OLD_TOWN)
    client.put_user("friend")
    before = client.recommend("visitor", n=195)
    assert all(item.distance_m < 1000 and item.reasons for item in before[:10])
    city.wait_for("recommendation", user="visitor", agent="device/visitor")
    client.trust("visitor", "friend", 1)
    client.rate("friend", before[0].id, 0)
    after = {item.id: rank for rank, item in enumerate(client.recommend("visitor", n=195))}
    assert after[before[0].id] > 5


def test_the_commands_ask_the_running_society(city, sights):
    city.client.put_user("reader")
    found = city.run("recommend", "reader", "--at", "47.7985,13.0455", "-n", 3, "--json")
    assert len(json.loads(found.stdout)["items"]) == 3
    assert json.loads(city.run("status", "--json").stdout)["ready"]
    unknown = city.run("recommend", "nobody")
    assert (unknown.returncode, unknown.stderr) == (2, "smartsan: there is no user 'nobody'\n")


def test_people_who_are_near_each_other_end_in_one_group(city):
    people = [f"neighbour-{number}" for number in range(4)]
    for person in people:
        city.client.put_user(person, lat=-20, lon=-20)
    wanted = {f"user:{person}" for person in people}
    wait_until(lambda: any(wanted == set(g["members"]) for g in city.client.groups()), "a group")
    city.wait_for("group_joined", user=people[-1])


@pytest.mark.parametrize("name", ODD, ids=range(len(ODD)))
def test_odd_ids_and_names_round_trip(city, name):
    client, at = city.client, {"lat": 10 + ODD.index(name), "lon": 10}
    assert client.put_object(name, **at, name=name, category=name)
    assert client.put_user(name, **at, name=name)
    assert (client.get_object(name).name, client.get_user(name)["name"]) == (name, name)
    assert client.recommend(name, category=name)[0].id == name
    city.wait_for("recommendation", lambda event: event["items"][0]["name"] == name, user=name)
    client.rate(name, name, 0.5)
    assert name not in [item.id for item in client.recommend(name, category=name)]


async def test_a_stock_agent_is_an_object_and_a_device(city):
    async with outsider(city.xmpp_port) as agent:
        at, name = {"lat": -40, "lon": 40}, "\uffff\0<&>"
        thing = {"object": {"id": "kiosk", "name": name, "category": "kiosk", **at}, "here": True}
        performative, kiosk = await agent.ask("ams", "register", thing, city.token)
        assert (performative, kiosk["created"]) == ("inform", True)
        user = {"user": {"id": "walker", **at}, "here": True, "lease_s": 3600}
        token = (await agent.ask("ams", "register", user, city.token))[1]["token"]
        pushed = await asyncio.wait_for(agent.inbox.get(), 60)
        assert json.loads(pushed.body)["items"][0]["name"] == name

        _, found = await agent.ask("ams", "search", {"owner": "user:walker"}, token)
        agents = found["items"][0]["agents"]
        assert agents["device/walker"] == agent.jid.bare
        wish, receiver = {"user": "walker", "category": "kiosk"}, "recommender/walker"

        async def advice():
            answer = await agent.ask(agents[receiver], "recommend", wish, token, receiver=receiver)
            return [item["id"] for item in answer[1]["items"]]

        assert await advice() == ["kiosk"]
        contact = [{"user": "walker", "object": "kiosk"}]
        assert city.http().post("/v1/contacts", json=contact).status_code == 204
        await agent.ask("df", "modify", {"id": "kiosk", "state": "closed"}, kiosk["token"])
        assert await advice() == []
        search = {"category": "KIOSK", "radius_m": 10, **at}
        assert (await agent.ask("df", "search", search, token))[1]["total"] == 1
        await agent.ask("df", "deregister", {"id": "kiosk"}, kiosk["token"])
        assert (await agent.ask("df", "search", search, token))[1]["total"] == 0


async def test_malformed_messages_get_their_reason_and_stop_nothing(city):
    async with outsider(city.xmpp_port) as agent:
        for action, body, more, reason in (
            ("search", "{not json", {}, "Invalid JSON"),
            ("search", "[" * 5000, {}, "recursion"),
            ("search", {"lat": 91, "lon": 0}, {}, "lat"),
            ("search", '{"lat": NaN, "lon": 0}', {}, "lat"),
            ("dance", {}, {}, "no action 'dance'"),
            ("search", {}, {"ontology": "other"}, "ontology"),
            ("search", {}, {"performative": "propose"}, "performative"),
        ):
            performative, answer = await agent.ask("df", action, body, city.token, **more)
            assert (performative, reason in answer["reason"]) == ("not-understood", True), answer
        performative, answer = await agent.ask("df", "modify", {"id": "none"}, city.token)
        assert (performative, answer["code"]) == ("failure", "not-found")
        await agent.send("agents-0", "smartsan:1 platform 1 AAAA")
        await agent.send("ams", "hello")
        assert (await agent.inbox.get()).get_metadata("performative") == "not-understood"
    assert city.client.status()["ready"]


def test_the_plain_spade_agent_prints_its_recommendations(city, sights):
    script = Path(__file__).parents[2] / "agents" / "plain_device.py"
    command = [sys.executable, script, "student", "47.7985", "13.0455", str(city.xmpp_port)]
    environment = os.environ | {"SMARTSAN_TOKEN": city.token}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    assert [line for line in done.stdout.splitlines() if ": " in line][9]
