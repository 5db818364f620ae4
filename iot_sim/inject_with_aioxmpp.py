"""Inject an air-quality sensor with aioxmpp, an XMPP client that shares no code with the society.

Usage: python iot_sim/inject_with_aioxmpp.py [--at=LAT,LON] [--xmpp HOST:PORT] [--ca FILE]
It needs the `aioxmpp` extra, and Prosody or ejabberd: the embedded server does not do for it.
SMARTSAN_TOKEN is the admin's token or the sensor's own; by default it is read from the data folder.
"""

import argparse
import asyncio
import json
import logging
import os
import secrets
import sys
from pathlib import Path

if sys.version_info >= (3, 13):
    sys.exit("aioxmpp needs Python 3.11 or 3.12; the other two scripts run on this one")

import aioxmpp
import aioxmpp.connector
import aioxmpp.forms
import aioxmpp.ibr
from cryptography import x509

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("--at", default="47.7990,13.0440", help="written --at=LAT,LON")
parser.add_argument("--xmpp", default="localhost:5222", metavar="HOST:PORT")
parser.add_argument("--domain", default=os.environ.get("SMARTSAN_XMPP_DOMAIN", "localhost"))
parser.add_argument("--ca", help="the certificate to trust for the server")
options = parser.parse_args()
lat, lon = map(float, options.at.split(","))
sensor = {
    "id": "air-sensor",
    "name": "Air sensor",
    "category": "air_quality",
    "lat": lat,
    "lon": lon,
}
admin_token = Path(os.environ.get("SMARTSAN_DATA", ".smartsan"), "admin-token")
token = os.environ.get("SMARTSAN_TOKEN") or admin_token.read_text().strip()


def fipa_request(to, action, body):
    """SPADE's wire format: the FIPA fields travel in a data form (XEP-0004) beside the body."""
    fields = {"performative": "request", "ontology": "smartsan", "action": action}
    fields |= {"token": token, "reply-with": action}
    form = aioxmpp.forms.Data(aioxmpp.forms.DataType.FORM)
    form.title = "spade:x:metadata"
    form.fields.extend(aioxmpp.forms.Field(var=key, values=[text]) for key, text in fields.items())
    message = aioxmpp.Message(aioxmpp.MessageType.CHAT, to=to)
    message.body[None] = json.dumps(body)
    message.xep0004_data.append(form)
    return message


class Verifier(aioxmpp.security_layer.PKIXCertificateVerifier):
    """aioxmpp's own check of the server's name calls a method that pyOpenSSL has removed."""

    def setup_context(self, context, transport):
        super().setup_context(context, transport)
        if options.ca:
            context.load_verify_locations(options.ca)

    def verify_callback(self, connection, certificate, error, depth, trusted):
        if not trusted or depth > 0:
            return trusted
        extensions = certificate.to_cryptography().extensions
        names = extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        return options.domain in names.get_values_for_type(x509.DNSName)


async def main():
    jid = aioxmpp.JID(f"sensor-{secrets.token_hex(4)}", options.domain, None)
    password = secrets.token_hex()
    host, port = options.xmpp.rsplit(":", 1)
    connector = aioxmpp.connector.STARTTLSConnector()
    security = aioxmpp.make_security_layer(password)._replace(certificate_verifier_factory=Verifier)

    # An account is made on a stream of its own, before any login.
    _, stream, _ = await connector.connect(
        asyncio.get_running_loop(), security, jid.domain, host, int(port), 30, logging.getLogger()
    )
    await aioxmpp.ibr.register(stream, aioxmpp.ibr.Query(jid.localpart, password))
    await stream.close_and_wait()

    client = aioxmpp.PresenceManagedClient(
        jid, security, override_peer=[(host, int(port), connector)]
    )
    answers = asyncio.Queue()
    dispatcher = client.summon(aioxmpp.dispatcher.SimpleMessageDispatcher)
    dispatcher.register_callback(None, None, answers.put_nowait)
    async with client.connected():
        await client.send(
            fipa_request(jid.replace(localpart="ams"), "register", {"object": sensor})
        )
        answer = await asyncio.wait_for(answers.get(), 30)
    fields = {field.var: field.values[0] for form in answer.xep0004_data for field in form.fields}
    if fields.get("performative") != "inform":
        return f"register failed: {answer.error or answer.body.any()}"
    print(f"{sensor['name']} is listed")


sys.exit(asyncio.run(main()))
