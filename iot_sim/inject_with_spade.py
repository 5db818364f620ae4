"""Inject a bike dock from a stock SPADE agent with a login of its own, and report it busy.

Usage: python iot_sim/inject_with_spade.py [--at=LAT,LON] [--domain localhost] [--port 5222]
SMARTSAN_TOKEN is the admin's token or the dock's own; by default it is read from the data folder.
"""

import argparse
import json
import os
import secrets
import sys
from pathlib import Path

import spade
from spade.message import Message

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("--at", default="47.7990,13.0440", help="written --at=LAT,LON")
parser.add_argument("--domain", default=os.environ.get("SMARTSAN_XMPP_DOMAIN", "localhost"))
parser.add_argument("--port", type=int, default=os.environ.get("SMARTSAN_XMPP_PORT", 5222))
options = parser.parse_args()
lat, lon = map(float, options.at.split(","))
dock = {
    "id": "bike-dock",
    "name": "Bike dock",
    "category": "bicycle_rental",
    "lat": lat,
    "lon": lon,
}
admin_token = Path(os.environ.get("SMARTSAN_DATA", ".smartsan"), "admin-token")
given_token = os.environ.get("SMARTSAN_TOKEN") or admin_token.read_text().strip()


class Announce(spade.behaviour.OneShotBehaviour):
    async def run(self):
        registered = await self.request("ams", "register", {"object": dock}, given_token)
        # Only the first registration answers with the object's own token.
        token = registered.get("token") or given_token
        changed = await self.request("df", "modify", {"id": dock["id"], "state": "busy"}, token)
        print(f"{changed['name']} is listed, and {changed['state']}")

    async def request(self, agent, action, body, token):
        message = Message(f"{agent}@{options.domain}", body=json.dumps(body))
        message.set_metadata("performative", "request")
        message.set_metadata("ontology", "smartsan")
        message.set_metadata("action", action)
        message.set_metadata("token", token)
        message.set_metadata("reply-with", action)
        await self.send(message)
        answer = await self.receive(timeout=30)
        if not answer or answer.get_metadata("performative") != "inform":
            raise RuntimeError(f"{action} failed: {answer.body if answer else 'no answer'}")
        return json.loads(answer.body)


announce = Announce()


async def main():
    jid = f"dock-{secrets.token_hex(4)}@{options.domain}"
    # SPADE does not check the server's certificate by default, which is safe only on this machine.
    agent = spade.agent.Agent(jid, secrets.token_hex(), options.port, options.domain != "localhost")
    await agent.start(auto_register=True)
    agent.add_behaviour(announce)
    await announce.join()


# `spade.run` logs an exception and returns, so the behaviour says how it went.
spade.run(main())
sys.exit(0 if announce.is_done() and not announce.exit_code else 1)
