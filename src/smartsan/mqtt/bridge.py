"""Applies sensors' news to their objects, each with the sensor's own token."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

from pydantic import ValidationError

from smartsan.client import Client
from smartsan.model.errors import InputError, SocietyError, explain
from smartsan.model.services import CityObject, State
from smartsan.mqtt.messages import News, read_news

MAX_WAITING = 50_000
_PATCHABLE = {"lat", "lon", "name", "state", "lease_s"}
_QUIET_S = 60
_WORKERS = 8


class Bridge:
    """A sensor's messages merge while they wait, so a flood or an outage leaves no backlog."""

    def __init__(
        self,
        client: Client,
        topic: str,
        say: Callable[[str], None],
        trust_broker: bool = False,
        lease_s: float | None = None,
    ) -> None:
        self.url, self._token, self.topic, self.say = client.url, client.token, topic, say
        self._trust_broker, self._lease_s = trust_broker, lease_s
        self._waiting: OrderedDict[tuple[str, str | None], News] = OrderedDict()
        self._changed = threading.Condition()
        self._under_way: set[str] = set()
        self._failures: SimpleQueue[Exception] = SimpleQueue()
        self._state_when_alive: dict[str, State] = {}
        self._said: set[str] = set()
        self._said_since = time.monotonic()

    def receive(self, topic: str, payload: bytes, retained: bool) -> None:
        """Called from the MQTT client's thread."""
        if not payload:
            return  # how a retained message is cleared
        try:
            news = read_news(topic[len(self.topic) + 1 :], payload, retained)
            if not news.token and not self._trust_broker:
                raise ValueError('no "token" in the message, and no --trust-broker')
        except ValueError as error:
            self._complain(f"{topic[:300]}: {error}")
            return
        with self._changed:
            key = news.id, news.token
            if key in self._waiting:
                self._waiting[key] = news.after(self._waiting[key])
            elif len(self._waiting) < MAX_WAITING:
                self._waiting[key] = news
            else:
                self._complain(f"{MAX_WAITING:,} objects are waiting, so messages are dropped")
            self._changed.notify()

    def fail(self, cause: str) -> None:
        """Makes `run` raise. Called from the MQTT client's thread."""
        self._failures.put(InputError(cause))

    def run(self) -> None:
        """Until `fail` or an interrupt. Each write waits for the store, so several go at once."""
        for _ in range(_WORKERS):
            client = Client(self.url, self._token, patience=0)
            threading.Thread(target=self._work, args=[client], daemon=True).start()
        raise self._failures.get()

    def _work(self, client: Client) -> None:
        try:
            while True:
                news = self._next()
                self._try(news, client)
                with self._changed:
                    self._under_way.remove(news.id)
        except Exception as error:
            self._failures.put(error)

    def _next(self) -> News:
        """The oldest news of an object that no other worker is writing."""
        with self._changed:
            while True:
                for key in self._waiting:
                    if key[0] not in self._under_way:
                        self._under_way.add(key[0])
                        return self._waiting.pop(key)
                self._changed.wait()

    def _try(self, news: News, client: Client) -> None:
        client.http.headers["Authorization"] = f"Bearer {news.token or self._token}"
        try:
            self._apply(news, client)
        except ValidationError as error:
            self._complain(f"{news.id}: {explain(error)}")
        except SocietyError as error:
            if error.status in (429, 503):
                self._complain(f"{error}; trying again")
                self._put_back(news)
                time.sleep(1 if error.status == 503 else 0.05)
            else:
                self._complain(f"{news.id}: {error}")

    def _put_back(self, news: News) -> None:
        with self._changed:
            newer = self._waiting.get((news.id, news.token))
            self._waiting[news.id, news.token] = newer.after(news) if newer else news

    def _apply(self, news: News, client: Client) -> None:
        fields = ({"lease_s": self._lease_s} if self._lease_s else {}) | news.fields
        try:
            if news.fields == {"state": "offline"}:
                client.get_object(news.id)  # a patch would list it again if its lease ran out
            thing = client.patch_object(news.id, **{f: fields[f] for f in _PATCHABLE & set(fields)})
            if CityObject(**dict(thing) | fields) != thing:
                thing = _put(client, dict(thing) | fields)
        except SocietyError as error:
            if error.status != 404:
                raise
            if fields.get("state") == "offline":
                return  # the last will of a sensor whose lease has already run out
            if "lat" not in fields:
                raise SocietyError(404, "not listed, so its message needs lat and lon") from None
            thing = _put(client, {"id": news.id} | fields)
        if thing.state == "offline" and "state" not in fields and news.live:
            thing = client.patch_object(news.id, state=self._state_when_alive.get(news.id, "open"))
        if thing.state != "offline":
            self._state_when_alive[news.id] = thing.state

    def _complain(self, message: str) -> None:
        """Each complaint once a minute, and at most a hundred."""
        if time.monotonic() - self._said_since > _QUIET_S:
            self._said, self._said_since = set(), time.monotonic()
        if message not in self._said and len(self._said) < 100:
            self._said.add(message)
            self.say(message)


def _put(client: Client, fields: dict[str, Any]) -> CityObject:
    thing = CityObject(**fields)
    client.put_object(**thing.model_dump(mode="json"))
    return thing
