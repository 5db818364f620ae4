"""A steady stream of writes through every front to every agents host, and its audit."""

import json
import time
from collections import Counter, defaultdict

import httpx

from drills.writer import PATIENCE_S, Writer, name_on, seconds
from servers import wait_until
from smartsan.model.base import MAX_BATCH
from smartsan.platform import names


def is_ready(url):
    try:
        return httpx.get(f"{url}/health/ready", timeout=2, verify=False, trust_env=False).is_success
    except httpx.TransportError:
        return False


class Stream:
    def __init__(self, urls, token, hosts, seed):
        self.urls = urls
        self.writers = [
            Writer(name_on(account, hosts, f"writer{front}"), hosts, url, token, seed)
            for front, url in enumerate(urls)
            for account in map(names.agents_account, range(hosts))
        ]

    def __enter__(self):
        for writer in self.writers:
            writer.register()
            writer.start()
        return self

    def __exit__(self, *_):
        for writer in self.writers:
            writer.stopping.set()
            writer.http.close()

    def recover(self, also=lambda: True):
        """The seconds until every writer has made a whole new step, and every front is ready."""
        since = time.monotonic()

        def going(writer):
            if writer.error:
                raise writer.error
            return writer.steps and writer.steps[-1][0] > since

        wait_until(
            lambda: all(map(going, self.writers)) and all(map(is_ready, self.urls)) and also(),
            "the society to recover",
            PATIENCE_S,
        )
        return time.monotonic() - since

    def stop(self):
        for writer in self.writers:
            writer.stopping.set()
        for writer in self.writers:
            writer.join()
            if writer.error:
                raise writer.error

    def audit(self, export):
        """Compares what was acknowledged with the hosts' answers and with an export's text."""
        stored = defaultdict(list)
        for entry in map(json.loads, export.splitlines()[1:-1]):
            stored[entry["kind"]].append(entry["record"])

        lost, twice = [], []
        for writer in self.writers:
            for place, found in ("store", _stored(writer, stored)), ("hosts", _served(writer)):
                where = f"{writer.user} in the {place}"
                lost += [f"{where}: {what}" for what in _missing(writer, found)]
                twice += [f"{where}: rating {t}" for t, n in found["ratings"].items() if n > 1]
        return {
            "acknowledged": sum(writer.acknowledged for writer in self.writers),
            "lost": lost,
            "counted_twice": twice,
            "stale_reads": [read for writer in self.writers for read in writer.stale_reads],
        }


def _stored(writer, stored):
    def own(kind):
        return [record for record in stored[kind] if record["user"] == writer.user]

    return {
        "ratings": Counter(seconds(record["time"]) for record in own("feedback")),
        "objects": {record["id"] for record in stored["object"]},
        "users": {record["id"] for record in stored["user"]},
        "lat": [record["lat"] for record in own("position")],
        "trust": [record["value"] for record in own("trust")],
    }


def _served(writer):
    def ids(route):
        return {item["id"] for item in writer.read(route, limit=MAX_BATCH)["items"]}

    return {
        "ratings": writer.history(MAX_BATCH),
        "objects": ids("/v1/objects"),
        "users": ids("/v1/users"),
        "lat": [writer.read(writer.path)["lat"]],
        "trust": writer.declared_trust(),
    }


def _missing(writer, found):
    yield from (f"rating {time}" for time in sorted(writer.ratings - set(found["ratings"])))
    for known, present in (writer.objects, found["objects"]), (writer.guests, found["users"]):
        for name, exists in known.items():
            if (name in present) != exists:
                yield name if exists else f"the deletion of {name}"
    if found["lat"] != [writer.lat]:
        yield "the last position"
    if found["trust"] != [writer.trust]:
        yield "the last trust"
