"""People: what they declare about themselves and about each other."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from smartsan.model.base import MAX_TAGS, Id, Model, Tag, Text, Unit
from smartsan.model.devices import LiveMethod, Sharing
from smartsan.model.services import Services


def _weighted(value: Any) -> Any:
    if isinstance(value, list | tuple) and all(isinstance(tag, str) for tag in value):
        return dict.fromkeys(value, 1.0)
    return value


Weights = Annotated[dict[Tag, Unit], Field(max_length=MAX_TAGS)]
Interests = Annotated[
    Weights, BeforeValidator(_weighted, json_schema_input_type=Weights | list[Tag])
]
"""Categories and tags, each with a weight from 0 to 1. A plain list gives each the weight 1."""


class UserFields(Model):
    name: Text | None = None
    interests: Interests = {}
    services: Services = ()
    omega: Unit | None = Field(None, description="Weight of reliability against reputation")
    demographics: Annotated[dict[Tag, Text], Field(max_length=64)] = {}
    suggestible: bool = Field(False, description="May be suggested to others as someone to trust")
    sharing: Sharing = Field(
        {}, description='Whether the device may share its location, by "category/part of the day"'
    )
    device_methods: Annotated[tuple[LiveMethod, ...], Field(max_length=16)] | None = Field(
        None, description="The methods that this user's device runs; by default the scenario's"
    )


class User(UserFields):
    id: Id


class Profile(Model):
    """The paper's P_u: what a user's device makes of their interests and behaviour."""

    user: Id
    features: Weights


class Trust(Model):
    """Declared, one-sided trust."""

    user: Id
    other: Id
    value: Unit
