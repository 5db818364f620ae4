"""The errors that users see. This imports nothing heavy, so any command can catch them."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pydantic import ValidationError


class InputError(ValueError):
    """Bad input. The message names the file, the line or field, and the cause."""


class SocietyError(Exception):
    """A running society refused a request, or did not answer. `status` is HTTP's."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def missing_extra(what: str, extra: str) -> InputError:
    return InputError(f"{what} needs the {extra} extra: pip install 'smartsan[{extra}]'")


def explain(error: "ValidationError") -> str:
    return describe(error.errors(include_url=False, include_input=False))


def describe(errors: Sequence[Mapping[str, Any]], most: int = 5) -> str:
    """One line that names each bad field and its cause, and never repeats a value."""
    # pydantic also calls a list too short when its only fault is a bad item.
    with_bad_items = {tuple(e["loc"][:depth]) for e in errors for depth in range(len(e["loc"]))}
    errors = [
        e for e in errors if e["type"] != "too_short" or tuple(e["loc"]) not in with_bad_items
    ]
    causes = []
    for found in errors[:most]:
        cause = "unknown key" if found["type"] == "extra_forbidden" else found["msg"]
        field = ".".join(map(str, found["loc"]))
        causes.append(f"{field}: " * bool(field) + cause.removeprefix("Value error, "))
    if len(errors) > most:
        causes.append(f"and {len(errors) - most} more")
    return "; ".join(causes)
