"""Instants and durations. Both are seconds inside, and text at the edges."""

import re
from datetime import UTC, date, datetime
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PlainSerializer, WithJsonSchema

from smartsan.model.errors import InputError

MINUTE, HOUR, DAY = 60.0, 3600.0, 86400.0
_UNITS = {"": 1.0, "ms": 0.001, "s": 1.0, "m": MINUTE, "min": MINUTE, "h": HOUR, "d": DAY}
_YEAR_2200 = 7_258_118_400


def parse_duration(text: str, needs_unit: bool = False) -> float:
    """The seconds in `90s`, `15m`, `5h` or `2d`. Where 5 may well mean hours, it `needs_unit`."""
    found = re.fullmatch(r"(\d{1,12}(?:\.\d+)?)\s*([a-z]*)", text.strip().lower())
    if not found or found[2] not in _UNITS or (needs_unit and not found[2]):
        raise InputError(f"{text!r} is not a duration; write it like 90s, 15m, 5h or 2d")
    return float(found[1]) * _UNITS[found[2]]


def iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")


def _instant(value: Any) -> Any:
    if isinstance(value, str):
        try:
            value = datetime.fromisoformat(value)
        except ValueError:
            raise ValueError("not an ISO 8601 time such as 2027-01-04T08:00:00Z") from None
    if type(value) is date:  # TOML has these
        value = datetime(value.year, value.month, value.day)
    if isinstance(value, datetime):
        return value.replace(tzinfo=value.tzinfo or UTC).timestamp()
    return value


Instant = Annotated[
    float,
    Field(ge=0, le=_YEAR_2200),
    BeforeValidator(_instant),
    PlainSerializer(iso, when_used="json"),
    WithJsonSchema({"type": "string", "format": "date-time"}),
]
"""Seconds since 1970. In JSON it is ISO 8601, and a time with no offset is UTC."""

Duration = Annotated[
    float,
    Field(gt=0),
    BeforeValidator(lambda v: parse_duration(v, needs_unit=True) if isinstance(v, str) else v),
]
