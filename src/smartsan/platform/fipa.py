"""FIPA messages with pydantic bodies: an action, its request, its answer and its failure."""

from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

import orjson
from pydantic import BaseModel, ValidationError

from smartsan.model.base import Model
from smartsan.model.errors import explain

ONTOLOGY = "smartsan"
ADMIN = "admin"
PRINCIPAL = "on-behalf-of"
"""Set by a host on what comes from outside: `admin` or an owner. Absent between hosted agents."""
RETURN_ADDRESS = "return-address"
"""Set by a host on what an outside agent sent: where answers go. It proves nothing."""

Code = Literal[
    "not-understood",
    "invalid",
    "unauthorized",
    "forbidden",
    "not-found",
    "conflict",
    "too-large",
    "too-many",
    "busy",
    "unavailable",
    "storage",
    "internal",
]
_REFUSALS = ("unauthorized", "forbidden", "too-large", "too-many", "busy")
FAILURES = ("failure", "refuse", "not-understood")

Body = TypeVar("Body", bound=BaseModel)
Answer = TypeVar("Answer", bound=BaseModel)


class Nothing(Model):
    """The body of a message that needs none."""


NOTHING = Nothing()


class Failure(Exception):
    """Raised by a handler to answer with the reason, and by `ask` when such an answer comes."""

    def __init__(self, code: Code, reason: str) -> None:
        super().__init__(reason)
        self.code: Code = code
        self.reason = reason

    @property
    def passing(self) -> bool:
        """Whether the same request may succeed later."""
        return self.code in ("busy", "unavailable", "storage", "too-many")

    @property
    def performative(self) -> str:
        if self.code == "not-understood":
            return "not-understood"
        return "refuse" if self.code in _REFUSALS else "failure"

    def body(self) -> str:
        return orjson.dumps({"code": self.code, "reason": self.reason}).decode()


@dataclass(frozen=True)
class Action(Generic[Body, Answer]):
    """Something that an agent can be asked or told."""

    name: str
    body: type[Body]
    answer: type[Answer]
    performative: str = "request"

    def metadata(self) -> dict[str, str]:
        return {
            "performative": self.performative,
            "ontology": ONTOLOGY,
            "protocol": "fipa-query" if self.performative == "query-ref" else "fipa-request",
            "action": self.name,
        }

    def read(self, content: str) -> Body:
        try:
            return self.body.model_validate_json(content or "{}")
        except ValidationError as error:
            raise Failure("not-understood", explain(error)) from None


def write(body: BaseModel) -> str:
    """Unset fields stay unset, so that a receiver can tell them from defaults."""
    return body.__pydantic_serializer__.to_json(body, exclude_unset=True).decode()


def reply_metadata(request: dict[str, str], performative: str) -> dict[str, str]:
    reply = {"performative": performative, "ontology": ONTOLOGY}
    for key in ("protocol", "action", "conversation-id"):
        if key in request:
            reply[key] = request[key]
    reply["in-reply-to"] = request.get("reply-with", "")
    return reply


def require(principal: str | None, owner: str | None) -> None:
    """Refuse unless the request is the society's own, the admin's or `owner`'s."""
    if principal is not None and principal not in (ADMIN, owner):
        raise Failure("forbidden", "this token may only act for its owner")
