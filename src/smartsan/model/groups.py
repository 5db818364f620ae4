"""A group of social agents, as the group repository records it."""

from smartsan.model.base import Id, Model, Tag
from smartsan.model.positions import Latitude, Longitude


class Group(Model):
    id: Id
    lat: Latitude
    lon: Longitude
    topic: Tag | None = None
    members: tuple[str, ...] = ()
    """Owners: `user:ann`, `object:kiosk`."""
