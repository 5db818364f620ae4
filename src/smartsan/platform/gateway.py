"""Lets agents with a login of their own take part, in SPADE's usual wire format."""

import asyncio
import contextlib
from xml.sax.saxutils import escape

from slixmpp import InvalidJID
from spade.message import Message

from smartsan.platform import fipa, names
from smartsan.platform.connection import Connection
from smartsan.platform.doorkeeper import Doorkeeper
from smartsan.platform.fipa import ADMIN, PRINCIPAL, RETURN_ADDRESS, Failure
from smartsan.platform.host import Host
from smartsan.platform.spade_internals import Envelope, metadata_of

MAX_STANZA = 200_000
MAX_FIELD = 1024
MAX_AT_ONCE = 2000
_PASSED_ON = ("performative", "protocol", "action", "conversation-id")
_ASKING = ("request", "query-ref", "inform")


class Gateway(Doorkeeper):
    def __init__(self, host: Host, connections: list[Connection]) -> None:
        super().__init__(host, "gateway")
        self.connections = connections
        self.working: set[asyncio.Task[None]] = set()

    async def setup(self) -> None:
        for connection in self.connections:
            connection.on_message = lambda message, via=connection: self.take(via, message)  # type: ignore[misc]
        self.host.to_outside = self.pass_out

    def take(self, via: Connection, message: Message) -> None:
        metadata = metadata_of(message)
        is_answer = "in-reply-to" in metadata or metadata.get("performative") in fipa.FAILURES
        if is_answer or not (metadata or message.body) or message.empty_sender():
            return  # answering an answer could go on for ever
        if len(self.working) >= MAX_AT_ONCE:
            self.fail(via, message, Failure("busy", "the host has too many requests"))
            return
        task = self.loop.create_task(self.forward(via, message))
        self.working.add(task)
        task.add_done_callback(self.working.discard)

    async def forward(self, via: Connection, message: Message) -> None:
        try:
            answer = await self.host.request(await self.admit(via, message))
            self.answer(via, message, "inform", answer)
        except Failure as failure:
            self.fail(via, message, failure)

    async def admit(self, via: Connection, message: Message) -> Envelope:
        """Only known fields are passed on, so nothing that hosts set can be claimed."""
        given, body = metadata_of(message), message.body or ""
        if len(body) > MAX_STANZA or any(len(value) > MAX_FIELD for value in given.values()):
            raise Failure(
                "too-large", f"a body may have {MAX_STANZA} characters, a field {MAX_FIELD}"
            )
        if given.get("ontology") != fipa.ONTOLOGY or given.get("performative") not in _ASKING:
            expected = f"ontology {fipa.ONTOLOGY!r} and a performative among {', '.join(_ASKING)}"
            raise Failure("not-understood", f"the metadata must have {expected}")
        principal = await self.identify(given.get("token"))
        receiver = names.from_node(given.get("receiver", via.account))
        if "/" in receiver and principal not in (ADMIN, names.owner_of(receiver)):
            raise Failure("forbidden", "this token may only reach its owner's agents")
        if "@" in receiver.partition("/")[0] or "@" in self.host.locate(receiver):
            raise Failure("forbidden", "that agent takes no messages through a host")
        metadata = {key: given[key] for key in _PASSED_ON if key in given}
        metadata |= {"ontology": fipa.ONTOLOGY, PRINCIPAL: principal}
        metadata[RETURN_ADDRESS] = message.sender.bare
        return Envelope(receiver, self.name, body, metadata)

    def fail(self, via: Connection, request: Message, failure: Failure) -> None:
        self.answer(via, request, failure.performative, failure.body())

    def answer(self, via: Connection, request: Message, performative: str, body: str) -> None:
        asked = {key: value[:MAX_FIELD] for key, value in metadata_of(request).items()}
        metadata = fipa.reply_metadata(asked, performative)
        metadata["in-reply-to"] = metadata["in-reply-to"] or "-"  # SPADE drops empty fields
        if len(body) > MAX_STANZA // 4 and len(_as_xml(body).encode()) > MAX_STANZA:
            self.fail(via, request, Failure("too-large", "the answer is too long; ask for less"))
            return
        thread = request.thread and request.thread[:MAX_FIELD]
        via.send_message(Message(request.sender, None, _as_text(body), thread, metadata))

    def pass_out(self, jid: str, message: Envelope) -> None:
        """Outside agents are told things, but never asked: they may be away for long."""
        if "reply-with" in message.metadata:
            self.host.bounce(message, "not-understood", "that agent runs outside the society")
        elif len(_as_xml(message.content).encode()) <= MAX_STANZA:
            metadata = {key: message.metadata[key] for key in _PASSED_ON if key in message.metadata}
            metadata["ontology"] = fipa.ONTOLOGY
            with contextlib.suppress(InvalidJID):
                plain = Message(jid, None, _as_text(message.content), None, metadata)
                self.connections[0].send_message(plain)


def _as_text(body: str) -> str:
    """JSON escapes control characters, but not these two, which XML forbids as well."""
    return body.replace("\ufffe", "\\ufffe").replace("\uffff", "\\uffff")


def _as_xml(body: str) -> str:
    return escape(_as_text(body), {'"': "&quot;", "'": "&apos;"})
