"""The settings of context-aware communities."""

from typing import Annotated

from pydantic import Field

from smartsan.model.base import Id, Model, Unit
from smartsan.model.times import HOUR, Duration

MAX_K = 10_000


class CommunitySettings(Model):
    k: Annotated[int, Field(ge=2, le=MAX_K, description="Size of the cliques that percolate")] = 3
    threshold: Annotated[float, Field(ge=0)] | None = Field(
        None, description="A fixed weight from which a link is strong; by default automatic"
    )
    fraction: Annotated[float, Field(ge=0.5, le=1)] | None = Field(
        None, description="The share of strong links to hold; by default that of the first update"
    )
    tolerance: Unit = Field(0.05, description="How far that share may drift")
    lifetime: Duration = Field(5 * HOUR, description="How long a user passes on what they learn")
    lifetimes: dict[Id, Duration] = Field({}, description="The lifetimes of particular users")
    stay: Duration = Field(HOUR, description="How long a check-in lasts")
    first_hand: bool = Field(False, description="Only a user's own visits give influence")

    def lifetime_of(self, user: str) -> float:
        return self.lifetimes.get(user, self.lifetime)
