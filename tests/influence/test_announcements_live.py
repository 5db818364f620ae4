"""Announcements over HTTP, XMPP and the command, between two hosts and across a restart."""

import asyncio
import json

from live import Society, outsider

PEOPLE = ["ann", "bob/é", "cy", "dee", "eve"]


def test_nobody_gets_it_twice_across_hosts_and_a_restart(tmp_path):
    def receivers(key):
        society.wait_for("announcement_done", id=key)
        for user in PEOPLE[:4]:
            society.wait_for("announcement_received", id=key, user=user)
        return sorted(event["user"] for event in society.found("announcement_received", id=key))

    def reasons(user):
        return [reason for item in society.client.recommend(user) for reason in item.reasons]

    scenario = tmp_path / "town.toml"
    scenario.write_text("[influence]\ntop = 1\n[groups]\nmax_groups = 0\n")
    news = {"id": "jazz", "service": "hall", "text": "Jazz at 8"}
    with Society(tmp_path / "data", scenario, "--empty", "--hosts", "2") as society:
        hall = society.client.put_object("hall", 1, 1, category="music")
        tokens = {user: society.client.put_user(user) for user in PEOPLE}
        for speaker, listener, value in [(0, 1, 0.9), (0, 2, 0.9), (1, 3, 0.8), (3, 4, 0.2)]:
            society.client.trust(PEOPLE[listener], PEOPLE[speaker], value)
        with society.http(hall) as as_hall, society.http(tokens["dee"]) as as_dee:
            assert as_hall.post("/v1/announcements", json=news).status_code == 201
            assert receivers("jazz") == PEOPLE[:4]
            (report,) = as_hall.get("/v1/announcements").json()["items"]
            assert report["by_step"] == [1, 2, 1] and "ann" not in json.dumps(report)
            (got,) = as_dee.get("/v1/users/dee/announcements").json()["items"]
            assert got.keys() == {"id", "service", "text", "time", "until"}
            assert as_dee.get("/v1/users/ann/announcements").status_code == 403
            assert as_dee.get("/v1/announcements/jazz").status_code == 403
            assert as_dee.get("/v1/announcements").json() == {"items": []}

    with society:
        with society.http(hall) as as_hall:
            assert as_hall.post("/v1/announcements", json=news).json() == report
        assert [user for user in PEOPLE if "announced: Jazz at 8" in reasons(user)] == PEOPLE[:4]

        done = society.run("influence", "announce", "hall", "Two for one", "--id", "sale", "--json")
        assert json.loads(done.stdout)["diffusion"] == report["diffusion"]
        assert receivers("sale") == PEOPLE[:4]

        async def over_xmpp():
            async with outsider(society.xmpp_port) as agent:
                body = news | {"id": "encore"}
                return await agent.ask("df", "announce", body, hall, receiver="influence")

        assert asyncio.run(over_xmpp())[0] == "inform"
        assert receivers("encore") == PEOPLE[:4]
        assert society.found("announcement_received", id="jazz") == []
        for key in ("jazz", "sale", "encore"):
            society.client.request("DELETE", f"/v1/announcements/{key}")
        assert not any(reason.startswith("announced") for reason in reasons("dee"))
        assert society.found("error") == []
