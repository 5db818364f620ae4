"""What a sensor's message says about its object."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from smartsan.formats.cells import shown
from smartsan.formats.entries import entry_of, parse_json
from smartsan.formats.objects import Feed
from smartsan.formats.text import decode
from smartsan.model.base import MAX_ID

MAX_PAYLOAD = 65_536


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
    fields = Feed().fields_of(entry_of(record, name))
    fields.pop("id", None)
    if record.get("state") is not None and "state" not in fields:
        raise ValueError(f"the state {shown(record['state'])} is not open, busy, closed or offline")
    return News(name, token.strip() if token else None, fields, live=not retained)
