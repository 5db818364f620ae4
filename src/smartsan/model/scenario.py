"""A scenario: the simulated city, if there is one, and every setting of the society."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from smartsan.model.base import Model, Tag, Unit
from smartsan.model.communities import LiveCommunitySettings
from smartsan.model.devices import DeviceSettings
from smartsan.model.influence import InfluenceSettings
from smartsan.model.parameters import Parameters
from smartsan.model.positions import Latitude, Longitude
from smartsan.model.times import Duration, Instant
from smartsan.model.web import WebSettings


class CitySettings(Model):
    simulated: bool = Field(True, description="False is the same as --empty")
    people: int = Field(60, ge=0, le=100_000, description="How many people are simulated")
    places: int = Field(120, ge=1, le=100_000, description="How many places are generated")
    objects: tuple[Path, ...] = Field((), description="Files of real places to use instead")
    lat: Latitude = Field(39.4699, description="The centre of a generated city")
    lon: Longitude = Field(-0.3763, description="The centre of a generated city")
    radius_m: float = Field(2500, gt=0, le=100_000, description="The size of a generated city")
    speed: float = Field(60, gt=0, le=3600, description="The city's seconds in one real second")
    start: Instant | None = Field(None, description="By default 11:00, by the sun, on 2027-01-04")
    stay: Duration = Field(5400, description="A person's mean stay at a place, in the city's time")
    follow: Unit = Field(0.7, description="How often a person follows advice")
    rate: Unit = Field(0.6, description="How often a person rates a visit")


class AgentSettings(Model):
    profile_period: Duration = Field(10, description="How soon a changed profile goes to the DF")
    advice_period: Duration = Field(60, description="The least time between unasked advice")


class NetworkSettings(Model):
    delay: Annotated[Duration | None, Field(description="A message's mean delay")] = None
    loss: float = Field(0, ge=0, lt=1, description="The share of messages that are lost")


class Scenario(Parameters):
    name: Tag = Field(
        "demo", description="A data folder belongs to one name, seed and set of files"
    )
    seed: int = Field(1, ge=0, description="Decides the city and all that its people do")
    city: CitySettings = Field(default_factory=CitySettings)
    agents: AgentSettings = Field(default_factory=AgentSettings)
    network: NetworkSettings = Field(default_factory=NetworkSettings)
    devices: DeviceSettings = Field(default_factory=DeviceSettings)
    communities: LiveCommunitySettings = Field(default_factory=LiveCommunitySettings)
    influence: InfluenceSettings = Field(default_factory=InfluenceSettings)
    web: WebSettings = Field(default_factory=WebSettings)

    def identity(self) -> str:
        """What a store remembers of its scenario. Other settings may change between runs."""
        if not self.city.simulated:
            return "a real city (--empty)"
        files = ", ".join(sorted(path.name for path in self.city.objects))
        return f"the simulated city {self.name!r} (seed {self.seed}{', ' * bool(files)}{files})"
