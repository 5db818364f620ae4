"""One XMPP login that keeps itself connected, to whichever of its addresses answers."""

import asyncio
import contextlib
import ipaddress
import itertools
import ssl
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from slixmpp import ClientXMPP
from slixmpp.exceptions import IqError, IqTimeout
from slixmpp.xmlstream.handler import Callback
from slixmpp.xmlstream.matcher import MatchXPath
from spade.message import Message

from smartsan.model.errors import InputError
from smartsan.platform.events import EventLog
from smartsan.platform.sealing import PREFIX, derive

PING = "smartsan:ping"
PING_EVERY = 0.5
MISSED_PINGS = 6
"""Counted, not timed, so that a pause of this process is not blamed on the server."""
LOGIN_SECONDS = 3.0
RETRY_SECONDS = 0.25
REFUSALS = 5
REFUSED = "the password was refused"


@dataclass(frozen=True)
class Server:
    addresses: tuple[tuple[str, int], ...]
    domain: str
    ca: Path | None = None

    @classmethod
    def at(
        cls, addresses: tuple[tuple[str, int], ...], domain: str | None, ca: Path | None
    ) -> "Server":
        first = addresses[0][0]
        return cls(addresses, domain or ("localhost" if _is_loopback(first) else first), ca)

    def tls(self, address: str) -> ssl.SSLContext:
        if _is_loopback(address) and self.ca is None:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
            return context
        return ssl.create_default_context(cafile=self.ca)


def _is_loopback(address: str) -> bool:
    try:
        return ipaddress.ip_address(address).is_loopback
    except ValueError:
        return address == "localhost"


class Connection:
    def __init__(self, server: Server, account: str, secret: str, log: EventLog) -> None:
        self.server, self.account, self.log = server, account, log
        self.jid = f"{account}@{server.domain}"
        self.on_frame: Callable[[str], None] = lambda text: None
        self.on_message: Callable[[Message], None] = lambda message: None
        self.on_connect: Callable[[], None] = lambda: None
        self._password = derive(secret, f"password {account}").hex()
        self._client: ClientXMPP | None = None
        self._missed = 0

    @property
    def connected(self) -> bool:
        return self._client is not None

    def send_text(self, account: str, text: str) -> None:
        """`text` must need no escaping. While there is no connection it is dropped."""
        client = self._client
        if client is not None and client.transport and not client.transport.is_closing():
            to = f"{account}@{self.server.domain}"
            stanza = f"<message to='{to}' type='chat'><body>{text}</body></message>"
            client.transport.write(stanza.encode())

    def send_message(self, message: Message) -> None:
        if self._client is not None:
            message.sender = self._client.boundjid
            message.prepare(self._client).send()

    async def run(self) -> None:
        said, refusals, patience = "", 0, LOGIN_SECONDS
        for address, port in itertools.cycle(self.server.addresses):
            ended = await self._session(address, port, patience)
            refusals = refusals + 1 if ended == REFUSED else 0
            patience = min(patience + 1, 30) if ended == "no login in time" else LOGIN_SECONDS
            if refusals >= REFUSALS:
                raise InputError(
                    f"{address}:{port} refuses the account {self.jid}: allow in-band registration,"
                    " and remove the account if another society or person made it"
                )
            if ended != said:
                text = f"{self.account} waits for the XMPP server at {address}:{port}: {ended}"
                self.log.event("waiting", self.account, text, cause=ended)
                said = ended
            await asyncio.sleep(RETRY_SECONDS / len(self.server.addresses))

    async def _session(self, address: str, port: int, patience: float) -> str:
        """Log in and stay until the connection ends. Returns why it did."""
        client = self._new_client(address)
        loop = asyncio.get_running_loop()
        ended: asyncio.Future[str] = loop.create_future()

        def end(cause: str, error: object = None) -> None:
            if isinstance(error, ssl.SSLCertVerificationError):
                cause = f"its certificate is not trusted ({error.verify_message}); see --xmpp-ca"
            if not ended.done():
                ended.set_result(cause)

        def only_encrypted(step: Callable[[ClientXMPP], Any]) -> Callable[[object], Any]:
            """Else whoever strips the offer of TLS from the stream would be given the password."""

            async def guarded(_: object) -> None:
                encrypted = client.transport and client.transport.get_extra_info("ssl_object")
                if encrypted:
                    await step(client)
                else:
                    end("it does not offer TLS")

            return guarded

        client.add_event_handler("connection_failed", partial(end, "nothing answers there"))
        client.add_event_handler("failed_all_auth", partial(end, REFUSED))
        client.add_event_handler("disconnected", partial(end, "the connection was closed"))
        client.add_event_handler("register", only_encrypted(self._register))
        client.add_event_handler("session_start", only_encrypted(self._begin))
        client.connect(address, port)
        self._missed = 0
        try:
            while not ended.done():
                await asyncio.wait([ended], timeout=PING_EVERY)
                self._missed += 1
                if self._client is None and self._missed * PING_EVERY > patience:
                    return "no login in time"
                if self._client is not None and self._missed > MISSED_PINGS:
                    return "it stopped answering"
                if self._missed > 1:
                    self.send_text(self.account, PING)
            return ended.result()
        finally:
            self._client = None
            client.cancel_connection_attempt()
            client.abort()
            if client._run_out_filters is not None:
                client._run_out_filters.cancel()

    def _new_client(self, address: str) -> ClientXMPP:
        client = ClientXMPP(
            f"{self.jid}/host", self._password, ssl_context=self.server.tls(address)
        )
        client.enable_direct_tls = False
        client.register_plugin("xep_0077")
        client.remove_handler("IM")
        client.remove_handler("IMError")
        client.register_handler(
            Callback("smartsan", MatchXPath("{jabber:client}message"), self._stanza)
        )
        return client

    async def _register(self, client: ClientXMPP) -> None:
        iq = client.make_iq_set()
        iq["register"]["username"], iq["register"]["password"] = self.account, self._password
        with contextlib.suppress(IqError, IqTimeout):  # it usually exists; the login will tell
            await iq.send(timeout=30)  # type: ignore[no-untyped-call]

    async def _begin(self, client: ClientXMPP) -> None:
        client.send_raw("<presence/>")
        self._client, self._missed = client, 0
        self.on_connect()

    def _stanza(self, stanza: Any) -> None:
        self._missed = 0
        text = stanza.xml.findtext("{jabber:client}body") or ""
        if text == PING or stanza.xml.get("type") == "error":
            return
        if text.startswith(PREFIX):
            self.on_frame(text)
        else:
            self.on_message(Message.from_node(stanza))  # type: ignore[arg-type]
