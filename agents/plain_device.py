"""A stock SPADE agent that joins a running society as a user's device, and prints its advice.

Usage: python agents/plain_device.py USER LAT LON [XMPP_PORT]
SMARTSAN_TOKEN is that user's token or the admin's; by default it is read from `.smartsan`.
"""

import json
import os
import secrets
import sys
from pathlib import Path

import spade

user, lat, lon, port = [*sys.argv[1:], os.environ.get("SMARTSAN_XMPP_PORT", 5222)][:4]
token = os.environ.get("SMARTSAN_TOKEN") or Path(".smartsan/admin-token").read_text()
FIPA = {"performative": "request", "ontology": "smartsan", "reply-with": "me", "token": token}


class Join(spade.behaviour.OneShotBehaviour):
    async def ask(self, receiver, action, body):
        fields = FIPA | {"receiver": receiver, "action": action}
        await self.send(spade.message.Message("ams@localhost", None, json.dumps(body), "", fields))
        reply = await self.receive(timeout=30)
        if reply is None or reply.get_metadata("performative") != "inform":
            sys.exit(f"{action} failed: {reply.body if reply else 'no answer'}")
        return json.loads(reply.body)

    async def run(self):
        me = {"id": user, "lat": float(lat), "lon": float(lon), "interests": ["museum", "cafe"]}
        await self.ask("ams", "register", {"user": me, "here": True, "lease_s": 60})
        for item in (await self.ask(f"recommender/{user}", "recommend", {"user": user}))["items"]:
            print(f"{item['name']}: {'; '.join(item['reasons'])}")


async def main():
    agent = spade.agent.Agent(f"{secrets.token_hex(6)}@localhost", secrets.token_hex(), int(port))
    await agent.start(auto_register=True)
    agent.add_behaviour(join := Join(), spade.template.Template(metadata={"in-reply-to": "me"}))
    await join.join()


spade.run(main())
