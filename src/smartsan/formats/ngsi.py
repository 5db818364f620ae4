"""FIWARE entities, NGSI v2 and NGSI-LD, in key-values or normalised form, as plain properties."""

import re
from typing import Any

# The codes that Smart Data Models uses for beaches and museums.
_FACTUAL = {"113": "beach", "311": "museum"}
_GENERIC_TYPES = {"point_of_interest", "device", "thing"}
_PAYLOAD_KEYS = ("value", "@value", "object", "languageMap", "vocab", "json")


def is_entity(record: dict[str, Any]) -> bool:
    """Every entity has an id and a type. So may a row of any other list, but with lat and lon."""
    named = ("id" in record or "@id" in record) and ("type" in record or "@type" in record)
    return named and not any(
        isinstance(record.get(key), str | int | float) for key in ("lat", "latitude")
    )


def flatten(entity: dict[str, Any]) -> tuple[dict[str, Any], str]:
    """The entity's attributes without their wrapping, and the category that its type implies."""
    plain = {_short(name): _value(value) for name, value in entity.items()}
    kind = plain.pop("type")
    kind = _short(str(kind[0] if isinstance(kind, list) and kind else kind))
    kind = re.sub("(?<=[a-z])(?=[A-Z])", "_", kind).lower()
    listed = plain.pop("category", None) or plain.pop("deviceCategory", None)
    # Of a car park or a shop, `category` lists qualities: "underground", "public".
    if isinstance(listed, list) and kind not in _GENERIC_TYPES:
        plain.setdefault("tags", listed)
    elif listed:
        words = listed if isinstance(listed, list) else [listed]
        plain["category"] = [_FACTUAL.get(str(word), word) for word in words]
    if "controlledProperty" in plain:
        plain.setdefault("tags", plain["controlledProperty"])
    if "deletedAt" in plain:
        plain["state"] = "offline"
    return plain, kind


def _short(name: str) -> str:
    """NGSI-LD spells a name out as a URI when no context shortens it."""
    return re.split("[/#]", name)[-1].lstrip("@")


def _value(attribute: Any) -> Any:
    if isinstance(attribute, list) and attribute and _is_wrapped(attribute[0]):
        attribute = attribute[0]  # several instances of one attribute, told apart by datasetId
    while _is_wrapped(attribute):
        kind = attribute.get("type")
        attribute = next(attribute[key] for key in _PAYLOAD_KEYS if key in attribute)
        if kind in ("geo:line", "geo:polygon", "geo:box") and isinstance(attribute, list):
            ring = [str(pair).split(",")[::-1] for pair in attribute]
            if kind == "geo:polygon":
                return {"type": "Polygon", "coordinates": [ring]}
            return {"type": "LineString", "coordinates": ring}
    return None if attribute == "urn:ngsi-ld:null" else attribute


def _is_wrapped(value: Any) -> bool:
    return isinstance(value, dict) and any(key in value for key in _PAYLOAD_KEYS)
