"""The communities role and the two applications among the real agents."""

import asyncio
import contextlib
import functools

import pytest

from servers import wait_until
from smartsan.agents import community_ontology as said
from smartsan.agents.community_ontology import COMMUNITIES
from smartsan.agents.contacts import MEET
from smartsan.iot_sim.simulation import in_virtual_time, simulate, society_in_memory
from smartsan.model.scenario import Scenario
from smartsan.model.times import DAY, HOUR
from smartsan.platform import names, ontology
from smartsan.platform.fipa import Failure
from smartsan.platform.role import Role

PEOPLE = "ann", "ben", "cat", "dan"


def virtual(test):
    @functools.wraps(test)
    def run(*args, **kwargs):
        in_virtual_time(test(*args, **kwargs))

    return run


class Town(Role):
    async def call(self, receiver, action, principal=None, **body):
        return await self.ask(receiver, action, action.body.model_validate(body), principal)

    async def visit(self, user, place, then=2 * HOUR):
        visit = ontology.Feedbacks([{"user": user, "service": place}])
        await self.ask(names.DF, ontology.FEEDBACK, visit)
        await asyncio.sleep(then)

    async def meet(self, one, other, seconds=20):
        await self.call(names.device(one), MEET, peer=f"user:{other}", seconds=seconds)
        await asyncio.sleep(1)

    async def trust(self, user, other):
        await self.call(names.DF, ontology.TRUST, user=user, other=other, value=1)

    async def publish(self, text="Jazz", place="cafe"):
        return await self.call(COMMUNITIES, said.PUBLISH, place=place, text=text, lasts="9d")

    async def communities(self):
        return [(c.place, *c.members) for c in (await self.call(COMMUNITIES, said.SEARCH)).items]

    async def heard(self):
        inboxes = {user: await self.call(names.device(user), said.INBOX) for user in PEOPLE}
        return {(user, e.text, e.via) for user, inbox in inboxes.items() for e in inbox.items}


@contextlib.asynccontextmanager
async def town(**settings):
    scenario = Scenario(
        city={"simulated": False},
        groups={"max_groups": 0},
        devices={"methods": ()},
        communities={"k": 2, "threshold": 1, "strangers": True} | settings,
    )
    events = []
    async with society_in_memory(scenario, events.append) as home:
        city = Town(home.host, "test")
        city.events, city.sent = events, []
        home.host.tap = lambda m: city.sent.append((m.metadata.get("action"), m.receiver))
        await city.start()
        for place in "cafe", "gym":
            thing = {"id": place, "lat": 1, "lon": 1, "category": place}
            await city.call(names.AMS, ontology.AMS_REGISTER, object=thing)
        for user in PEOPLE:
            await city.call(names.AMS, ontology.AMS_REGISTER, user={"id": user})
        yield city
    assert [event for event in events if event["event"] == "error"] == []


@virtual
async def test_communities_follow_contacts_and_overlapping_visits_and_erasure():
    async with town() as city:
        await city.visit("ann", "cafe")
        await city.meet("ann", "ben")
        await city.visit("cat", "gym", then=60)
        await city.visit("ann", "gym")
        changes = [(e["change"], e["after"]) for e in city.events if "change" in e]
        assert changes[0][0] == "birth" and changes[-1][1] == [3]
        assert await city.communities() == [("cafe", "ann", "ben", "cat")]
        await city.call(names.AMS, ontology.AMS_DEREGISTER, owner="user:ben")
        assert await city.communities() == [("cafe", "ann", "cat")]
        await city.call(names.DF, ontology.DF_DEREGISTER, id="cafe")
        assert await city.communities() == []


@pytest.mark.parametrize(
    ("audience", "sent_to", "viewers"),
    [
        ("everybody", "ben cat dan", "ben dan"),
        ("visitors", "ben dan", "ben dan"),
        ("context-aware", "ben cat", "ben"),
        ("nobody", "", ""),
    ],
)
@virtual
async def test_do_not_miss(audience, sent_to, viewers):
    async with town(audience=audience) as city:
        for user in "ben", "dan", "ann":
            await city.visit(user, "cafe")
        await city.meet("ann", "ben")
        await city.meet("ann", "cat")
        await asyncio.sleep(DAY)
        await city.visit("ann", "cafe", then=60)
        await city.publish()
        await asyncio.sleep(2 * HOUR)
        for peer in "ben", "cat", "dan":
            await city.meet(peer, "ann")
        sent = [to for action, to in city.sent if action == "do-not-miss" and to != "device/ann"]
        assert sent == [names.device(user) for user in sent_to.split()]
        assert await city.heard() == {(user, "Jazz", "do-not-miss") for user in viewers.split()}


@virtual
async def test_a_viewer_passes_it_on_for_one_lifetime_and_a_withdrawn_event_is_gone():
    async with town() as city:
        for user in "ben", "cat", "dan":
            await city.visit(user, "cafe")
        event = await city.publish()
        await city.visit("ann", "cafe", then=5 * HOUR)
        await city.meet("ann", "ben")
        await asyncio.sleep(4 * HOUR)
        await city.meet("ann", "dan")
        await city.meet("ben", "cat")
        await city.meet("ben", "cat")
        assert [e["user"] for e in city.events if e["event"] == "event_viewed"] == ["ben", "cat"]
        await city.call(COMMUNITIES, said.WITHDRAW, place="cafe", id=event.id)
        assert await city.heard() == set()


