"""SPADE's own XMPP server, pyjabber, with everything but the client port on loopback turned off."""

import asyncio
import datetime
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import pyjabber.server
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from loguru import logger
from pyjabber.db.database import DB
from pyjabber.features.presence.PresenceFeature import Presence
from pyjabber.network.ConnectionManager import ConnectionManager
from pyjabber.network.protocols.XMLProtocol import XMLProtocol
from pyjabber.queues.QueueManager import QueueName, get_queue
from pyjabber.server_parameters import Parameters

DOMAIN = "localhost"
LOOPBACK = "127.0.0.1"
MAX_UNPARSED = 1_000_000


class _BoundedProtocol(XMLProtocol):
    """pyjabber has no limit on a stanza's size, and never forgets a connection that was lost."""

    since_last_end = 0
    _xml_parser: Any
    _timeout_monitor: Any

    def connection_lost(self, exc: Exception | None) -> None:
        connections: Any = ConnectionManager()
        presence: Any = Presence()
        client = connections._peerList.pop(self._peer, None)
        if jid := client.jid if client else connections._orphan_jids.pop(self._peer, None):
            online = presence._online_status.pop(jid.bare(), [])
            if rest := [entry for entry in online if entry[0] != jid.resource]:
                presence._online_status[jid.bare()] = rest
        self._xml_parser.getContentHandler().cancel_queue_bridge()
        self._timeout_monitor.cancel()

    def data_received(self, data: bytes) -> None:
        ends = b"</message>" in data or b"</iq>" in data or b"<presence" in data
        self.since_last_end = 0 if ends else self.since_last_end + len(data)
        if self.since_last_end > MAX_UNPARSED:
            self.transport.close()
        else:
            super().data_received(data)  # type: ignore[no-untyped-call]


async def serve(folder: Path, port: int) -> None:
    """pyjabber's own `start` also opens a LAN address, a server port and an admin page."""
    folder.mkdir(0o700, exist_ok=True)
    logger.remove()
    _make_certificate(folder)
    parameters: Any = Parameters(
        host=DOMAIN,
        database_path=str(folder / "accounts.db"),
        cert_path=str(folder),
        message_persistence=False,
    )
    with (
        patch.object(pyjabber.server, "setup_query_local_ip", lambda: LOOPBACK),
        patch.object(pyjabber.server, "ProcessPoolExecutor", ThreadPoolExecutor),
    ):
        pyjabber.server.Server(parameters)  # sets the configuration that all of its parts read
    await DB.setup_database()
    await Presence().get_all_pending_presence()
    listener = await asyncio.get_running_loop().create_server(
        partial(_BoundedProtocol, "jabber:client", parameters.connection_timeout), LOOPBACK, port
    )
    async with listener:
        await asyncio.gather(_discard(QueueName.MESSAGES), _discard(QueueName.CONNECTIONS))


async def _discard(queue: QueueName) -> None:
    """In place of the workers that would dial other servers."""
    while True:
        await get_queue(queue).get()


def _make_certificate(folder: Path) -> None:
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, DOMAIN)])
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    certificate = x509.CertificateBuilder(
        name, name, key.public_key(), x509.random_serial_number(), now - day, now + 3650 * day
    ).add_extension(x509.SubjectAlternativeName([x509.DNSName(DOMAIN)]), critical=False)
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    (folder / f"{DOMAIN}_key.pem").write_bytes(private)
    (folder / f"{DOMAIN}_cert.pem").write_bytes(
        certificate.sign(key, hashes.SHA256()).public_bytes(pem)
    )
