"""The settings of the dashboard and the phone page."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from smartsan.model.base import Model, Text

_SERVER = re.compile(r"https?://[A-Za-z0-9.-]+(:[0-9]+)?(?=/)")


def _tile_address(address: str) -> str:
    if not (_SERVER.match(address) and all(part in address for part in ("{z}", "{x}", "{y}"))):
        raise ValueError("write it like https://tiles.example.org/{z}/{x}/{y}.png, with no {s}")
    return address


class WebSettings(Model):
    tiles: Annotated[Text, AfterValidator(_tile_address)] | None = Field(
        None, description="Map tiles, as an address with {z}, {x} and {y}; by default none"
    )
    attribution: Text = Field("", description="The credit that is shown on the tiles")
    max_zoom: int = Field(19, ge=0, le=22, description="The deepest level that has tiles")

    def tile_server(self) -> str:
        """The scheme, host and port of the tiles, or nothing."""
        found = _SERVER.match(self.tiles or "")
        return found[0] if found else ""
