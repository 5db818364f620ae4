"""The settings of influence and diffusion."""

import math
from typing import Self

from pydantic import ValidationError, model_validator

from smartsan.model.base import Model, Unit
from smartsan.model.errors import InputError, explain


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


def parse_weights(text: str) -> CriteriaWeights:
    """The weights in `0.2,0.45,0.2,0.15`."""
    names, parts = list(CriteriaWeights.model_fields), text.split(",")
    if len(parts) != len(names):
        raise InputError(f"weights: give four numbers with commas between: {', '.join(names)}")
    try:
        return CriteriaWeights.model_validate(dict(zip(names, parts, strict=True)))
    except ValidationError as error:
        raise InputError(f"weights: {explain(error)}") from None
