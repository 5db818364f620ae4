"""Plain SPADE behaviours on hosted agents, against the installed SPADE."""

import asyncio
import time
from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from slixmpp import JID
from spade.agent import Agent
from spade.behaviour import (
    CyclicBehaviour,
    FSMBehaviour,
    OneShotBehaviour,
    PeriodicBehaviour,
    State,
    TimeoutBehaviour,
)
from spade.message import Message
from spade.template import Template

import servers
from smartsan.iot_sim.simulation import in_virtual_time
from smartsan.platform import names
from smartsan.platform.connection import Connection, Server
from smartsan.platform.events import EventLog
from smartsan.platform.fipa import NOTHING, Action, Failure, Nothing
from smartsan.platform.host import Host
from smartsan.platform.link import Link
from smartsan.platform.role import Role
from smartsan.platform.spade_internals import MAILBOX_LIMIT, behaviours_on_clock
from smartsan.platform.view import View

WORK = Action("work", Nothing, Nothing)


def new_host():
    host = Host("here", View(EventLog(time.time)))
    host.log.sinks.append((events := []).append)
    return host, events


async def started(host, name, *behaviours):
    agent = Role(host, name)
    for behaviour in behaviours:
        agent.add_behaviour(*behaviour if isinstance(behaviour, tuple) else (behaviour,))
    await agent.start()
    return agent


class Collect(CyclicBehaviour):
    async def on_start(self):
        self.got = asyncio.Queue()

    async def run(self):
        self.got.put_nowait(await self.receive())


@given(st.text(st.characters(exclude_categories=["Cs"]), min_size=1, max_size=60))
def test_any_name_survives_being_a_jid(name):
    assert names.from_node(JID(names.to_jid(name)).node) == name


@pytest.mark.parametrize("far", [False, True], ids=["in one host", "over XMPP"])
async def test_a_message_is_a_copy_from_its_true_sender_near_or_far(far):
    with servers.prosody() as server:
        hosts, duties = {}, []
        for account in ("one", "two"):
            log = EventLog(time.time)
            where = Server((("127.0.0.1", server.port),), "localhost", server.ca)
            link = Link(Connection(where, account, "secret", log), "secret", ["one", "two"])
            hosts[account] = Host(account, View(log), link)
            duties.append(asyncio.create_task(link.connection.run()))
        while not all(host.link.living() for host in hosts.values()):
            [host.link.beat() for host in hosts.values()]
            await asyncio.sleep(0.05)
        there = "two" if far else "one"
        sender = await started(hosts["one"], "Ann & Bo@one", answers := Collect())
        receiver = await started(hosts[there], f"😀@{there}", inbox := Collect())
        await asyncio.sleep(0)
        body = "\0\x1b<&>" * 30_000
        message = Message(receiver.jid, "liar@society", body, "thread", {"k": "v"})
        await answers.send(message)
        message.set_metadata("k", "changed")
        got = await asyncio.wait_for(inbox.got.get(), 30)
        assert (got.body, got.thread, got.get_metadata("k")) == (body, "thread", "v")
        assert (got.sender, got.to) == (sender.jid, receiver.jid)
        await inbox.send(got.make_reply())
        assert (await asyncio.wait_for(answers.got.get(), 30)).sender == receiver.jid
        [duty.cancel() for duty in duties]
        await asyncio.gather(*duties, return_exceptions=True)


async def test_a_certificate_that_is_not_trusted_ends_the_login():
    with servers.prosody() as server, servers.prosody() as other:
        log = EventLog(time.time)
        log.sinks.append((events := []).append)
        wrong = Server((("127.0.0.1", server.port),), "localhost", other.ca)
        connection = Connection(wrong, "one", "secret", log)
        duty = asyncio.create_task(connection.run())
        while not any("certificate" in event["cause"] for event in events):
            assert not connection.connected
            await asyncio.sleep(0.05)
        duty.cancel()
        await asyncio.gather(duty, return_exceptions=True)


