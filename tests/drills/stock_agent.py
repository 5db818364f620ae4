"""An unchanged SPADE agent that sends or receives numbered messages, and prints each number.

usage: stock_agent.py sender|receiver XMPP_PORT
"""

import itertools
import sys

import spade
from spade.agent import Agent
from spade.behaviour import CyclicBehaviour, PeriodicBehaviour
from spade.message import Message

PERIOD_S = 0.02


class Send(PeriodicBehaviour):
    numbers = itertools.count()

    async def run(self):
        number = next(self.numbers)
        await self.send(Message(to="receiver@localhost", body=str(number)))
        print(number, flush=True)


class Receive(CyclicBehaviour):
    async def run(self):
        if message := await self.receive(timeout=60):
            print(message.body, flush=True)


async def main(role, port):
    agent = Agent(f"{role}@localhost", "only for this drill", port=int(port))
    agent.add_behaviour(Send(PERIOD_S) if role == "sender" else Receive())
    await agent.start()
    await spade.wait_until_finished(agent)


if __name__ == "__main__":
    spade.run(main(*sys.argv[1:]))