@pytest.mark.parametrize(("audience", "answered"), [("visitors", True), ("nobody", False)])
@virtual
async def test_what_is_up_reaches_a_neighbour_of_whoever_is_met(audience, answered):
    async with town(audience=audience) as city:
        await city.publish()
        await city.visit("ann", "cafe")
        await city.meet("ann", "ben", seconds=600)
        for user in "cat", "dan":
            await city.call(names.device(user), said.HEADING, place="cafe")
        await city.meet("cat", "ben")
        await asyncio.sleep(600)
        await city.meet("dan", "ben")
        assert await city.heard() == ({("cat", "Jazz", "what-is-up")} if answered else set())


@virtual
async def test_by_default_an_event_shows_a_visit_to_mutual_friends_only():
    async with town(strangers=Scenario().communities.strangers) as city:
        await city.visit("ben", "cafe")
        await city.publish()
        await city.visit("ann", "cafe")
        await city.trust("ben", "ann")
        await city.call(names.device("ben"), said.HEADING, place="cafe")
        await city.meet("ben", "ann")
        assert await city.heard() == set()
        await city.trust("ann", "ben")
        await city.meet("ben", "ann")
        assert {(user, text) for user, text, _ in await city.heard()} == {("ben", "Jazz")}


@virtual
async def test_a_hidden_visit_gives_no_event():
    async with town() as city:
        await city.call(
            names.AMS, ontology.AMS_REGISTER, user={"id": "ann", "sharing": {"cafe": False}}
        )
        await city.visit("ben", "cafe")
        await city.publish()
        await city.visit("ann", "cafe", then=4 * HOUR)
        await city.meet("ben", "ann")
        assert any(event["event"] == "contact" for event in city.events)
        assert await city.heard() == set()


@virtual
async def test_an_object_has_at_most_eight_events_and_they_go_with_it():
    async with town() as city:
        ids = [(await city.publish(f"Act {n}")).id for n in range(8)]
        assert (await city.publish("Act 0")).id == ids[0]
        with pytest.raises(Failure, match="withdraw one first"):
            await city.publish("One more")
        await city.call(names.DF, ontology.DF_DEREGISTER, id="cafe")
        await city.call(names.AMS, ontology.AMS_REGISTER, object={"id": "cafe", "lat": 1, "lon": 1})
        assert (await city.call(COMMUNITIES, said.PUBLISHED, id="cafe")).items == []


def test_over_http_between_two_hosts(society):
    cafe, gym, users = "commune/café", "commune-gym", [f"commune-{name}" for name in PEOPLE[:3]]
    client, at_cafe = society.client, "/v1/objects/commune%2Fcaf%C3%A9"
    owner = client.put_object(cafe, -61, 71)
    client.put_object(gym, -61, 71)
    tokens = [client.put_user(user) for user in users]
    with society.http() as admin, society.http(owner) as as_cafe, society.http(tokens[2]) as as_cat:
        # So many visits that the links are strong, whatever other tests do to the threshold.
        times = [(cafe, 1e9 + second) for second in range(200)] + [(gym, 1e9 + 2 * HOUR)]
        visits = [{"user": u, "service": at, "time": time} for at, time in times for u in users]
        admin.post("/v1/feedback", json=visits).raise_for_status()
        found = admin.get(f"{at_cafe}/communities").json()["items"]
        assert found == [{"place": cafe, "members": users}]
        for path in "/v1/communities", f"{at_cafe}/communities", f"/v1/users/{users[0]}/events":
            assert as_cafe.get(path).status_code == as_cat.get(path).status_code == 403
        assert as_cat.post(f"{at_cafe}/events", json={"text": "Closed"}).status_code == 403

        event = as_cafe.post(f"{at_cafe}/events", json={"text": "Jazz", "lasts": "2h"}).json()
        assert as_cat.get(f"{at_cafe}/events").json() == {"items": [event]}
        admin.post("/v1/feedback", json=[{"user": users[0], "service": cafe}]).raise_for_status()
        client.trust(users[0], users[2], 1)
        client.trust(users[2], users[0], 1)
        admin.post("/v1/contacts", json=[{"user": users[0], "other": users[2]}]).raise_for_status()
        inbox = f"/v1/users/{users[2]}/events"
        heard = wait_until(lambda: as_cat.get(inbox).json()["items"], "the event")
        assert heard == [event | {"via": "do-not-miss"}]
        assert as_cat.delete(f"{at_cafe}/events/{event['id']}").status_code == 403
        assert as_cafe.delete(f"{at_cafe}/events/{event['id']}").status_code == 204
        assert as_cat.get(inbox).json() == {"items": []}


def test_the_simulated_city_has_communities_and_events():
    events = []
    city, sharing = {"people": 10, "places": 8}, {"strangers": True}
    scenario = Scenario(city=city, communities=sharing, devices={"methods": ["oppcf"]})
    simulate(scenario, 10 * HOUR, events.append)
    kinds = {event["event"] for event in events}
    assert {
        "community_changed",
        "event_published",
        "event_viewed",
    } <= kinds and "error" not in kinds
