"""What a sensor's message says about its object."""

from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import unquote

from smartsan.formats.cells import shown
from smartsan.formats.columns import plain
from smartsan.formats.entries import entry_of, parse_json
from smartsan.formats.objects import Feed
from smartsan.formats.text import decode
from smartsan.model.base import MAX_ID

MAX_PAYLOAD = 65_536
_TELEMETRY = {"type", "kind", "typ", "tipo", "x", "y", "hours", "brand", "title", "label", "tag"}
"""Headings of a table of places, which a sensor uses for its message's type or its readings."""


@dataclass(frozen=True)
class News:
    id: str
    token: str | None
    fields: dict[str, Any]
    live: bool
    """False for a message that the broker retained, which shows no sign of life."""

    def after(self, earlier: "News") -> "News":
        """Both in one, as if they had been applied in turn."""
        fields = dict(earlier.fields)
        if self.live and fields.get("state") == "offline":
            del fields["state"]
        return News(self.id, self.token, fields | self.fields, self.live or earlier.live)


def read_news(levels: str, payload: bytes, retained: bool) -> News:
    """`levels` is the topic's end: `ID` for a JSON object, `ID/FIELD` for one plain value."""
    name, _, field = levels.partition("/")
    name = unquote(name)
    if not 0 < len(name) <= MAX_ID:
        raise ValueError(f"the topic needs an object's id of 1 to {MAX_ID} characters")
    if len(payload) > MAX_PAYLOAD:
        raise ValueError(f"a message may have {MAX_PAYLOAD:,} bytes")
    text = decode(payload, "the message").strip()
    record = (
        parse_json(text, "the message") if text[:1] == "{" else {field or "state": text.strip('"')}
    )
    token = record.pop("token", None)
    if token is not None and not (
        isinstance(token, str) and token.isascii() and token.isprintable()
    ):
        raise ValueError("the token holds characters that no token has")
    entry = entry_of(record, name)
    values = {key: v for key, v in entry.properties.items() if plain(key) not in _TELEMETRY}
    read = Feed().fields_of(replace(entry, properties=values))
    fields = {key: value for key, value in read.items() if key != "id" and value is not None}
    if (fields.get("lat"), fields.get("lon")) == (0, 0):  # a GPS receiver that has no fix yet
        del fields["lat"], fields["lon"]
    if record.get("state") is not None and "state" not in fields:
        raise ValueError(f"the state {shown(record['state'])} is not open, busy, closed or offline")
    return News(name, token.strip() if token else None, fields, live=not retained)
