"""Limits, bad input and tokens, over HTTP."""

import contextlib
import itertools
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from servers import wait_until
from smartsan import Client, InputError
from smartsan.model.base import MAX_BATCH
from smartsan.model.services import Service
from smartsan.platform import rate
from smartsan.platform.fipa import ADMIN, Failure
from smartsan.web.guard import MEMBER_AT_ONCE


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ('{"lat": NaN, "lon": 0}', "lat"),
        ('{"lat": 0, "lon": 1e999}', "lon"),
        ('{"lat": 90.1, "lon": 0}', "lat"),
        ('{"lat": 0}', "lon"),
        ('{"lat": 0, "lon": 0, "colour": 1}', "colour: unknown key"),
        ('{"lat": 0, "lon": 0, "name": "\\ud800"}', "name"),
        ('{"lat": 0, "lon": 0, "opening_hours": "now and then"}', "opening_hours"),
        ('{"lat": 0,', "JSON"),
        ("[" * 100_000, "pars"),
        (b"\xff\xfe\xfd", "pars"),
    ],
    ids=range(10),
)
def test_a_bad_object_is_refused_with_the_cause(society, body, named):
    answer = society.http().put("/v1/objects/bad", content=body)
    assert answer.status_code in (400, 422)
    assert named in answer.json()["detail"]
    assert society.http().get("/v1/objects/bad").status_code == 404


@pytest.mark.parametrize(
    "kind", ["text/plain;charset=UTF-8", "application/x-www-form-urlencoded; charset=UTF-8"]
)
def test_json_is_read_under_the_content_type_that_a_browser_gives_it(society, kind):
    headers = {"Content-Type": kind}
    society.http().put("/v1/users/fetching", content=json.dumps({"name": kind}), headers=headers)
    assert society.client.get_user("fetching")["name"] == kind


def test_a_list_is_all_or_nothing(society):
    http, good = society.http(), {"id": "all-or-nothing", "lat": -71, "lon": 71}
    for bad in ({"id": "x", "lat": 100, "lon": 0}, good):
        assert http.post("/v1/objects", json=[good, bad]).status_code == 422
    assert http.get("/v1/objects/all-or-nothing").status_code == 404
    society.client.inject([good])
    society.client.put_user("all-or-nothing")
    visit = {"user": good["id"], "service": good["id"]}
    assert http.post("/v1/feedback", json=[visit, visit | {"service": "none"}]).status_code == 404
    assert http.get("/v1/users/all-or-nothing/feedback").json() == {"items": []}


def test_sizes_past_the_limits_are_refused(society):
    http, token = society.http(), society.client.put_user("limited")
    assert http.put("/v1/users/" + "x" * 257, json={}).status_code == 422
    many = [{"user": "limited", "service": "s"}] * (MAX_BATCH + 1)
    assert f"at most {MAX_BATCH}" in http.post("/v1/feedback", json=many).json()["detail"]
    chunks = itertools.repeat(b" " * 100_000, 21)
    assert society.http(token).post("/v1/feedback", content=chunks).status_code == 413
    with socket.create_connection(("127.0.0.1", society.port)) as raw:
        head = f"Host: x\r\nAuthorization: Bearer {society.token}\r\nContent-Length: {10**10}"
        raw.sendall(f"POST /v1/objects HTTP/1.1\r\n{head}\r\n\r\n".encode())
        assert raw.recv(12) == b"HTTP/1.1 413"


def test_a_token_has_a_burst_and_then_a_rate():
    now, limit = [0.0], rate.RateLimit(lambda: now[0])

    def allowed(principal):
        for count in range(2 * rate.BURST):
            try:
                limit.spend(principal)
            except Failure:
                return count
        return None

    assert allowed("user:a") == pytest.approx(rate.BURST, abs=1)
    now[0] += 1
    assert allowed("user:a") == pytest.approx(rate.PER_SECOND, abs=1)
    assert allowed("user:b") == pytest.approx(rate.BURST, abs=1)
    assert allowed(ADMIN) is None


