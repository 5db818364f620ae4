"""The settings of influence and diffusion."""

import math
from typing import Self

from pydantic import Field, ValidationError, model_validator

from smartsan.model.base import Model, Unit
from smartsan.model.errors import InputError, explain

RAT1, RAT2 = 0.4, 0.5
HALF_DISTANCE_M = 1_000_000.0
"""Equation 1 divides a distance in kilometres by 1000."""
MAX_SEEDS = 1000


class CriteriaWeights(Model):
    """α, β, γ and ω of equation 6."""

    space: Unit = 0.20
    content_trust: Unit = 0.45
    opinion: Unit = 0.20
    demographics: Unit = 0.15

    @model_validator(mode="after")
    def _add_up(self) -> Self:
        if not math.isclose(sum(self.model_dump().values()), 1, abs_tol=1e-6):
            raise ValueError("the four weights must add up to 1")
        return self


class InfluenceSettings(Model):
    weights: CriteriaWeights = Field(default_factory=CriteriaWeights)
    half_distance_m: float = Field(
        HALF_DISTANCE_M, gt=0, description="The distance at which closeness in space halves"
    )
    top: int = Field(5, ge=1, le=MAX_SEEDS, description="K: the users who seed an announcement")
    rat1: Unit = Field(RAT1, description="RAT1: the least influence that a seed needs on a friend")
    rat2: Unit = Field(RAT2, description="RAT2: the least summed probability at later steps")
    uninterested: Unit = Field(
        0, description="The share of influence that news with tags has on people with other tastes"
    )


def parse_weights(text: str) -> CriteriaWeights:
    """The weights in `0.2,0.45,0.2,0.15`."""
    names, parts = list(CriteriaWeights.model_fields), text.split(",")
    if len(parts) != len(names):
        raise InputError(f"weights: give four numbers with commas between: {', '.join(names)}")
    try:
        return CriteriaWeights.model_validate(dict(zip(names, parts, strict=True)))
    except ValidationError as error:
        raise InputError(f"weights: {explain(error)}") from None
