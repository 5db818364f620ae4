import json
import os
import socket
import subprocess
import sys

import pytest
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

import servers
import smartsan
from drills.proxy import Proxy
from servers import wait_until
from smartsan.model.errors import InputError
from smartsan.mqtt.bridge import Bridge
from smartsan.mqtt.broker import listening
from smartsan.mqtt.messages import read_news

PASSWORD = "a password"


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("mosquitto"), servers.free_port()
    subprocess.run(["mosquitto_passwd", "-b", "-c", folder / "users", "city", PASSWORD], check=True)
    settings = [f"listener {port} 127.0.0.1", f"password_file {folder}/users", "user root"]
    (folder / "conf").write_text("\n".join(settings) + "\n")
    environment = os.environ | {"PATH": os.environ["PATH"] + ":/usr/sbin"}
    command = ["mosquitto", "-c", folder / "conf"]
    with servers.Server(command, folder / "log", port, env=environment) as server:
        yield server


def bridge(society, broker, folder, topic, *options, password=PASSWORD):
    command = [sys.executable, "-m", "smartsan", "mqtt", f"mqtt://city@{broker.address}"]
    command += ["--topic", topic, "--data", society.data, *options]
    environment = os.environ | {"SMARTSAN_MQTT_PASSWORD": password}
    return servers.Process(command, folder / "bridge.log", env=environment)


def said(process, words, times=1):
    wait_until(lambda: process.log.read_text().count(words) >= times, f"the bridge to say {words}")


class Sensor:
    def __init__(self, broker, topic, token=None):
        self.topic, self.signed = topic, {"token": token} if token else {}
        self.client = Client(CallbackAPIVersion.VERSION2)
        self.client.username_pw_set("city", PASSWORD)
        self.client.will_set(topic, json.dumps({"state": "offline", **self.signed}), qos=1)
        self.client.connect("127.0.0.1", broker.port, keepalive=300)

    def publish(self, **fields):
        sent = self.client.publish(self.topic, json.dumps(fields | self.signed), qos=1)
        while not sent.is_published():
            self.client.loop(0.05)

    def unplug(self):
        self.client.socket().shutdown(socket.SHUT_RDWR)


def becomes(society, name, /, **fields):
    def matches():
        found = society.http().get(f"/v1/objects/{name}")
        return fields.items() <= found.json().items()

    wait_until(matches, f"{name} to have {fields}", pause=0.1)


def test_a_sensor_acts_with_its_own_token_and_goes_when_unplugged(society, broker, tmp_path):
    client = society.client
    token = client.put_object("truck", 35.68, 139.69, name="Truck", category="food_truck")
    client.put_object("shrine", 35.67, 139.70)
    client.put_user("hungry", lat=35.68, lon=139.69)
    with bridge(society, broker, tmp_path, "own") as running:
        said(running, "Listening")
        Sensor(broker, "own/shrine", token).publish(state="closed")
        Sensor(broker, "own/shrine").publish(state="closed")
        said(running, "shrine: ", times=2)
        truck = Sensor(broker, "own/truck", token)
        truck.publish(lat=35.681, lon=139.691, state="busy")
        becomes(society, "truck", name="Truck", lat=35.681, state="busy")
        assert client.get_object("shrine").state == "open"
        assert [item.id for item in client.recommend("hungry", category="food_truck")] == ["truck"]

        truck.unplug()
        becomes(society, "truck", state="offline")
        assert client.recommend("hungry", category="food_truck") == []
        truck = Sensor(broker, "own/truck", token)
        truck.publish()
        becomes(society, "truck", state="busy")

        running.stop()
        assert running.child.returncode == 0
        truck.unplug()
        running.start()
        becomes(society, "truck", state="offline")
    assert token not in running.log.read_text()


