"""Generates a city's places: districts, each with a character, and believable things in them."""

import math
from random import Random
from typing import NamedTuple

from smartsan.model.positions import EARTH_RADIUS_M
from smartsan.model.scenario import CitySettings
from smartsan.model.services import CityObject


class Trade(NamedTuple):
    category: str
    share: int
    nouns: tuple[str, ...]
    tags: tuple[str, ...]
    hours: str | None


TRADES = (
    Trade(
        "cafe", 5, ("Café", "Roastery", "Tea Room"), ("coffee", "cake", "terrace"), "07:00-21:00"
    ),
    Trade(
        "restaurant",
        6,
        ("Kitchen", "Grill", "Bistro", "Canteen"),
        ("tapas", "vegan", "seafood", "pizza", "noodles"),
        "11:00-24:00",
    ),
    Trade(
        "bar",
        3,
        ("Tavern", "Wine Bar", "Taproom"),
        ("wine", "live music", "terrace"),
        "12:00-04:00",
    ),
    Trade("museum", 2, ("Museum", "Gallery"), ("art", "history", "science"), "Tu-Su 10:00-19:00"),
    Trade("park", 2, ("Park", "Gardens"), ("playground", "running", "picnic"), None),
    Trade(
        "theatre", 1, ("Theatre", "Cinema", "Hall"), ("film", "drama", "live music"), "16:00-24:00"
    ),
    Trade("shop", 3, ("Market", "Books", "Bakery"), ("local", "gifts", "crafts"), "09:00-20:00"),
    Trade("sport", 2, ("Pool", "Gym", "Climbing Wall"), ("fitness", "running"), "06:00-22:00"),
    Trade("library", 1, ("Library", "Reading Room"), ("books", "study"), "Mo-Sa 09:00-21:00"),
    Trade("bike_station", 2, ("Bike Station",), ("cycling",), None),
)
NAMESAKES = (
    "Orange Tree",
    "Old Mill",
    "Harbour",
    "Silk Street",
    "Lantern",
    "Almond",
    "North Gate",
    "Riverside",
    "Blue Tile",
    "Clock Tower",
    "Saffron",
    "Fig Leaf",
    "Tramway",
    "Copper",
    "Lighthouse",
    "Jasmine",
    "Windmill",
    "Cypress",
    "Swallow",
    "Sundial",
)
PLACES_PER_DISTRICT = 30


def shifted(lat: float, lon: float, east_m: float, north_m: float) -> tuple[float, float]:
    lat = max(-89.0, min(89.0, lat + math.degrees(north_m / EARTH_RADIUS_M)))
    lon += math.degrees(east_m / (EARTH_RADIUS_M * math.cos(math.radians(lat))))
    return round(lat, 6), round((lon + 180) % 360 - 180, 6)


def generate_places(settings: CitySettings, seed: int) -> list[CityObject]:
    random = Random(f"places {seed}")
    count = math.ceil(settings.places / PLACES_PER_DISTRICT)
    districts = []
    for number in range(count):  # a sunflower's spiral, which fills a disc evenly
        angle, out = 2.4 * number, settings.radius_m * math.sqrt(number / count)
        character = [trade.share * random.uniform(0.3, 2) for trade in TRADES]
        districts.append((out * math.cos(angle), out * math.sin(angle), character))
    spread = settings.radius_m / (4 * math.sqrt(count))
    places, taken = [], dict[str, int]()
    for number in range(settings.places):
        east, north, character = districts[number % count]
        trade = random.choices(TRADES, character)[0]
        name = f"{random.choice(NAMESAKES)} {random.choice(trade.nouns)}"
        taken[name] = taken.get(name, 0) + 1
        lat, lon = shifted(
            settings.lat, settings.lon, random.gauss(east, spread), random.gauss(north, spread)
        )
        place = CityObject(
            id=f"{trade.category}-{number + 1}",
            name=name if taken[name] == 1 else f"{name} {taken[name]}",
            lat=lat,
            lon=lon,
            category=trade.category,
            tags=tuple(random.sample(trade.tags, min(2, len(trade.tags)))),
            opening_hours=trade.hours,
        )
        places.append(place)
    return places
