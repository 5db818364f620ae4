"""What to evaluate: one replay of contacts, or a whole experiment."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, JsonValue, model_validator

from smartsan.model.base import Id, Model, Tag, Text, Unit
from smartsan.model.devices import Radio
from smartsan.model.times import DAY, Duration

Seed = Annotated[int, Field(ge=0, lt=2**63)]


class Mobility(Model):
    """Contacts made up by a mobility model, in place of a trace."""

    model: Literal["working-day", "hcmm", "random-waypoint"]
    people: Annotated[int, Field(ge=2, le=20_000)] = 200
    duration: Annotated[Duration, Field(le=60 * DAY)] = DAY
    side_m: Annotated[float, Field(ge=10, le=200_000)] | None = None
    range_m: Annotated[float, Field(gt=0, le=500)] = 10.0
    kiosks: Annotated[int, Field(ge=0, le=2000)] = 0
    buses: Annotated[int, Field(ge=0, le=2000)] = 0


class Replay(Radio):
    """The contacts, the users' data, and the rules of one evaluation of device methods."""

    trace: Path | None = None
    mobility: Mobility | None = None
    carriers: tuple[Id, ...] = ()
    """Nodes of the trace that are objects."""
    ratings: Path | None = None
    trust: Path | None = None
    tags: Path | None = None
    preferences: Literal["synthetic"] | Path | None = Field(None, union_mode="left_to_right")
    attackers: Annotated[int, Field(ge=0)] = 0
    fakes: Annotated[int, Field(ge=1, le=1000)] = 20
    """The false profiles of each attacker, who shows one at a contact."""
    cut: Unit = 0.0
    """The share of the contacts that break off, at a random point of their budget."""
    known_at_start: Unit = 0.5
    checkpoints: Annotated[int, Field(ge=1, le=1000)] = 20
    judged: Annotated[int, Field(ge=1)] = 400
    """The most devices that are questioned. All of them exchange."""
    rows: Literal["test", "validation"] = "test"

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if (self.trace is None) == (self.mobility is None):
            raise ValueError("give either a trace or a mobility model")
        if not (self.ratings or self.tags or self.preferences):
            raise ValueError("give ratings, tags or preferences")
        if self.attackers and not self.preferences:
            raise ValueError("attackers fake preferences, so give preferences")
        return self


class PlacesSetup(Model):
    data: Path
    settings: Path | None = None
    n: Annotated[int, Field(ge=1, le=1000)] = 10
    split: Unit = 0.8


class RatingsSetup(Model):
    train: Path
    test: Path
    trust: Path | None = None
    settings: Path | None = None


class PeopleSetup(Model):
    friends: Path
    visits: Path | None = None


class TagsSetup(Model):
    tags: Path


class MethodChoice(Model):
    """A method and its settings. A list of values is swept."""

    model_config = ConfigDict(extra="allow")

    name: Tag


def _named(value: Any) -> Any:
    return {"name": value} if isinstance(value, str) else value


class Study(Model):
    """Its other keys are those of the evaluation, and `sweep` lists values to try for them."""

    model_config = ConfigDict(extra="allow")

    name: Tag
    about: Text = ""
    evaluate: Literal["contacts", "places", "ratings", "people", "tags"] = "contacts"
    methods: Annotated[
        tuple[Annotated[MethodChoice, BeforeValidator(_named)], ...], Field(min_length=1)
    ]
    sweep: dict[Tag, Annotated[list[JsonValue], Field(min_length=1)]] = {}


class Experiment(Model):
    title: Text = "Experiment"
    about: Text = ""
    seeds: Annotated[tuple[Seed, ...], Field(min_length=1)] = (1,)
    study: Annotated[tuple[Study, ...], Field(min_length=1)]

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        if len({study.name for study in self.study}) < len(self.study):
            raise ValueError("two studies have the same name")
        if len(set(self.seeds)) < len(self.seeds):
            raise ValueError("a seed is repeated")
        return self
