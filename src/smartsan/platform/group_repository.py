"""The Group Repository (the paper's GR): every group, with its centre, topic and members.

What it has committed is the truth about membership. Admins and members both read it back from
their host's view, so after a fault they cannot stay in disagreement.
"""

from smartsan.model.groups import Group
from smartsan.platform import names, ontology, writes
from smartsan.platform.fipa import Failure
from smartsan.platform.keeper import Keeper
from smartsan.platform.ledger import Ledger, Transaction
from smartsan.platform.nearby import Nearby
from smartsan.platform.ontology import Founding, GroupIds, Near, Regrouping
from smartsan.platform.records import GROUP
from smartsan.platform.spade_internals import Envelope


class GroupRepository(Keeper):
    def __init__(self, ledger: Ledger) -> None:
        super().__init__(ledger, names.GROUPS)
        self.nearby = Nearby()

    async def setup(self) -> None:
        for group in self.view[GROUP].values():
            self.index(None, group)
        self.view.listen(GROUP, self.index)
        self.serve(ontology.GROUPS_SEARCH, self.search)
        self.serve(ontology.GROUPS_REGISTER, self.register, concurrent=True)
        self.serve(ontology.GROUPS_MODIFY, self.modify, concurrent=True)

    def index(self, old: Group | None, new: Group | None) -> None:
        if new is not None:
            self.nearby.put(new.id, new.lat, new.lon)
        elif old is not None:
            self.nearby.remove(old.id)

    async def search(self, body: Near, request: Envelope) -> GroupIds:
        _, found = self.nearby.nearest(body.lat, body.lon, body.radius_m, body.limit)
        return GroupIds(ids=[group for _, group in found])

    async def register(self, body: Founding, request: Envelope) -> Group:
        def change(transaction: Transaction) -> Group:
            number = self.view.head + len(transaction.changes) + 1
            while transaction.get(GROUP, f"g{number}"):  # an imported store is numbered anew
                number += 1
            group = body.group.model_copy(update={"id": f"g{number}"})
            _check_newcomers(transaction, group.members, body.most_groups)
            transaction.put(GROUP, group)
            return group

        return await self.ledger.write(change)

    async def modify(self, body: Regrouping, request: Envelope) -> Group:
        """A group with no members is dissolved."""
        group = body.group

        def change(transaction: Transaction) -> None:
            if writes.existing(transaction, GROUP, group.id).members != body.before:
                raise Failure("conflict", "the group's members have just changed")
            newcomers = tuple(member for member in group.members if member not in body.before)
            for newcomer in newcomers if body.vacated else ():
                writes.leave_groups(transaction, newcomer, only=body.vacated)
            _check_newcomers(transaction, newcomers, body.most_groups)
            if group.members:
                transaction.put(GROUP, group)
            else:
                transaction.remove(GROUP, group.id)

        await self.ledger.write(change)
        return group


def _check_newcomers(transaction: Transaction, owners: tuple[str, ...], most_groups: int) -> None:
    for owner in owners:
        writes.existing_owner(transaction, owner)
        if len(transaction.groups_of(owner)) >= most_groups:
            raise Failure("conflict", "it is in as many groups as it may be")
