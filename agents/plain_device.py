"""A stock SPADE agent that joins a running society as a user's device, and prints its advice.

Usage: python agents/plain_device.py USER LAT LON [XMPP_PORT]
SMARTSAN_TOKEN is that user's token or the admin's; by default it is read from the data folder.
SMARTSAN_XMPP_DOMAIN names a server on another machine, and SSL_CERT_FILE its certificate.
"""

import json
import logging
import os
import secrets
import sys
from pathlib import Path

import spade

if len(sys.argv) not in (4, 5):
    sys.exit(__doc__)
user, lat, lon, port = [*sys.argv[1:], os.environ.get("SMARTSAN_XMPP_PORT", 5222)][:4]
domain = os.environ.get("SMARTSAN_XMPP_DOMAIN", "localhost")
admin_token = Path(os.environ.get("SMARTSAN_DATA", ".smartsan"), "admin-token")
token = os.environ.get("SMARTSAN_TOKEN") or admin_token.read_text()
FIPA = {"performative": "request", "ontology": "smartsan", "reply-with": "me", "token": token}


class Join(spade.behaviour.OneShotBehaviour):
    async def ask(self, receiver, action, body):
        fields = FIPA | {"receiver": receiver.replace("%", "%25"), "action": action}
        await self.send(spade.message.Message(f"ams@{domain}", None, json.dumps(body), "", fields))
        reply = await self.receive(timeout=30)
        if reply and reply.get_metadata("performative") == "inform":
            return json.loads(reply.body)
        self.kill(f"{action} failed: {reply.body if reply else 'no answer'}")

    async def run(self):
        me = {"id": user, "lat": lat, "lon": lon, "interests": ["museum", "cafe"]}
        if await self.ask("ams", "register", {"user": me, "here": True, "lease_s": 60}):
            advice = await self.ask(f"recommender/{user}", "recommend", {"user": user})
            for item in advice["items"] if advice else []:
                print(f"{item['name']}: {'; '.join(item['reasons'])}")


async def main():
    jid, verify = f"{secrets.token_hex(6)}@{domain}", domain != "localhost"
    agent = spade.agent.Agent(jid, secrets.token_hex(), int(port), verify)
    await agent.start(auto_register=True)
    agent.add_behaviour(join, spade.template.Template(metadata={"in-reply-to": "me"}))
    await join.join()


# The advice is also pushed to a device, and SPADE warns of each message that no behaviour takes.
logging.getLogger("spade.Agent").setLevel(logging.ERROR)
join = Join()
spade.run(main())  # it logs an exception and returns, so the behaviour says how it went
sys.exit(join.exit_code if join.agent else 1)
