"""The bridge's connection to the broker."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from smartsan.model.errors import InputError, missing_extra
from smartsan.mqtt.bridge import Bridge

try:
    from paho.mqtt.client import Client, MQTTMessage
    from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
    from paho.mqtt.packettypes import PacketTypes
    from paho.mqtt.properties import Properties
except ImportError:
    raise missing_extra("the bridge", "mqtt") from None

_PORTS = {"mqtt": 1883, "mqtts": 8883}


@contextmanager
def listening(broker: str, ca: Path | None, bridge: Bridge) -> Iterator[None]:
    """Hands the bridge every message under its topic, and reconnects when the link breaks."""
    try:
        address = urlsplit(broker if "://" in broker else f"mqtt://{broker}")
        # Looked up even beside a port, or ssl://HOST:8883 would get the password in the clear.
        usual_port = _PORTS[address.scheme]
        host, port = address.hostname or "", address.port or usual_port
    except (ValueError, KeyError):
        host = ""
    if not host:
        raise InputError("the broker's address must be like mqtt://HOST, or mqtts:// for TLS")
    if not bridge.topic or "#" in bridge.topic or "+" in bridge.topic:
        raise InputError("--topic is the part before an object's id, with no + or #")
    # The broker keeps a session under this name, so a last will waits while the bridge is down.
    name = hashlib.sha256(f"{bridge.topic} {bridge.url}".encode()).hexdigest()[:14]
    client = Client(
        CallbackAPIVersion.VERSION2, f"smartsan-{name}", protocol=MQTTProtocolVersion.MQTTv5
    )
    if address.username:
        password = os.environ.get("SMARTSAN_MQTT_PASSWORD") or unquote(address.password or "")
        client.username_pw_set(unquote(address.username), password or None)
    _attach(client, bridge, f"{host}:{port}")
    try:
        if address.scheme == "mqtts" or ca:
            client.tls_set(str(ca) if ca else None)
        client.connect(host, port, keepalive=30, clean_start=False, properties=_session())
    except (OSError, ValueError) as error:
        raise InputError(f"cannot connect to the broker at {host}:{port}: {error}") from None
    client.loop_start()
    try:
        yield
    finally:
        client.on_disconnect = None
        client.disconnect()
        client.loop_stop()


def _session() -> Properties:
    session = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
    session.SessionExpiryInterval = 7 * 86_400
    # With Mosquitto's default of 20 messages under way, a burst overflows its queue and is lost.
    session.ReceiveMaximum = 65_535
    return session


def _attach(client: Client, bridge: Bridge, broker: str) -> None:
    topics = f"{bridge.topic}/#"

    def connected(client: Client, _: Any, flags: Any, reason: Any, __: Any) -> None:
        if reason in ("Server unavailable", "Server busy"):
            return
        if reason.is_failure:
            bridge.fail(f"the broker at {broker} refused the MQTT 5 login: {reason}")
        elif flags.session_present:
            # Subscribing again would replay retained messages over the newer ones that waited.
            bridge.say(f"Listening to {topics} at {broker}")
        else:
            client.subscribe(topics, qos=1)

    def subscribed(client: Client, _: Any, number: int, reasons: Any, __: Any) -> None:
        if reasons[0].is_failure:
            bridge.fail(f"the broker at {broker} refused a subscription to {topics}")
        else:
            bridge.say(f"Listening to {topics} at {broker}")

    def received(client: Client, _: Any, message: MQTTMessage) -> None:
        bridge.receive(message.topic, bytes(message.payload), message.retain)

    client.on_connect, client.on_subscribe, client.on_message = connected, subscribed, received
    client.on_disconnect = lambda *_: bridge.say(f"Lost the broker at {broker}; trying again")
    client.reconnect_delay_set(1, 10)
    # No one message may end the client's thread.
    client.suppress_exceptions = True
    client.enable_logger()
