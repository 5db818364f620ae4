"""Announcements in the simulated city, among the real agents, against flooding.

python benchmarks/announcements.py [--quick] [--json]

After four hours of the city's time, one place of each category announces something, once to
everybody and once aimed at its category. The figures are means over those announcements.
"""

import argparse
import asyncio
import json

import numpy as np

from smartsan.agents.influence import ANNOUNCE, INFLUENCE, REPORT, WITHDRAW
from smartsan.iot_sim.simulation import in_virtual_time, society_in_memory
from smartsan.model.announcements import AnnouncementFields
from smartsan.model.recommendations import Query
from smartsan.model.scenario import CitySettings, Scenario
from smartsan.model.times import HOUR
from smartsan.platform.ontology import Named
from smartsan.platform.role import Role


def shown_share(home, key, service):
    """Of the receivers who have not been there, the share with it in their top 10."""
    city, now = home.city, home.view.now()
    slot, receivers = city.services.find(service), home.host.agents[INFLUENCE].board[key].receipts
    lists = [
        home.ranker.recommend(Query(user=user, time=now))
        for user in receivers
        if not city.log.has_visited(city.people.find(user), slot)
    ]
    return np.mean([service in [item.id for item in items] for items in lists]) if lists else np.nan


async def measure(people):
    scenario, rows = Scenario(seed=2, city=CitySettings(people=people)), {}
    async with society_in_memory(scenario) as home:
        admin = Role(home.host, "benchmark")
        await admin.start()
        await asyncio.sleep(4 * HOUR / scenario.city.speed)
        services = home.city.services
        open_now = np.flatnonzero(services.available(np.arange(services.size), home.view.now()))
        examples = {services.details[slot].category: services.ids[slot] for slot in open_now}
        for category, service in examples.items():
            for way, tags in (("to everybody", ()), ("aimed by tag", (category,))):
                news = AnnouncementFields(service=service, text="Open day", tags=tags)
                key = Named(id=(await admin.ask(INFLUENCE, ANNOUNCE, news)).id)
                while (report := await admin.ask(INFLUENCE, REPORT, key)).state == "spreading":
                    await asyncio.sleep(0.01)
                row = {"interested_in_city": report.interested, **dict(report.diffusion)}
                row |= {f"flooding_{name}": value for name, value in report.flooding}
                row["in_top_10"] = shown_share(home, key.id, service)
                rows.setdefault(way, []).append(row)
                await admin.ask(INFLUENCE, WITHDRAW, key)
    means = {
        way: {name: round(float(np.nanmean([row[name] for row in runs])), 2) for name in runs[0]}
        for way, runs in rows.items()
    }
    return {"people": people, "announcements": len(examples), "results": means}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    measured = in_virtual_time(measure(60 if arguments.quick else 300))
    print(json.dumps(measured, indent=None if arguments.json else 2))
