"""Applies sensors' news to their objects, each with the sensor's own token."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from typing import Any

from pydantic import ValidationError

from smartsan.client import Client
from smartsan.model.errors import InputError, SocietyError, explain
from smartsan.model.services import CityObject
from smartsan.mqtt.messages import News, read_news

MAX_WAITING = 50_000
_PATCHABLE = {"lat", "lon", "name", "state", "lease_s"}
_QUIET_S = 60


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
        self.client, self.topic, self.say = client, topic, say
        self._trust_broker, self._lease_s = trust_broker, lease_s
        self._waiting: OrderedDict[tuple[str, str | None], News] = OrderedDict()
        self._changed = threading.Condition()
        self._failure: str | None = None
        self._last_alive: dict[str, CityObject] = {}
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
        with self._changed:
            self._failure = cause
            self._changed.notify()

    def run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._failure)
                if self._failure:
                    raise InputError(self._failure)
                _, news = self._waiting.popitem(last=False)
            try:
                self._apply(news)
            except ValidationError as error:
                self._complain(f"{news.id}: {explain(error)}")
            except SocietyError as error:
                if error.status in (429, 503):
                    self._complain(f"{error}; trying again")
                    self._put_back(news)
                    time.sleep(0.5 if error.status == 503 else 0.005)
                else:
                    self._complain(f"{news.id}: {error}")

    def _put_back(self, news: News) -> None:
        with self._changed:
            newer = self._waiting.get((news.id, news.token))
            self._waiting[news.id, news.token] = newer.after(news) if newer else news

    def _apply(self, news: News) -> None:
        self.client.http.headers["Authorization"] = f"Bearer {news.token or self.client.token}"
        fields = ({"lease_s": self._lease_s} if self._lease_s else {}) | news.fields
        remembered = self._last_alive.get(news.id)
        try:
            if fields.keys() <= _PATCHABLE:
                thing = self.client.patch_object(news.id, **fields)
            else:
                thing = self._put(dict(self.client.get_object(news.id)) | fields)
        except SocietyError as error:
            if error.status != 404:
                raise
            if fields.get("state") == "offline":
                return  # the last will of a sensor whose lease has already run out
            if not remembered and "lat" not in fields:
                raise SocietyError(404, "not listed, so its message needs lat and lon") from None
            # Its lease ran out, or it is new.
            thing = self._put((dict(remembered) if remembered else {"id": news.id}) | fields)
        if thing.state == "offline" and "state" not in fields and news.live:
            state = remembered.state if remembered else "open"
            thing = self.client.patch_object(news.id, state=state)
        if thing.state != "offline":
            self._last_alive[news.id] = thing

    def _put(self, fields: dict[str, Any]) -> CityObject:
        thing = CityObject(**fields)
        self.client.put_object(**thing.model_dump(mode="json"))
        return thing

    def _complain(self, message: str) -> None:
        """Each complaint once a minute, and at most a hundred."""
        if time.monotonic() - self._said_since > _QUIET_S:
            self._said, self._said_since = set(), time.monotonic()
        if message not in self._said and len(self._said) < 100:
            self._said.add(message)
            self.say(message)