def test_a_trusted_broker_leases_and_a_restart(society, broker, tmp_path):
    with bridge(society, broker, tmp_path, "trusted", "--trust-broker") as running:
        said(running, "Listening")
        broker.kill()
        broker.start()
        said(running, "Listening", times=2)
        buoy = Sensor(broker, "trusted/buoy")
        buoy.publish(lat=95, lon=139.8)
        said(running, "trusted/buoy: ")
        buoy.publish(lat=35.6, lon=139.8, name="Buoy", category="buoy")
        becomes(society, "buoy", category="buoy")
        buoy.publish(lease_s=0.2)
        becomes(society, "buoy", code="not-found")
        buoy.publish(lease_s=3600)
        becomes(society, "buoy", name="Buoy", lat=35.6)


def test_a_sensor_first_heard_after_its_lease_keeps_what_was_registered(society, broker, tmp_path):
    token = society.client.put_object("late", 35.6, 139.8, name="Late", tags=["a"], lease_s=0.1)
    becomes(society, "late", code="not-found")
    with bridge(society, broker, tmp_path, "slow") as running:
        said(running, "Listening")
        Sensor(broker, "slow/late", token).publish(lat=35.5, lon=139, category="b", lease_s=3600)
        becomes(society, "late", name="Late", tags=["a"], category="b", lat=35.5)


def test_news_waits_while_the_society_is_away(society, broker, tmp_path):
    token, way = society.client.put_object("ferry", 35.6, 139.8), Proxy(society.port)
    with bridge(society, broker, tmp_path, "away", "--url", f"http://{way.address}") as running:
        said(running, "Listening")
        ferry = Sensor(broker, "away/ferry", token)
        ferry.publish(state="busy")
        said(running, "trying again")
        ferry.publish(lat=35.5, lon=139.8)
        with way:
            becomes(society, "ferry", state="busy", lat=35.5)
            running.stop()


def test_a_wrong_password_ends_the_bridge(society, broker, tmp_path):
    with bridge(society, broker, tmp_path, "refused", password="wrong") as running:
        assert running.child.wait(120) == 2
    assert "refused the MQTT 5 login" in running.log.read_text()


@pytest.mark.parametrize(
    ("levels", "payload", "fields"),
    [
        ("a%2Fb/state", b"Occupied", {"state": "busy"}),
        ("a%2Fb", b'"offline"', {"state": "offline"}),
        ("a%2Fb/position", b"47.8, 13.04", {"lat": 47.8, "lon": 13.04}),
        ("a%2Fb/temperature", b"21.5", {}),
        ("a%2Fb", b'{"id": "other", "latitude": 1, "lng": 2}', {"lat": 1, "lon": 2}),
        ("a%2Fb", b'{"_type": "location", "lat": 1, "lon": 2}', {"lat": 1, "lon": 2}),
        ("a%2Fb", b'{"type": "tilt", "x": 0.1, "y": 0.9, "hours": 2020, "brand": "Acme"}', {}),
        ("a%2Fb", b'{"lat": 0, "lon": 0, "state": "busy"}', {"state": "busy"}),
        ("a%2Fb", b'{"opening_hours": "ask Maria"}', {}),
    ],
)
def test_messages(levels, payload, fields):
    news = read_news(levels, payload, retained=False)
    assert (news.id, news.fields) == ("a/b", fields)


@pytest.mark.parametrize(
    "payload", [b"sleepy", b"{", b"\xff", b'{"token": "a\\nb"}', b'{"lat": 1}']
)
def test_bad_messages(payload):
    with pytest.raises(ValueError):
        read_news("a", payload, retained=False)


def test_a_sign_of_life_cancels_a_waiting_last_will():
    will, moved = read_news("a", b"offline", False), read_news("a/position", b"1,2", False)
    assert moved.after(will).fields == {"lat": 1, "lon": 2}
    assert will.after(moved).fields == {"lat": 1, "lon": 2, "state": "offline"}


@pytest.mark.parametrize("scheme", ["ssl", "tls", "wss"])
def test_an_unknown_scheme_is_refused_before_a_password_is_sent(scheme):
    with socket.create_server(("127.0.0.1", 0)) as server:
        place = f"127.0.0.1:{server.getsockname()[1]}"
        unused = Bridge(smartsan.Client(f"http://{place}", "none"), "city", print)
        with (
            pytest.raises(InputError, match="mqtts:// for TLS"),
            listening(f"{scheme}://city:secret@{place}", None, unused),
        ):
            pass
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
