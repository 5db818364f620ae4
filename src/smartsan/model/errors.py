"""The error for input that a user can correct. It imports nothing, so any command can catch it."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class InputError(ValueError):
    """Bad input. The message names the file, the line or field, and the cause."""


def explain(error: "ValidationError", most: int = 5) -> str:
    """One line that names each bad field and its cause, and never repeats a value."""
    causes = []
    for found in error.errors(include_url=False, include_input=False)[:most]:
        cause = "unknown key" if found["type"] == "extra_forbidden" else found["msg"]
        field = ".".join(map(str, found["loc"]))
        causes.append(f"{field}: " * bool(field) + cause.removeprefix("Value error, "))
    if error.error_count() > most:
        causes.append(f"and {error.error_count() - most} more")
    return "; ".join(causes)
