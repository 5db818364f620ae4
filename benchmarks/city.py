"""A live society of 10,000 users and 10,000 objects, beside one a tenth of the size.

Both are as dense. While they are measured each user moves every five minutes and gives feedback
every fifteen, and groups keep forming. Memory is the resident size of all of `up`'s processes.
"""

import argparse
import asyncio
import json
import math
import random
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

import psutil
import uvloop
from load import Load

import live
import servers
from smartsan.iot_sim.people import friendships, generate_people
from smartsan.iot_sim.places import generate_places, shifted
from smartsan.model.scenario import CitySettings
from smartsan.model.times import parse_duration

ACTS_PER_USER = 1 / 300 + 1 / 900
HISTORY_PER_USER = 5
EMPTY_ROUTE = """
import sys, fastapi, uvicorn
app = fastapi.FastAPI()
@app.get("/")
async def empty():
    return {}
uvicorn.run(app, port=int(sys.argv[1]), access_log=False, log_level="error")
"""


class Society(live.Society):
    def _read(self):
        with self.process.stdout as lines:
            for line in lines:
                if line.startswith(
                    (b'{"event":"ready"', b'{"event":"error"', b'{"event":"restarted"')
                ):
                    self.events.append(json.loads(line))

    def costs(self):
        """CPU seconds by process, and megabytes in all."""
        parent = psutil.Process(self.process.pid)
        family = {_label(child): child for child in parent.children()} | {"up": parent}
        cpu = {name: sum(process.cpu_times()[:2]) for name, process in family.items()}
        return cpu, sum(process.memory_info().rss for process in family.values()) / 1e6


def _label(child):
    words = child.cmdline()
    return words[5] + "".join(word[7:] for word in words if word.startswith("--index="))


