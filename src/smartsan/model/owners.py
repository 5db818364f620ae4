"""Users and objects have separate id spaces. An *owner* names either: `user:ann`, `object:ann`."""

from typing import Literal, cast

Kind = Literal["user", "object"]
USER_PREFIX = "user:"


def user_owner(user: str) -> str:
    return f"{USER_PREFIX}{user}"


def object_owner(thing: str) -> str:
    return f"object:{thing}"


def split_owner(owner: str) -> tuple[Kind, str]:
    kind, _, name = owner.partition(":")
    return cast(Kind, kind), name
