"""Settings of the methods that run on devices, and of the radio between them."""

from typing import Annotated, Literal

from pydantic import Field

from smartsan.model.base import Model, Unit
from smartsan.model.times import HOUR, Duration

Bytes = Annotated[int, Field(gt=0)]


class Radio(Model):
    """What a contact can carry, and what a device can hold."""

    bytes_per_s: Annotated[float, Field(gt=0)] = 2000.0
    contact_bytes: Bytes = 200_000
    """The most that one meeting carries, both ways together."""
    memory_bytes: Bytes | None = None
    """The most that a device keeps of other people's data, for each method."""
    repeat: Annotated[Duration, Field(ge=1)] = HOUR
    """Devices that stay in range meet again after this long."""

    def budget(self, seconds: float) -> int:
        return int(min(self.bytes_per_s * seconds, self.contact_bytes))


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
