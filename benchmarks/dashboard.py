"""The map's frame time with 10,000 each of objects, people, groups and contacts.

python benchmarks/dashboard.py [--quick] [--json] [--leaflet FILE] [--screenshot FILE]

The real page runs in headless Chromium at 1440 x 900, and its API is answered from a view that is
filled here. The map is panned on every frame while all the people move. Leaflet (Debian's
libjs-leaflet), if present, draws the same marks with its canvas renderer and is panned likewise,
with the people standing still. `cpu_ms` is the page's own thread, and `frame_ms` is the time from
one frame to the next, which cannot go below the screen's 16.7.
"""

import argparse
import asyncio
import json
import shutil
import statistics
import time
from importlib.resources import files
from pathlib import Path
from random import Random
from urllib.parse import parse_qs, urlsplit

import orjson
from playwright.sync_api import sync_playwright

from smartsan.iot_sim.places import generate_places, shifted
from smartsan.model.groups import Group
from smartsan.model.records import Whereabouts
from smartsan.model.scenario import CitySettings
from smartsan.model.users import User
from smartsan.platform.events import EventLog
from smartsan.platform.records import GROUP, OBJECT, POSITION, USER
from smartsan.platform.view import View
from smartsan.web.city_map import Journal

SITE = "http://127.0.0.1:8080/"  # never dialled: every request is answered in `serve`
STATIC = files("smartsan.web") / "static"
ANSWERS = {
    "me": {"kind": "admin"},
    "map/tiles": {},
    "methods": {"items": []},
    "status": {"ready": True, "speed": None, "hosts": {}, "problems": {}},
}

FRAMES = """async ([step, frames]) => {
    const times = [];
    for (let frame = 0; frame <= frames; frame++) {
        await new Promise(requestAnimationFrame);
        times.push(performance.now());
        step(frame % 20 < 10 ? 3 : -3);
    }
    return times.slice(1).map((time, at) => time - times[at]);
}"""
OURS = """async ([contacts, zoom]) => {
    const { app: { city, map } } = await import("/static/dashboard/main.js");
    const people = [...city.people.values()];
    map.fit();
    map.camera.zoomBy(zoom);
    let moved = -Infinity;
    return (pixels) => {
        const now = performance.now();
        if (now - moved > 1500) {
            moved = now;
            for (const one of people) one.moveTo(one.lat + pixels * 1e-4, one.lon, now);
            city.contacts = contacts.map(([a, b]) => ({ a: people[a], b: people[b], since: now }));
        }
        map.camera.pan(pixels, 0);
        map.redraw();
    };
}"""
LEAFLET = """([city, contacts]) => {
    document.body.style = "width: 1040px; height: 848px";
    const map = L.map(document.body, { preferCanvas: true, zoomSnap: 0 });
    const at = (row) => row.slice(1, 3);
    map.fitBounds(city.objects.map(at), { animate: false });
    for (const row of [...city.groups, ...city.objects, ...city.people]) {
        L.circleMarker(at(row), { radius: 2, stroke: false }).addTo(map);
    }
    for (const pair of contacts) L.polyline(pair.map((one) => at(city.people[one]))).addTo(map);
    return (pixels) => map.panBy([pixels, 0], { animate: false });
}"""


def crowded_view(count):
    """A city of `count` of everything, and the pairs of people who are in contact."""
    random, view = Random(1), View(EventLog(time.time))
    places = generate_places(CitySettings(places=count, radius_m=8000), seed=1)
    updates = [(OBJECT, place.id, place) for place in places]
    for number in range(count):
        near, user = places[number // 2 * 2], f"person-{number}"
        lat, lon = shifted(near.lat, near.lon, random.gauss(0, 60), random.gauss(0, 60))
        members = tuple(f"user:person-{random.randrange(count)}" for _ in range(5))
        group = Group(id=f"g{number}", lat=lat + 0.002, lon=lon, members=members)
        updates += [(USER, user, User(id=user)), (GROUP, group.id, group)]
        updates.append((POSITION, user, Whereabouts(user=user, lat=lat, lon=lon, time=0)))
    asyncio.run(view.apply(updates, 1))
    return view, [(number, number ^ 1) for number in range(count)]


def snapshot_cost(journal, cursor):
    start = time.process_time()
    body = orjson.dumps(journal.since(cursor))
    return {"cpu_ms": 1000 * (time.process_time() - start), "bytes": len(body)}


def serve(route, journal):
    address = urlsplit(route.request.url)
    name = address.path.removeprefix("/v1/")
    if name == "map":
        route.fulfill(body=orjson.dumps(journal.since(*parse_qs(address.query).get("since", [""]))))
    elif name in ANSWERS:
        route.fulfill(json=ANSWERS[name])
    elif name != "events":
        route.fulfill(
            path=STATIC / (name.removeprefix("/").removeprefix("static/") or "dashboard.html")
        )


def measure(page, step, frames):
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def busy():
        metrics = devtools.send("Performance.getMetrics")["metrics"]
        return next(one["value"] for one in metrics if one["name"] == "TaskDuration")

    page.evaluate(FRAMES, [step, frames // 5])
    before = busy()
    gaps = page.evaluate(FRAMES, [step, frames])
    return {
        "cpu_ms": 1000 * (busy() - before) / (frames + 1),
        "frame_ms": statistics.median(gaps),
        "frame_p95_ms": statistics.quantiles(gaps, n=20, method="inclusive")[-1],
    }


def run(options):
    count, frames = 10_000, 30 if options.quick else 200
    view, contacts = crowded_view(count)
    journal = Journal(view)
    results = {"snapshot": snapshot_cost(journal, "")}
    whole = journal.since("")
    moves = [(POSITION, key, at) for key, at in list(view[POSITION].items())[:1000]]
    asyncio.run(view.apply(moves, 2))
    results["1,000 changes"] = snapshot_cost(journal, whole["cursor"])
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.route("**/*", lambda route: serve(route, journal))
        page.goto(f"{SITE}#token=benchmark")
        page.get_by_text(f"{count:,} people").wait_for(timeout=120_000)
        for name, zoom in (
            ("street", 24),
            ("quarter", 11),
            ("district", 8),
            ("borough", 3),
            ("whole city", 1),
        ):
            results[name] = measure(page, page.evaluate_handle(OURS, [contacts, zoom]), frames)
            if options.screenshot:
                page.screenshot(
                    path=options.screenshot.with_stem(f"{options.screenshot.stem}-{zoom}")
                )
        page.close()
        if options.leaflet.is_file():
            page = browser.new_page(viewport={"width": 1440, "height": 900})
            page.add_script_tag(path=options.leaflet)
            page.add_style_tag(path=options.leaflet.with_name("leaflet.css"))
            step = page.evaluate_handle(
                f"text => ({LEAFLET})(JSON.parse(text))", json.dumps([whole, contacts])
            )
            peer = results["whole city, Leaflet"] = measure(page, step, frames // 5)
            peer["cpu_ratio"] = peer["cpu_ms"] / results["whole city"]["cpu_ms"]
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--leaflet", type=Path, default="/usr/share/javascript/leaflet/leaflet.js")
    parser.add_argument("--screenshot", type=Path)
    options = parser.parse_args()
    results = run(options)
    if options.json:
        print(json.dumps(results))
        return
    for name, figures in results.items():
        print(f"{name:<22}", "  ".join(f"{key} {value:,.1f}" for key, value in figures.items()))


if __name__ == "__main__":
    main()
