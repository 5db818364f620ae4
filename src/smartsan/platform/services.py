"""Starts the platform's own agents, and keeps an eye on their store."""

import asyncio
import contextlib
from collections.abc import Callable

from smartsan.model.records import Note
from smartsan.platform.ams import AMS
from smartsan.platform.df import DF
from smartsan.platform.fipa import ADMIN, Failure
from smartsan.platform.group_repository import GroupRepository
from smartsan.platform.ledger import Ledger
from smartsan.platform.process import HostProcess
from smartsan.platform.records import NOTE
from smartsan.platform.store import StoreError

PROBE_EVERY = 1.0
STORE_SILENT_AFTER = 5.0


async def start_services(ledger: Ledger, keep_admin_token: Callable[[str], None]) -> AMS:
    ams = AMS(ledger, keep_admin_token)
    for agent in (ams, DF(ledger), GroupRepository(ledger)):
        await agent.start()
    return ams


async def become_platform(process: HostProcess) -> None:
    folder, ledger, loop = process.placement.folder, Ledger(process.host), process.host.loop
    ams = await start_services(ledger, lambda token: folder.write("admin-token", token))
    answered = -float("inf")

    async def probe() -> None:
        nonlocal answered
        while True:
            with contextlib.suppress(Failure, StoreError):
                await process.store.run(process.store.hold)
                if answered < 0:
                    await ams.set_token(ADMIN, folder.admin_token())
                if ledger.fault:
                    await ledger.write(lambda t: t.put(NOTE, Note(topic="probe", key="")))
                answered = loop.time()
            await asyncio.sleep(PROBE_EVERY)

    def fault() -> str | None:
        if ledger.fault:
            return f"the store cannot write: {ledger.fault}"
        return "the store does not answer" if loop.time() - answered > STORE_SILENT_AFTER else None

    process.fault = fault
    process.duties += [ledger.run(), probe()]
