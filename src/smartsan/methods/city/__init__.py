"""A host's view of the city. Live agents and the replay rank from the same class."""

from smartsan.methods.city.view import City

__all__ = ["City"]
