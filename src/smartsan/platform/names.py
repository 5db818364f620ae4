"""Agents' names, and the accounts of the hosts where they live.

A name is `role` or `role/id`. The id is the user's own text, so a name is no JID.
"""

import re
import zlib
from functools import lru_cache
from urllib.parse import unquote

from smartsan.model.owners import object_owner, split_owner, user_owner

AMS, DF, GROUPS = "ams", "df", "groups"
PLATFORM, IOT_SIM = "platform", "iot-sim"
CITY = "city"
"""The agent that runs the simulated city."""

HOSTED_DOMAIN = "society"
_OWNERS = {
    "device": user_owner,
    "social": user_owner,
    "recommender": user_owner,
    "object": object_owner,
    "object-social": object_owner,
}


def device(user: str) -> str:
    return f"device/{user}"


def recommender(user: str) -> str:
    return f"recommender/{user}"


def iot_object(thing: str) -> str:
    return f"object/{thing}"


def social(owner: str) -> str:
    kind, name = split_owner(owner)
    return f"social/{name}" if kind == "user" else f"object-social/{name}"


def agents_of(owner: str) -> list[str]:
    kind, name = split_owner(owner)
    others = [device(name), recommender(name)] if kind == "user" else [iot_object(name)]
    return [social(owner), *others]


def group_admin(group: str) -> str:
    return f"group/{group}"


def on_host(role: str, account: str) -> str:
    """The name of an agent that is pinned to one host, such as an HTTP front."""
    return f"{role}@{account}"


def owner_of(name: str) -> str | None:
    role, _, key = name.partition("/")
    return _OWNERS[role](key) if role in _OWNERS else None


def agents_account(index: int) -> str:
    return f"agents-{index}"


@lru_cache(maxsize=4096)
def usual_account(name: str, hosts: int) -> str:
    """Where an agent lives unless the AMS says otherwise. One owner's agents share a host."""
    role, _, key = name.partition("/")
    if key:
        return agents_account(zlib.crc32(key.encode()) % hosts)
    if role in (AMS, DF, GROUPS):
        return PLATFORM
    if role == CITY:
        return IOT_SIM
    return role.partition("@")[2] or agents_account(0)


def to_jid(name: str) -> str:
    """The JID under which plain SPADE behaviours know a hosted agent. It never leaves a host."""
    node = re.sub(r"[^a-z0-9._-]", lambda c: "%" + c[0].encode().hex("%"), name)
    return f"{node}@{HOSTED_DOMAIN}"


@lru_cache(maxsize=4096)
def from_node(node: str) -> str:
    return unquote(node)
