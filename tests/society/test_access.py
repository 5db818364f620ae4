"""No token, and another's token, on every route and every agent's every action.

Both lists are read from the code, so a new route or action is tested without being added here.
"""

import asyncio
import re
import subprocess
import sys

import pytest

from live import Society, outsider
from servers import wait_until
from smartsan.formats.scenarios import read_scenario
from smartsan.iot_sim.simulation import in_virtual_time, society_in_memory
from smartsan.platform.behaviours import Responder

VICTIM, AT = "victim", {"lat": 12.345, "lon": 54.321}
VALUES = dict.fromkeys(("id", "user", "service", "place", "text"), VICTIM) | AT
VALUES |= {"owner": "user:victim", "other": "third", "value": 1, "speed": 1, "token": "rotate"}
VALUES |= {"features": {}}
LISTS = {
    "/v1/feedback": [{"user": VICTIM, "service": VICTIM}],
    "/v1/contacts": [{"user": VICTIM, "other": "third"}],
    "/v1/objects": [{"id": VICTIM, **AT}],
}
BODIES = {
    ("ams", "register"): {"user": {"id": VICTIM}},
    ("df", "register"): LISTS["/v1/objects"],
    ("df", "feedback"): LISTS["/v1/feedback"],
}
FOR_ANY_TOKEN = {
    *("/v1/me", "/v1/methods", "/v1/map/tiles", "/v1/objects", "/v1/objects/{id}/events"),
    *(
        "/v1/announcements",
        ("influence", "reports"),
        ("df", "search"),
        ("communities", "published"),
    ),
}
"""What these show is public, or is the caller's own."""


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    with Society(tmp_path_factory.mktemp("town"), "--empty") as society:
        client = society.client
        client.put_object(VICTIM, 1, 1)
        client.put_user(VICTIM, **AT, interests=["private-taste"], services=[{"id": "tour"}])
        client.put_user("third")
        client.request("POST", "/v1/announcements", {"id": VICTIM, "service": VICTIM, "text": "x"})
        society.others = client.put_user("other", **AT), client.put_object("other", 1, 1)
        society.group = wait_until(client.groups, "a group")[0]["id"]
        yield society


def test_every_route_refuses_no_token_and_anothers(town):
    schema = town.http("").get("/openapi.json").json()
    clients = [town.http(token) for token in ("", "ss_unknown", *town.others)]
    wrong, tried = [], 0
    for path, operations in schema["paths"].items():
        for method, operation in operations.items() if not path.startswith("/health/") else ():
            content = operation.get("requestBody", {}).get("content", {})
            model = content.get("application/json", {}).get("schema", {}).get("$ref", "")
            fields = schema["components"]["schemas"].get(model.rpartition("/")[2], {})
            body = LISTS.get(path) or {key: VALUES[key] for key in fields.get("required", ())}
            url = re.sub(r"{\w+}", VICTIM, path.replace("{other}", "third"))
            answers = [http.request(method, url, json=body) for http in clients]
            open_to_all = method == "get" and path in FOR_ANY_TOKEN
            statuses = [answer.status_code for answer in answers]
            leaks = [a for a in answers if "private-taste" in a.text or "12.345" in a.text]
            if leaks or statuses != [401, 401, *[200 if open_to_all else 403] * 2]:
                wrong.append((method, path, statuses))
            tried += 1
    assert wrong == []
    assert tried > 45


def every_action():
    """(role, action) for each responder in a simulated city, which has every role."""

    async def main():
        scenario = read_scenario()
        city = scenario.city.model_copy(update={"people": 2, "places": 2})
        async with society_in_memory(scenario.model_copy(update={"city": city})) as home:
            await asyncio.sleep(10)
            return {
                (name.partition("/")[0] + "/" * ("/" in name), behaviour.action)
                for name, agent in home.host.agents.items()
                for behaviour in agent.behaviours
                if isinstance(behaviour, Responder) and name != "city"
            }

    return sorted(in_virtual_time(main()), key=lambda found: (found[0], found[1].name))


def test_every_action_refuses_no_token_and_anothers(town):
    actions, wrong = every_action(), []
    claims = {"on-behalf-of": "admin", "sender": "ams"}

    async def main():
        async with outsider(town.xmpp_port) as agent:
            for role, action in actions:
                owner = town.group if role == "group/" else VICTIM
                required = [
                    k for k, field in action.body.model_fields.items() if field.is_required()
                ]
                body = BODIES.get((role, action.name)) or {key: VALUES.get(key) for key in required}
                more = claims | {"receiver": role + owner * role.endswith("/")}
                tokens = (None, "ss_unknown", *town.others)
                answers = [await agent.ask("df", action.name, body, t, **more) for t in tokens]
                codes = [answer.get("code") for _, answer in answers]
                is_open = (role, action.name) in FOR_ANY_TOKEN
                if codes != ["unauthorized"] * 2 + [None if is_open else "forbidden"] * 2:
                    wrong.append((role, action.name, codes))
            search = {"kind": "user", **AT, "radius_m": 1}
            return (await agent.ask("df", "search", search, town.others[0]))[1]

    services = asyncio.run(main())
    assert wrong == []
    assert len(actions) > 40
    assert services == {"total": 1, "items": [{"id": "tour"}]}


def test_an_owner_cannot_send_what_only_agents_send(town):
    async def main():
        async with outsider(town.xmpp_port) as agent:
            body = {"group": town.group, "reason": ""}
            return await agent.ask("df", "dismiss", body, town.others[0], receiver="social/other")

    assert asyncio.run(main())[1]["code"] == "forbidden"


def test_schemathesis_finds_no_server_error_and_no_answer_that_the_description_lacks(
    town, tmp_path
):
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{town.url}/openapi.json"]
    command += ["--checks", f"{checks},content_type_conformance", "--seed", "1", "-n", "12"]
    command += ["--phases", "fuzzing", "--generation-database", "none", "--request-timeout", "60"]
    command += ["--suppress-health-check", "all", "--header", f"Authorization: Bearer {town.token}"]
    # One streams for ever, one ends this token, and one rightly answers 503 on a stalled machine.
    command += ["--exclude-path-regex", "^(/v1/events|/v1/admin/token|/health/ready)$"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=280)
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr[-2000:]
    assert town.found("error") == []
