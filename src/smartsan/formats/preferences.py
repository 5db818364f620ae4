"""Location-sharing preferences: would this user share their position at this place and time?"""

from pathlib import Path

from smartsan.formats.columns import CATEGORY, USER
from smartsan.formats.table import Column, read_table

_KIND = Column("kind", (*CATEGORY.spellings, "place type", "place", "location"))
_SLOT = Column("slot", ("time slot", "time of day", "period", "time"))
_SHARE = Column("share", ("shared", "shares", "preference", "decision"))
_ANSWERS = dict.fromkeys(("1", "1.0", "yes", "y", "true", "share"), 1) | dict.fromkeys(
    ("0", "0.0", "no", "n", "false", "hide"), 0
)


def read_preferences(path: Path) -> dict[str, dict[str, int]]:
    """For each user, 1 or 0 for each `kind/slot`. Of repeated rows the last one stays."""
    table = read_table(path, [USER, _KIND, _SLOT, _SHARE])
    preferences: dict[str, dict[str, int]] = {}
    rows = zip(*map(table.text, ("user", "kind", "slot", "share")), strict=True)
    for row, (user, kind, slot, share) in enumerate(rows):
        if share.lower() not in _ANSWERS:
            raise table.error(row, f"{table.heading('share')} must be yes or no, or 1 or 0")
        preferences.setdefault(user, {})[f"{kind}/{slot}".casefold()] = _ANSWERS[share.lower()]
    return preferences