class Town:
    def __init__(self, size):
        self.size, self.random = size, random.Random(size)
        settings = CitySettings(places=size, radius_m=120 * math.sqrt(size))
        places = generate_places(settings, 1)
        self.places = [place.model_copy(update={"opening_hours": None}) for place in places]
        self.people = generate_people(self.places, size, 1)

    def registrations(self):
        for person in self.people:
            body = {"interests": person.interests(), "lat": person.home[0], "lon": person.home[1]}
            yield "PUT", f"/v1/users/{person.id}", body

    def ties(self):
        for tie in friendships(self.people):
            yield "PUT", f"/v1/users/{tie.user}/trust/{tie.other}", {"value": tie.value}

    def visit(self, person):
        seen = self.random.sample(self.places, self.size // 100)
        place = min(seen, key=lambda place: math.dist((place.lat, place.lon), person.home))
        rating = round(person.enjoyment(place.offered()[0]), 2)
        return {
            "user": person.id,
            "service": place.id,
            "rating": self.random.choice([rating, None]),
        }

    def life(self):
        while person := self.random.choice(self.people):
            if self.random.random() < 0.25:
                yield "POST", "/v1/feedback", [self.visit(person)]
            else:
                lat, lon = shifted(*person.home, *(self.random.gauss(0, 500) for _ in "xy"))
                yield "PUT", f"/v1/users/{person.id}/position", {"lat": lat, "lon": lon}

    def questions(self):
        while person := self.random.choice(self.people):
            yield "GET", f"/v1/users/{person.id}/recommendations", None


def timed(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


async def populate(society, town, load):
    client = society.client
    found = {"injected_per_s": round(town.size / timed(client.inject, town.places))}
    found["registered_per_s"] = (await load.flat_out(town.registrations()))["per_s"]
    town.registered = time.perf_counter()
    found["writes_per_s"] = (await load.flat_out(town.ties()))["per_s"]
    history = [town.visit(person) for _ in range(HISTORY_PER_USER) for person in town.people]
    for start in range(0, len(history), 1000):
        client.feedback(history[start : start + 1000])
        client.recommend(town.people[0].id)  # it answers once the agents have learned from them
    return found


async def busy_for(society, town, load, seconds):
    (before, _), started = society.costs(), time.perf_counter()
    await load.paced(town.life(), town.size * ACTS_PER_USER, seconds)
    after, memory = society.costs()
    cores = {name: (after[name] - before[name]) / (time.perf_counter() - started) for name in after}
    return {"memory_mb": round(memory), "cores": {n: round(c, 3) for n, c in cores.items()}}


async def until_grouped(society, town, load):
    """The seconds, after the last of them registered, until 95% of the users have a group."""
    while time.perf_counter() - town.registered < 300:
        members = {member for group in society.client.groups() for member in group["members"]}
        if sum(member.startswith("user:") for member in members) >= 0.95 * town.size:
            return round(time.perf_counter() - town.registered)
        await busy_for(society, town, load, 3)
    return None


async def measure(size, folder, seconds, hosts):
    town = Town(size)
    with Society(folder, "--empty", "--hosts", hosts) as society:
        load = Load(society.port, society.token)
        idle = await busy_for(society, Town(100), Load(society.port), 2)
        found = {"empty": idle} | await populate(society, town, load)
        found["grouped_after_s"] = await until_grouped(society, town, load)
        await busy_for(society, town, load, 2 * seconds)
        found |= await busy_for(society, town, load, 2 * seconds)
        found["cpu_us_per_user_s"] = round(1e6 * sum(found["cores"].values()) / size, 1)
        found["kb_per_user"] = round(1000 * (found["memory_mb"] - idle["memory_mb"]) / size, 1)
        life = asyncio.create_task(load.paced(town.life(), size * ACTS_PER_USER, 10 * seconds))
        found["recommend"] = await load.flat_out(town.questions(), 64, seconds)
        half = found["recommend"]["per_s"] / 2
        found["half_load"] = await load.paced(town.questions(), half, seconds)
        found["overload"] = await load.flat_out(town.questions(), 900, seconds / 2)
        found["after_overload"] = await load.paced(town.questions(), half, seconds / 2)
        life.cancel()
        found |= {"groups": society.client.status()["groups"], "errors": society.events[1:4]}
    started = time.perf_counter()
    with society:
        society.client.recommend(town.people[0].id)
        return found | {"restart_s": round(time.perf_counter() - started, 1)}


async def empty_route(folder, seconds):
    port = servers.free_port()
    with servers.Server([sys.executable, "-c", EMPTY_ROUTE, str(port)], folder / "log", port):
        return await Load(port).flat_out(iter(lambda: ("GET", "/", None), 0), 64, seconds)


async def soak(size, folder, seconds):
    """Memory every minute, with 20 requests for advice a second on top of the city's life."""
    town, memory = Town(size), []
    with Society(folder, "--empty") as society:
        load, refused = Load(society.port, society.token), 0
        await populate(society, town, load)
        for _ in range(math.ceil(seconds / 60)):
            asked, costs = await asyncio.gather(
                load.paced(town.questions(), 20, 60), busy_for(society, town, load, 60)
            )
            memory.append(costs["memory_mb"])
            refused += asked["refused"]
            print(f"minute {len(memory)}: {costs}", file=sys.stderr)
        return {"memory_mb": memory, "refused": refused, "errors": society.events[1:4]}


async def run(options, folder):
    if options.soak:
        return await soak(options.size, folder, parse_duration(options.soak))
    seconds, sizes = 3 if options.quick else 10, (options.size // 10, options.size)
    small, large = [
        await measure(size, folder / str(size), seconds, options.hosts) for size in sizes
    ]
    baseline = await empty_route(folder, seconds)
    return {
        "time_per_user_ratio": round(large["cpu_us_per_user_s"] / small["cpu_us_per_user_s"], 2),
        "time_per_answer_ratio": round(
            small["recommend"]["per_s"] / large["recommend"]["per_s"], 2
        ),
        "memory_per_user_ratio": round(large["kb_per_user"] / small["kb_per_user"], 2),
        "share_of_empty_route": round(large["recommend"]["per_s"] / baseline["per_s"], 3),
        "empty_route": baseline,
        "small": small,
        "large": large,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=10_000)
    parser.add_argument("--hosts", type=int, default=1)
    parser.add_argument("--soak", metavar="DURATION", help="only watch the memory, for this long")
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        found = uvloop.run(run(options, Path(folder)))
    print(json.dumps(found, indent=None if options.json else 2))


if __name__ == "__main__":
    main()
