"""The group admin a_g: admits, refuses and dismisses."""

import asyncio
import contextlib

from smartsan.agents import ontology
from smartsan.agents.ontology import Application, Decision, Dismissal
from smartsan.agents.residence import Resident
from smartsan.agents.review import Review
from smartsan.methods.groups import Verdict, review
from smartsan.methods.groups.reach import users_among
from smartsan.model.groups import Group
from smartsan.model.owners import split_owner
from smartsan.platform import names
from smartsan.platform.fipa import NOTHING, Failure, Nothing
from smartsan.platform.ontology import GROUPS_MODIFY, Regrouping
from smartsan.platform.spade_internals import Envelope

SLOWEST_REVIEW = 32
PROFILE_TIMEOUT = 2.0


class GroupAdmin(Resident):
    async def setup(self) -> None:
        self.deciding = asyncio.Lock()
        self.refreshed: dict[str, float] = {}
        self.serve(ontology.DESCRIBE_GROUP, self.describe)
        self.serve(ontology.JOIN, self.consider)
        self.serve(ontology.LEAVE, self.let_go)
        self.reviewing = Review(self, self.review_members, SLOWEST_REVIEW)

    @property
    def group(self) -> Group:
        if self.id not in self.home.city.groups:
            raise Failure("not-found", f"group {self.id} has dissolved")
        return self.home.city.groups[self.id]

    async def describe(self, body: Nothing, request: Envelope) -> Group:
        return self.group

    async def consider(self, application: Application, request: Envelope) -> Decision:
        """Section IV of the paper, on the group's side."""
        async with self.deciding:
            await self.refresh_profiles()
            verdict = review(self.home.city, self.group, names.owner_of(request.origin))
            await self.enact(verdict, application.instead_of)
        return Decision(admitted=verdict.admitted, reason=verdict.reason)

    async def let_go(self, body: Nothing, request: Envelope) -> None:
        async with self.deciding:
            leaver = names.owner_of(request.origin)
            rest = tuple(member for member in self.group.members if member != leaver)
            await self.enact(
                review(self.home.city, self.group.model_copy(update={"members": rest}))
            )

    async def review_members(self) -> bool:
        async with self.deciding:
            try:
                return await self.enact(review(self.home.city, self.group))
            except Failure as failure:
                if failure.passing:
                    raise
                return True  # the group changed meanwhile, so look again

    async def refresh_profiles(self) -> None:
        """Have members' devices bring the profiles at the DF up to date, where they are old."""
        now, age = self.loop.time(), self.home.scenario.groups.profile_age
        users = users_among(self.group.members)
        fresh = {u: at for u, at in self.refreshed.items() if u in users and at > now - age}
        stale = [user for user in users if user not in fresh]
        self.refreshed = fresh | dict.fromkeys(stale, now)
        await asyncio.gather(*map(self.refresh_profile, stale))

    async def refresh_profile(self, member: str) -> None:
        device = names.device(split_owner(member)[1])
        with contextlib.suppress(Failure):  # then the last known profile will do
            await self.ask(device, ontology.REFRESH_PROFILE, NOTHING, timeout=PROFILE_TIMEOUT)

    async def enact(self, verdict: Verdict, vacated: str | None = None) -> bool:
        """Members are told only what the repository has committed."""
        if verdict.group == self.group:
            return False
        change = Regrouping(
            group=verdict.group,
            before=self.group.members,
            vacated=vacated,
            most_groups=self.home.scenario.groups.max_groups,
        )
        await self.ask(names.GROUPS, GROUPS_MODIFY, change)
        for member, reason in verdict.dismissed:
            self.tell(
                names.social(member), ontology.DISMISS, Dismissal(group=self.id, reason=reason)
            )
        return True

    async def stop(self) -> None:
        """A group may dissolve by this admin's own decision, which it must still answer for."""
        if self.deciding.locked():
            del self.host.agents[self.name]
            self.stopping = self.loop.create_task(self.stop_when_decided())
        else:
            await super().stop()

    async def stop_when_decided(self) -> None:
        async with self.deciding:
            await super().stop()
