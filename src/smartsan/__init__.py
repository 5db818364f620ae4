"""A society of SPADE agents over XMPP that recommends city services."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from smartsan.model.errors import InputError, SocietyError

if TYPE_CHECKING:
    from smartsan.client import Client

__all__ = ["Client", "InputError", "SocietyError"]


def __getattr__(name: str) -> Any:
    """`Client` is imported when it is first used, so that commands start fast."""
    if name == "Client":
        return import_module("smartsan.client").Client
    raise AttributeError(f"module 'smartsan' has no attribute {name!r}")
