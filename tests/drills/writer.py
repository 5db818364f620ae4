"""One user who writes steadily through one HTTP front, and remembers what was acknowledged."""

import itertools
import random
import threading
import time
from collections import Counter
from datetime import datetime

import httpx

from smartsan.platform import names

PAUSE_S = 0.05
PATIENCE_S = 120
LAT, LON = 47.8, 13.04
LONG_AGO = 1_600_000_000


def account_of(user, hosts):
    return names.usual_account(names.recommender(user), hosts)


def name_on(account, hosts, stem):
    """An id whose agents live on that host."""
    candidates = (f"{stem}.{number}" for number in itertools.count())
    return next(name for name in candidates if account_of(name, hosts) == account)


class Writer(threading.Thread):
    """Every write is read back at once, mostly from the agents host that holds the user."""

    def __init__(self, user, hosts, url, token, seed):
        super().__init__(daemon=True)
        self.hosts, self.account = hosts, account_of(user, hosts)
        self.user, self.path = user, f"/v1/users/{user}"
        self.http = httpx.Client(
            base_url=url, headers={"Authorization": f"Bearer {token}"}, timeout=60, verify=False
        )
        self.random = random.Random(f"{seed} {user}")
        self.stopping = threading.Event()
        self.error = None
        self.acknowledged = 0
        self.stale_reads = []
        self.steps = []
        """When each finished step began and ended."""
        self.objects, self.guests = {}, {}
        """By id, whether it should exist."""
        self.ratings = set()
        """The time of each acknowledged rating, which no other rating has."""
        self.lat, self.trust = LAT, 0.5

    def register(self):
        self.write("PUT", f"/v1/objects/{self.user}-cafe", {"lat": LAT, "lon": LON})
        self.write("PUT", f"{self.path}-friend", {"interests": ["cafe"], "lat": LAT, "lon": LON})
        self.write("PUT", self.path, {"interests": ["cafe"], "lat": self.lat, "lon": LON})
        self.write("PUT", f"{self.path}/trust/{self.user}-friend", {"value": self.trust})

    def run(self):
        steps = [self.rate, self.rate_once, self.move, self.declare, self.inject, self.invite]
        try:
            for number in itertools.count(1):
                began = time.monotonic()
                step = self.random.choices(steps, weights=[3, 3, 1, 1, 1, 1])[0]
                if not step(number):
                    self.stale_reads.append(f"{self.user}: {step.__name__} {number}")
                self.steps.append((began, time.monotonic()))
                if self.stopping.wait(PAUSE_S):
                    return
        except Exception as error:
            self.error = error

    def rate(self, number):
        """With an id, so it is sent until it is acknowledged."""
        self.write("POST", "/v1/feedback", [self._rating(number) | {"id": str(number)}])
        self.ratings.add(LONG_AGO + number)
        return LONG_AGO + number in self.history(10)

    def rate_once(self, number):
        """With no id, so only the link between the hosts keeps it from counting twice."""
        if self.attempt("POST", "/v1/feedback", [self._rating(number)]) is None:
            self.history(1)
            return True
        self.acknowledged += 1
        self.ratings.add(LONG_AGO + number)
        return LONG_AGO + number in self.history(10)

    def move(self, number):
        self.lat = LAT + number * 1e-7
        self.write("PUT", f"{self.path}/position", {"lat": self.lat, "lon": LON})
        self.history(1)
        return self.read(self.path)["lat"] == self.lat

    def declare(self, number):
        self.trust = 0.5 + number % 64 / 128
        self.write("PUT", f"{self.path}/trust/{self.user}-friend", {"value": self.trust})
        return self.declared_trust() == [self.trust]

    def inject(self, number):
        name = self._toggle("/v1/objects", self.objects, number, lat=LAT, lon=LON)
        items = self.read(f"{self.path}/recommendations", category=name)["items"]
        return [item["id"] for item in items] == [name] * self.objects[name]

    def invite(self, number):
        name = self._toggle("/v1/users", self.guests, number)
        answer = self._insist("GET", f"/v1/users/{name}/standing", also=404)
        self.history(1)
        return answer.is_success == self.guests[name]

    def history(self, limit):
        items = self.read(f"{self.path}/feedback", limit=limit)["items"]
        return Counter(seconds(item["time"]) for item in items)

    def declared_trust(self):
        return [tie["declared"] for tie in self.read(f"{self.path}/standing")["trusts"]]

    def write(self, method, path, body=None, also=None):
        self._insist(method, path, body, also=also)
        self.acknowledged += 1

    def read(self, path, **query):
        return self._insist("GET", path, params=query).json()

    def _rating(self, number):
        rating = {"service": f"{self.user}-cafe", "rating": 0.75, "time": LONG_AGO + number}
        return rating | {"user": self.user}

    def _toggle(self, route, known, number, **position):
        """Adds one more, or deletes an earlier one."""
        present = [name for name, exists in known.items() if exists]
        if self.random.random() < len(present) / 20:
            name = self.random.choice(present)
            # A try that got no answer may have done it already.
            self.write("DELETE", f"{route}/{name}", also=404)
            known[name] = False
        else:
            name = name_on(self.account, self.hosts, f"{self.user}-{number}")
            self.write("PUT", f"{route}/{name}", position and position | {"category": name})
            known[name] = True
        return name

    def _insist(self, method, path, body=None, **options):
        deadline = time.monotonic() + PATIENCE_S
        while (answer := self.attempt(method, path, body, **options)) is None:
            if time.monotonic() > deadline:
                raise TimeoutError(f"{method} {path} failed for {PATIENCE_S} s")
            time.sleep(PAUSE_S)
        return answer

    def attempt(self, method, path, body=None, params=None, also=None):
        """The answer, or None if the society could not say."""
        try:
            answer = self.http.request(method, path, json=body, params=params)
        except httpx.TransportError:
            return None
        if answer.status_code == 503:
            return None
        if not answer.is_success and answer.status_code != also:
            raise RuntimeError(f"{method} {path} answered {answer.status_code}: {answer.text}")
        return answer


def seconds(instant):
    return round(datetime.fromisoformat(instant).timestamp())
