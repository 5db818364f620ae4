"""Settings of the methods that run on devices, and of the radio between them."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, JsonValue

from smartsan.model.base import MAX_TAGS, Model, Tag, Unit
from smartsan.model.times import HOUR, Duration

Bytes = Annotated[int, Field(gt=0)]


SLOTS = ("night", "morning", "afternoon", "evening")
"""Six hours each, from midnight."""

LiveMethod = Literal[
    "trust-gossip",
    "oppcf",
    "mobhinter",
    "mobhinter-own",
    "mobhinter-neighbours",
    "mobhinter-met",
    "differs",
    "pearson-cf",
    "locpref",
    "locpref-ind",
    "ice-habit",
    "habit",
    "p-pliers",
    "tag-expansion",
    "link-cf",
]


def _known_slots(sharing: dict[str, bool]) -> dict[str, bool]:
    for context in sharing:
        if "/" in context and context.rpartition("/")[2].strip().casefold() not in SLOTS:
            raise ValueError(f"after a slash comes one of {', '.join(SLOTS)}")
    return sharing


Sharing = Annotated[dict[Tag, bool], Field(max_length=MAX_TAGS), AfterValidator(_known_slots)]
"""By `category/slot`, or by `category` for the whole day."""


class Radio(Model):
    """What a contact can carry, and what a device can hold."""

    bytes_per_s: float = Field(2000, gt=0, description="What a contact carries, both ways together")
    contact_bytes: Bytes = Field(200_000, description="The most that one meeting carries")
    memory_bytes: Bytes | None = Field(None, description="The most of others' data on a device")
    repeat: Duration = Field(HOUR, ge=1, description="How soon devices in range meet again")

    def budget(self, seconds: float) -> int:
        return int(min(self.bytes_per_s * seconds, self.contact_bytes))


class DeviceSettings(Radio):
    """A scenario's `[devices]`."""

    methods: tuple[LiveMethod, ...] | None = Field(
        None, description="What a device runs unless its user chooses; by default, by city size"
    )
    settings: dict[LiveMethod, dict[str, JsonValue]] = Field({}, description="By method")
    memory_bytes: Bytes | None = Field(100_000, description="Others' data, for each method")
    advice_period: Duration = Field(300, description="The least time between a device's own lists")
    range_m: float = Field(20, gt=0, le=500, description="How far a simulated device reaches")
    kiosks: int = Field(3, ge=0, le=2000, description="Simulated places that carry data")
    buses: int = Field(0, ge=0, le=2000, description="Simulated buses that carry data")


class MethodSettings(Model):
    """What every method's settings build on."""


class Forwarding(MethodSettings):
    exchange: Literal["own", "all"] = "all"
    """Whether a device hands on only its user's data, or all that it knows."""


class OppCFSettings(MethodSettings):
    together_s: Annotated[float, Field(ge=0)] = 0.0
    """Time spent together, in all, that makes a neighbour."""


class MobHinterSettings(MethodSettings):
    exchange: Literal["own", "neighbours", "met", "all"] = "all"
    delta: Unit = 0.3
    """Ratings agree when they differ by at most this share of the scale."""
    theta: Unit = 0.3


class DiffersSettings(Forwarding):
    exchange: Literal["own", "all"] = "own"
    alpha: Unit = 0.05
    """A mass-like user's greatest mean deviation, as a share of the scale."""


class LocPrefSettings(Forwarding):
    reputation: Literal["received", "met", "off"] = "received"
    """What is counted: each time a profile is received, or each time its owner is met."""


class IceHabitSettings(Forwarding):
    k: Annotated[int, Field(ge=0, le=1000)] = 5


class PliersSettings(Forwarding):
    lam: Unit = 0.5


class TrustGossipSettings(MethodSettings):
    damping: Annotated[float, Field(gt=0)] = 3.0
    """Ratings' worth of belief that a bias is 0 and that a reputation is average."""
    shrinkage: Annotated[float, Field(gt=0)] = 20.0
    """Shared ratings' worth of belief in declared trust, or in none."""
    doubt: Annotated[float, Field(gt=0)] = 3.0
    """Added to the sum of trust that divides the sources' opinions."""
    growth: Annotated[float, Field(ge=0)] = 0.5
    """A source of middling trust is fetched second-hand once its log has grown by this share."""
    allowance: Annotated[float, Field(gt=0)] = 15.0
    """Bytes a contact that may go on summaries that bring nothing."""
