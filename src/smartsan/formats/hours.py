"""Opening hours as mappers type them."""

import re
from functools import lru_cache

from smartsan.model.base import MAX_TEXT
from smartsan.model.hours import check_hours

_DAYS = {
    "Mo": "mo|mon|monday",
    "Tu": "tu|tue|tues|tuesday|di",
    "We": "we|wed|wednesday|mi",
    "Th": "th|thu|thur|thurs|thursday|do",
    "Fr": "fr|fri|friday",
    "Sa": "sa|sat|saturday",
    "Su": "su|sun|sunday|so",
}
_REPAIRS = (
    *((rf"(?i)\b(?:{spellings})\b\.?", day) for day, spellings in _DAYS.items()),
    (r"\s*[-–—]\s*", "-"),
    (r"\b(\d\d?)\.(\d\d)\b", r"\1:\2"),
    (rf"\b({'|'.join(_DAYS)}|PH):", r"\1 "),
    (r"\s*,\s+", ","),
    (r"(?<=\d),(?=[A-Z])", ", "),
    (r"\s+", " "),
)


@lru_cache(maxsize=4096)
def readable_hours(text: str) -> str | None:
    """`text` in OpenStreetMap's syntax, with slips of spelling put right, or None."""
    if len(text) > MAX_TEXT:
        return None
    if _is_valid(text):
        return text
    for slip, correct in _REPAIRS:
        text = re.sub(slip, correct, text)
    text = text.strip(" ;,")
    return text if len(text) <= MAX_TEXT and _is_valid(text) else None


def _is_valid(text: str) -> bool:
    try:
        return bool(check_hours(text))
    except ValueError:
        return False
