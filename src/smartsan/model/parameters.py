"""The settings of trust, group formation and ranking. Each is a section of a scenario file."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from smartsan.model.base import Model, Tag, Unit
from smartsan.model.times import Duration

Count = Annotated[int, Field(ge=1, le=1000)]


class TrustSettings(Model):
    omega: Unit = Field(0.7, description="ω: reliability against reputation, unless a user sets it")
    prior: Unit = Field(0.5, description="The reputation of an agent that has had no feedback")
    prior_weight: float = Field(3, ge=0, description="How many pieces of feedback the prior is")
    propagation: Literal["none", "tidal", "mole"] = Field(
        "none", description="Infer reliability between strangers by TidalTrust or MoleTrust"
    )


class GroupSettings(Model):
    period: Duration = Field(5, description="T: the time between a social agent's searches")
    n_max: Count = Field(8, description="N_MAX: the groups that an agent weighs, its own included")
    xi: Duration = Field(30, description="ξ: the age at which a cached group profile is refreshed")
    chi: Unit = Field(0.3, description="χ: the least mean trust in a group that an agent accepts")
    max_groups: int = Field(2, ge=0, le=100, description="The most groups that one agent joins")
    k_max: Count = Field(12, description="K_MAX: the most users in a group")
    max_objects: int = Field(8, ge=0, le=1000, description="The most objects in a group")
    profile_age: Duration = Field(
        30, description="The age at which an admin refreshes a member's profile"
    )
    pi: Unit = Field(0.3, description="π: the least mean trust that a group needs in a member")
    full_refuses: bool = Field(
        False, description="A full group refuses everyone, instead of keeping its best K_MAX"
    )
    compactness: Unit = Field(
        0.4, description="Weight of profile similarity against trust in rankings; 0 is the paper"
    )
    reach_m: float = Field(1500, gt=0, description="How far from a group's centre one may join it")
    margin: Unit = Field(0.05, description="How much better a newcomer must be to displace another")

    @model_validator(mode="after")
    def _own_groups_fit(self) -> Self:
        if self.n_max < self.max_groups:
            raise ValueError("n_max must be at least max_groups")
        return self


class RankerSettings(Model):
    method: Tag = Field("default", description="The method used when a request names none")
    psi: Unit = Field(0.3, description="ψ: similarity against opinions in equations 3 and 4")
    public_visits: bool = Field(
        False, description="Check-ins are published, so any method may follow anyone's visits"
    )
    methods: dict[str, dict[str, Any]] = Field({}, description="Settings, by method name")
    plugins: dict[Tag, str] = Field({}, description='Your own methods: name = "module:Class"')


class Parameters(Model):
    trust: TrustSettings = Field(default_factory=TrustSettings)
    groups: GroupSettings = Field(default_factory=GroupSettings)
    ranker: RankerSettings = Field(default_factory=RankerSettings)