def test_certificates_are_checked_for_every_address_but_loopback():
    server = Server((), "example.org")
    checked = {a: server.tls(a).check_hostname for a in ("127.0.0.1", "localhost", "::1", "xmpp")}
    assert checked == {"127.0.0.1": False, "localhost": False, "::1": False, "xmpp": True}


def test_spades_kinds_of_behaviour_run_on_the_loops_clock():
    done = []

    def noting(kind, label):
        async def run(self):
            done.append((label, round(asyncio.get_running_loop().time())))
            if label == "first":
                self.set_next_state("second")

        return type(label, (kind,), {"run": run})

    async def main():
        loop, zero = asyncio.get_running_loop(), datetime(2027, 1, 1)
        with behaviours_on_clock(lambda: zero + timedelta(seconds=loop.time())):
            machine = FSMBehaviour()
            machine.add_state("first", noting(State, "first")(), initial=True)
            machine.add_state("second", noting(State, "second")())
            machine.add_transition("first", "second")
            once = noting(OneShotBehaviour, "once")()
            late = noting(TimeoutBehaviour, "late")(zero + timedelta(seconds=150))
            tick = noting(PeriodicBehaviour, "tick")(100)
            agent = await started(new_host()[0], "a", machine, once, late, tick)
            await once.join()
            await asyncio.sleep(250)
            assert isinstance(agent, Agent)
            assert agent.behaviours == [tick]
            await agent.stop()

    in_virtual_time(main())
    at_once = [("first", 0), ("once", 0), ("second", 0), ("tick", 0)]
    assert sorted(done) == sorted([*at_once, ("tick", 100), ("late", 150), ("tick", 200)])


def test_receive_keeps_each_of_its_timeouts():
    waited = []

    class Wait(OneShotBehaviour):
        async def run(self):
            for timeout in (50, 5, 70, 0):
                before = self.agent.loop.time()
                got = await self.receive(timeout)
                waited.append((got is not None, round(self.agent.loop.time() - before)))

    async def main():
        agent = await started(new_host()[0], "a", Wait())
        await asyncio.sleep(1)
        agent.tell("a", WORK, NOTHING)
        await asyncio.sleep(200)

    in_virtual_time(main())
    assert waited == [(True, 1), (False, 5), (False, 70), (False, 0)]


def test_a_behaviour_that_raises_is_logged_and_runs_again():
    class Flaky(CyclicBehaviour):
        runs = 0

        async def run(self):
            self.runs += 1
            if self.runs < 3:
                raise ValueError("ss_" + "s" * 43)
            self.kill(exit_code="recovered")

    async def main():
        host, events = new_host()
        await started(host, "a", flaky := Flaky())
        await flaky.join()
        assert flaky.exit_code == "recovered"
        assert [event["event"] for event in events] == ["error", "error"]
        assert "ss_s" not in str(events)

    in_virtual_time(main())


async def test_templates_choose_and_stop_wakes_a_blocked_receive():
    host, _ = new_host()
    work = Template(metadata={"action": "work"})
    wanted, other = Collect(), Collect()
    agent = await started(host, "a", (wanted, work), (other, ~work))
    agent.tell("a", WORK, NOTHING)
    await asyncio.sleep(0.01)
    assert (wanted.got.qsize(), other.got.qsize()) == (1, 0)
    await agent.stop()
    await wanted.join(5)
    assert not agent.is_alive()
    assert not agent.tasks


async def test_a_full_mailbox_refuses_and_an_unknown_action_is_not_understood():
    host, _ = new_host()
    agent, release = await started(host, "a"), asyncio.Event()
    agent.serve(WORK, lambda body, request: release.wait())
    with pytest.raises(Failure, match="no action 'other'") as failure:
        await agent.ask("a", Action("other", Nothing, Nothing), NOTHING)
    assert failure.value.performative == "not-understood"
    for _ in range(MAILBOX_LIMIT + 5):
        agent.tell("a", WORK, NOTHING)
    with pytest.raises(Failure, match="mailbox of a is full"):
        await agent.ask("a", WORK, NOTHING)
    assert agent.behaviours[0].mailbox_size() <= MAILBOX_LIMIT
    await agent.stop()
