"""The base of every model, and the small value types with their limits."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

MAX_ID = 256
MAX_TEXT = 1024
MAX_TAGS = 256
MAX_BATCH = 50_000


class Model(BaseModel):
    """Frozen, with no unknown keys and no NaN. An id given as a number is read as its text."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
    )


Id = Annotated[str, Field(min_length=1, max_length=MAX_ID)]
Text = Annotated[str, Field(max_length=MAX_TEXT)]
Tag = Annotated[str, Field(min_length=1, max_length=MAX_ID)]
Tags = Annotated[tuple[Tag, ...], Field(max_length=MAX_TAGS)]
Unit = Annotated[float, Field(ge=0, le=1)]
