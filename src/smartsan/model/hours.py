"""OpenStreetMap's `opening_hours`, read in the time zone and with the holidays of the place."""

import math
from datetime import datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

import opening_hours


@lru_cache(maxsize=4096)
def check_hours(expression: str) -> str:
    if not opening_hours.validate(expression):
        raise ValueError("not in OpenStreetMap's opening_hours syntax, such as 'Mo-Fr 09:00-17:00'")
    return expression


def open_until(expression: str, lat: float, lon: float, time: float) -> tuple[bool, float]:
    """Whether the place may be open at `time`, and until when that answer holds."""
    start = datetime.fromtimestamp(math.floor(time), ZoneInfo("UTC"))
    hours = opening_hours.OpeningHours(expression, coords=(lat, lon))
    for _, end, state, _ in hours.intervals(start, start + timedelta(days=1)):
        return state != opening_hours.State.CLOSED, end.timestamp() if end else math.inf
    return True, time
