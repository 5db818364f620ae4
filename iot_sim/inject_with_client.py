"""Inject a kiosk and a person beside it over HTTP, and print what she is recommended.

Usage: python iot_sim/inject_with_client.py [--at=LAT,LON]
The society is found through SMARTSAN_URL and SMARTSAN_TOKEN, or else through `.smartsan`.
"""

import argparse

from smartsan import Client

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("--at", default="47.7990,13.0440", help="written --at=LAT,LON")
lat, lon = map(float, parser.parse_args().at.split(","))

with Client() as society:
    society.put_object("coffee-kiosk", lat, lon, name="Coffee kiosk", category="cafe")
    society.put_user("visitor", interests=["cafe"], lat=lat + 0.0002, lon=lon)
    for item in society.recommend("visitor", n=3):
        print(f"{item.name}: {'; '.join(item.reasons)}")
