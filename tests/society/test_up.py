"""`smartsan up` as a process: its sockets, its children, its data folder, and its end."""

import json
import os
import resource
import socket
import stat
import subprocess
import sys

import psutil
import pytest

from live import Society
from servers import Server, free_port, wait_until
from smartsan import Client, SocietyError
from smartsan.platform.data_folder import DataFolder


def up(data, *options):
    command = [
        sys.executable,
        "-m",
        "smartsan",
        "up",
        "--data",
        data,
        "--port",
        0,
        "--xmpp-port",
        0,
    ]
    return subprocess.run(
        [*map(str, (*command, *options))], capture_output=True, text=True, timeout=200
    )


def family(society):
    return psutil.Process(society.process.pid).children(recursive=True)


def gone(processes):
    def ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(ended, processes))


def test_real_places_get_groups_and_recommendations(shared, tmp_path):
    places = shared / "data/salzburg/Restaurants.geojson"
    ids = {f["properties"]["full_id"] for f in json.loads(places.read_text())["features"]}
    with Society(tmp_path, "--objects", places, "--verbose") as society:
        society.wait_for("group_joined")
        assert {item["id"] for item in society.wait_for("recommendation")["items"]} <= ids
        message = society.wait_for("message", action="join", performative="request")
        assert {"ontology", "protocol", "conversation_id", "reply_with"} <= message.keys()
        society.wait_for("message", in_reply_to=message["reply_with"])

        token = society.client.put_user("real")
        society.client.request("PUT", "/v1/pace", {"speed": 0})
        assert society.client.status()["time"] == society.client.status()["time"]

        children = family(society)
        sockets = [one for child in children for one in child.net_connections("inet")]
        listening = {tuple(one.laddr) for one in sockets if not one.raddr}
        assert listening == {("127.0.0.1", society.port), ("127.0.0.1", society.xmpp_port)}
        assert {one.raddr.ip for one in sockets if one.raddr} == {"127.0.0.1"}
        assert len(children) == 4
    assert society.process.returncode == 0
    assert gone(children)
    assert society.found("error") == []
    log = json.dumps(society.events)
    assert not [s for s in (token, society.token, (tmp_path / "secret").read_text()) if s in log]
    assert token.encode() not in b"".join(file.read_bytes() for file in tmp_path.glob("store.db*"))
    assert not [f for f in tmp_path.rglob("*") if f.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)]

    refused = up(tmp_path, "--empty")
    assert refused.returncode == 2
    assert "belongs to the simulated city" in refused.stderr
    assert len(refused.stderr.splitlines()) == 1


def test_a_timed_run_logs_for_a_person_and_exits_0(tmp_path):
    done = up(tmp_path, "--empty", "--for", "1s")
    assert done.returncode == 0
    assert "the society is ready" in done.stdout
    assert (tmp_path / "admin-token").read_text() not in done.stdout + done.stderr


@pytest.mark.parametrize("option", ["--port", "--xmpp-port"])
def test_a_taken_port_names_its_option(tmp_path, option):
    with socket.create_server(("127.0.0.1", port := free_port())):
        done = up(tmp_path, option, port)
    assert done.returncode == 2
    assert done.stderr.endswith(f"choose another port with {option}\n")


def test_an_address_that_cannot_be_bound_names_its_option(tmp_path):
    assert up(tmp_path, "--bind", "192.0.2.1").stderr.endswith("with --bind\n")


def test_a_new_data_folder_is_kept_out_of_git_and_an_existing_one_left_alone(tmp_path):
    assert (DataFolder(tmp_path / "pilot").path / ".gitignore").read_text() == "*\n"
    assert not (DataFolder(tmp_path).path / ".gitignore").exists()


