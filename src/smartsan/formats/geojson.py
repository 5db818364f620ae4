"""Objects, groups and recommendations as GeoJSON (RFC 7946)."""

from collections.abc import Iterable
from typing import Any, Literal

from pydantic import BaseModel


class Point(BaseModel):
    type: Literal["Point"] = "Point"
    coordinates: tuple[float, float]
    """Longitude, then latitude."""


class Feature(BaseModel):
    type: Literal["Feature"] = "Feature"
    id: str
    geometry: Point | None
    properties: dict[str, Any]


class FeatureCollection(BaseModel):
    type: Literal["FeatureCollection"] = "FeatureCollection"
    features: list[Feature]


def feature_collection(things: Iterable[BaseModel]) -> FeatureCollection:
    """Each thing's `lat` and `lon` become its point, and its other fields its properties."""
    features = []
    for thing in things:
        properties = thing.model_dump(mode="json")
        lat, lon = properties.pop("lat"), properties.pop("lon")
        point = None if lat is None or lon is None else Point(coordinates=(lon, lat))
        features.append(Feature(id=properties["id"], geometry=point, properties=properties))
    return FeatureCollection(features=features)
