"""Services, and the IoT objects that provide them."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from smartsan.model.base import Id, Model, Tag, Tags, Text
from smartsan.model.hours import check_hours
from smartsan.model.positions import Latitude, Longitude

State = Literal["open", "busy", "closed", "offline"]
Lease = Annotated[float, Field(gt=0, le=10 * 365 * 86400)]


class Service(Model):
    """Something to recommend. Its id is unique in the city, whoever provides it."""

    id: Id
    name: Text | None = None
    category: Tag | None = None
    tags: Tags = ()


Services = Annotated[tuple[Service, ...], Field(max_length=256)]


class ObjectFields(Model):
    name: Text | None = None
    lat: Latitude
    lon: Longitude
    category: Tag | None = None
    tags: Tags = ()
    services: Services = ()
    state: State = "open"
    opening_hours: Annotated[Text, AfterValidator(check_hours)] | None = None
    lease_s: Lease | None = None


class CityObject(ObjectFields):
    id: Id

    def offered(self) -> tuple[Service, ...]:
        """Its services, filled in from the object. With none listed it offers one, under its id."""
        return tuple(
            Service.model_construct(
                id=service.id,
                name=service.name or self.name,
                category=service.category or self.category,
                tags=service.tags or self.tags,
            )
            for service in self.services or (self,)
        )