def test_an_export_replaces_only_an_export(society, tmp_path):
    (places := tmp_path / "places.geojson").write_text("{}")
    os.mkfifo(pipe := tmp_path / "pipe")
    for target in (places, pipe, tmp_path / "missing" / "backup"):
        refused = society.run("export", target)
        assert (refused.returncode, refused.stderr.startswith(f"smartsan: {target}")) == (2, True)
    assert (places.read_text(), pipe.is_fifo()) == ("{}", True)
    (link := tmp_path / "latest").symlink_to("backup.jsonl")
    assert [society.run("export", link).returncode for _ in range(2)] == [0, 0]
    assert (tmp_path / "backup.jsonl").read_text().startswith('{"format"')


def test_a_folder_keeps_its_society_through_faults_restarts_and_export(tmp_path):
    with Society(tmp_path / "first", "--empty") as society:
        client = society.client
        assert "in use by a running society" in up(society.data, "--empty").stderr
        client.inject({"id": f"p{n}", "lat": 1 + n / 1000, "lon": 1} for n in range(20))
        tokens = {name: client.put_user(name, lat=1, lon=1) for name in ("ann", "bo")}
        client.trust("ann", "bo", 0.9)
        client.feedback({"user": "bo", "service": f"p{n}", "rating": n / 10} for n in range(10))
        wait_until(lambda: len(client.get_user("bo")["groups"]) == 1, "a group")

        # A full disk: no file of the platform may grow.
        platform, unlimited = society.child("host", "platform"), resource.RLIM_INFINITY
        platform.rlimit(resource.RLIMIT_FSIZE, (1, unlimited))
        with pytest.raises(SocietyError, match="could not confirm"):
            Client(data=society.data, patience=0).put_object("unstored", 1, 1)
        assert society.http().get("/health/ready").status_code == 503
        assert client.objects()["total"] == 20
        platform.rlimit(resource.RLIMIT_FSIZE, (unlimited, unlimited))
        wait_until(lambda: society.http().get("/health/ready").status_code == 200, "readiness")

        society.child("host", "agents").kill()
        society.wait_for("restarted", agent="agents-0")
        assert client.recommend("ann")

        children = family(society)
        before = [item.id for item in client.recommend("ann", method="smartsan")]
        assert society.run("export", tmp_path / "backup.jsonl").returncode == 0
        society.process.kill()
        wait_until(lambda: gone(children), "the children to end")

    moved = Society(tmp_path / "second", "--empty", "--hosts", 2)
    assert moved.run("import", tmp_path / "backup.jsonl").returncode == 0
    with moved:
        ann = Client(moved.url, tokens["ann"])
        assert [item.id for item in ann.recommend("ann", method="smartsan")] == before
        assert ann.request("GET", "/v1/users/ann/standing")["trusts"][0]["declared"] == 0.9
        assert moved.client.groups()
        assert moved.http(society.token).get("/v1/status").status_code == 401

        old = moved.token
        new = moved.client.request("POST", "/v1/admin/token")["token"]
        assert (moved.data / "admin-token").read_text() == new
        assert [moved.http(t).get("/v1/status").status_code for t in (old, new)] == [401, 200]


def test_a_second_front_reads_its_writes_and_goes_on_without_the_platform(tmp_path):
    with Society(tmp_path / "data", "--empty") as society:
        port, xmpp = free_port(), f"--xmpp-port={society.xmpp_port}"
        command = [sys.executable, "-m", "smartsan", "host", "web", f"--data={society.data}", xmpp]
        with Server([*command, f"--port={port}"], tmp_path / "log", port):
            society.client.put_object("cafe", 1, 1)
            revoked = society.client.put_user("ann", lat=1, lon=1)
            token = society.client.request("POST", "/v1/users/ann/token")["token"]
            ann = Client(f"http://127.0.0.1:{port}", token, patience=60)
            assert [item.id for item in ann.recommend("ann")] == ["cafe"]
            platform = society.child("host", "platform")
            platform.suspend()
            try:
                assert [item.id for item in ann.recommend("ann")] == ["cafe"]
                with pytest.raises(SocietyError, match="unknown or revoked"):
                    Client(ann.url, revoked).recommend("ann")
            finally:
                platform.resume()