def test_a_token_is_given_once_and_can_be_rotated_and_revoked(society):
    with ThreadPoolExecutor(8) as pool:
        tokens = list(pool.map(lambda _: society.client.put_user("rotating"), range(8)))
    (first,) = filter(None, tokens)

    def works(token):
        return society.http(token).get("/v1/users/rotating").status_code == 200

    second = society.http(first).post("/v1/users/rotating/token").json()["token"]
    assert (works(first), works(second)) == (False, True)
    assert society.http().delete("/v1/users/rotating/token").status_code == 204
    assert not works(second)
    assert society.client.put_user("rotating") is None


def test_an_update_keeps_the_fields_that_it_leaves_out(society):
    client = society.client
    client.put_user("keeper", interests=["art"], lat=-72, lon=72)
    client.put_user("keeper", name="Keeper")
    client.move("keeper", 0, 0, time="2001-01-01T00:00:00Z")
    user = client.get_user("keeper")
    assert (user["name"], user["interests"], user["lat"]) == ("Keeper", {"art": 1}, -72)


def test_every_acknowledged_write_shows_in_the_next_answer_on_any_host(society):
    client = society.client
    for number in range(20):
        name = f"fresh-{number}"
        client.put_user(name, lat=-73, lon=73)
        client.put_object(name, -73, 73, category=name)
        assert [item.id for item in client.recommend(name, category=name)] == [name]
        client.delete_object(name)
        assert client.recommend(name, category=name) == []


def test_events_stream_from_all_hosts_and_metrics_count_them(society):
    with society.http().stream("GET", "/v1/events") as stream:
        lines = stream.iter_lines()
        assert next(lines) == ": watching"
        society.client.put_user("watched", lat=-74, lon=74)
        assert next(line for line in lines if "group_joined" in line and '"user:watched"' in line)
    metrics = society.http().get("/metrics").text
    assert 'smartsan_events_total{event="registered",host="platform"}' in metrics


def test_other_sites_pages_are_not_let_in_by_default(society):
    answer = society.http().get("/v1/me", headers={"Origin": "http://localhost:1"})
    assert "access-control-allow-origin" not in answer.headers


def test_a_tokens_unfinished_requests_hold_up_nobody_else(society):
    token = society.client.put_user("stalling")
    head = f"Host: x\r\nAuthorization: Bearer {token}\r\nContent-Length: 9"
    with contextlib.ExitStack() as stack:
        for _ in range(MEMBER_AT_ONCE + 5):
            raw = stack.enter_context(socket.create_connection(("127.0.0.1", society.port)))
            raw.sendall(f"PUT /v1/users/stalling HTTP/1.1\r\n{head}\r\n\r\n".encode())
        wait_until(lambda: society.http(token).get("/v1/me").status_code == 429, "a refusal")
        assert society.http().get("/v1/me").status_code == 200
    wait_until(lambda: society.http(token).get("/v1/me").status_code == 200, "room again")


def test_the_client_sends_what_it_was_given_or_says_why_not(society):
    client = society.client
    client.put_object("typed", np.float32(-75), np.int64(75))
    client.put_user("typed")
    visit = [{"id": 0, "user": "typed", "service": "typed"}]
    assert [client.feedback(visit)["accepted"] for _ in range(2)] == [1, 0]
    with pytest.raises(InputError, match="JSON"):
        client.rate("typed", "typed", float("nan"))
    client.put_user("typed", interests={"art"}, services=[Service(id="typing")])
    client.put_object("typed", -75, 75, tags=np.array(["a", "b"]))
    noon = datetime(2020, 1, 1, 12, tzinfo=ZoneInfo("America/Lima"))
    client.feedback([{"user": "typed", "service": "typed", "time": noon}])
    assert client.get_user("typed")["interests"] == {"art": 1}
    assert client.get_object("typed").tags == ("a", "b")
    history = client.request("GET", "/v1/users/typed/feedback")["items"]
    assert "2020-01-01T17:00:00Z" in [one["time"] for one in history]
    assert set(history[0]) == {"user", "service", "rating", "time"}
    with pytest.raises(InputError, match="no time zone"):
        client.move("typed", -75, 75, datetime.now())
    with pytest.raises(InputError, match="must look like"):
        Client("http://localhost:80a", "token")
    with pytest.raises(InputError, match="needs a token"):
        Client("http://elsewhere.invalid", data=society.data)
