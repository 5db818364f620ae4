"""What the platform's agents have in common: they write through the ledger, and keep leases."""

import heapq
from collections.abc import Callable
from functools import partial

from smartsan.model.records import Lease
from smartsan.platform.ledger import Ledger, Transaction
from smartsan.platform.records import LEASE, pair
from smartsan.platform.role import Role

GRACE = 600.0
"""Nobody could renew while the platform was down, so its start gives a term, of at most this."""


class Keeper(Role):
    mailbox_limit = 50_000

    def __init__(self, ledger: Ledger, name: str) -> None:
        super().__init__(ledger.host, name)
        self.ledger, self.view = ledger, ledger.view

    def watch_leases(self, expire: Callable[[Transaction, str], bool]) -> None:
        """Call `expire(transaction, owner)` when one of this agent's leases runs out. It says
        whether that is news."""
        due: list[tuple[float, str]] = []

        started = self.view.wall()

        def ends(lease: Lease) -> float:
            return max(lease.expires, started + min(lease.seconds, GRACE))

        def rebuild() -> None:
            leases = self.view[LEASE].values()
            due[:] = sorted((ends(one), one.owner) for one in leases if one.holder == self.name)

        def note(_: Lease | None, lease: Lease | None) -> None:
            if lease is not None and lease.holder == self.name:
                heapq.heappush(due, (ends(lease), lease.owner))
                if len(due) > 2 * len(self.view[LEASE]) + 1000:  # renewals leave stale entries
                    rebuild()
                watcher.soon(min(lease.expires - self.view.wall(), 60))

        def end(owners: list[str], transaction: Transaction) -> list[str]:
            ended = []
            for owner in owners:
                lease = transaction.get(LEASE, pair(self.name, owner))
                if lease and ends(lease) <= self.view.wall() and expire(transaction, owner):
                    ended.append(owner)
            return ended

        async def end_leases() -> float | None:
            owners = []
            while due and due[0][0] <= self.view.wall():
                owners.append(heapq.heappop(due)[1])
            try:
                for owner in await self.ledger.write(partial(end, owners)) if owners else ():
                    self.log("lease_expired", f"the lease of {owner} ran out", owner=owner)
            except Exception:
                rebuild()
                raise
            return min(due[0][0] - self.view.wall(), 60) if due else None

        rebuild()
        watcher = self.repeat(end_leases)
        self.view.listen(LEASE, note)
