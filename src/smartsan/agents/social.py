"""The social agent of a user or an object: holds its trust, and looks for better groups."""

import asyncio
import contextlib

from smartsan.agents import ontology
from smartsan.agents.ontology import Application, Decision, Dismissal, Standing, Tie
from smartsan.agents.residence import Resident
from smartsan.agents.review import Review
from smartsan.methods.groups import Join, found_group, plan
from smartsan.methods.groups.reach import users_among
from smartsan.model.groups import Group
from smartsan.model.owners import split_owner, user_owner
from smartsan.model.positions import Position
from smartsan.platform import names
from smartsan.platform.behaviours import Access
from smartsan.platform.fipa import NOTHING, Failure, Nothing
from smartsan.platform.ontology import GROUPS_REGISTER, GROUPS_SEARCH, Founding, Near
from smartsan.platform.spade_internals import Envelope
from smartsan.platform.view import provided

AVOIDED_PERIODS = 20


class Social(Resident):
    slowest = 64
    """The most periods between two searches."""

    async def setup(self) -> None:
        self.owner = names.owner_of(self.name) or ""
        self.searched_at: Position | None = None
        self.avoided: dict[str, tuple[float, int]] = {}
        self.searching = Review(self, self.look_for_groups, self.slowest)
        self.serve(ontology.DISMISS, self.be_dismissed)
        self.serve(ontology.STANDING, self.standing, Access.OWNER)

    async def look_for_groups(self) -> bool:
        """Section IV of the paper, on the agent's side. True if it acted."""
        city, nearby = self.home.city, await self.nearby_groups()
        acted = await self.decide(nearby)
        if acted and self.is_alive() and not city.groups_of(self.owner):
            # Refused, and in no group. Trying every full one in turn would keep a crowd busy.
            most = self.home.scenario.groups.k_max
            roomy = [
                g
                for one in nearby
                if (g := city.groups.get(one.id)) and len(users_among(g.members)) < most
            ]
            await self.decide(roomy)
        return acted

    async def decide(self, nearby: list[Group]) -> bool:
        if not self.is_alive():
            return False
        city = self.home.city
        self.avoided = {g: since for g, since in self.avoided.items() if g in city.groups}
        avoid = [group for group, (until, _) in self.avoided.items() if until > self.loop.time()]
        decided = plan(city, self.owner, city.groups_of(self.owner), nearby, avoid)
        try:
            for group, reason in decided.leave:
                await self.ask(names.group_admin(group), ontology.LEAVE, NOTHING)
                self.part("group_left", "left", group, reason)
            for join in decided.join:
                await self.apply(join)
            if decided.found:
                await self.found()
        except Failure as failure:
            if failure.code not in ("not-found", "conflict"):  # the group changed meanwhile
                raise
        return bool(decided.leave or decided.join or decided.found)

    async def nearby_groups(self) -> list[Group]:
        settings, position = self.home.scenario.groups, self.home.city.position(self.owner)
        self.searched_at = position
        if position is None or not self.home.city.groups:
            return []
        near = Near(
            lat=position.lat, lon=position.lon, radius_m=settings.reach_m, limit=2 * settings.n_max
        )
        ids = (await self.ask(names.GROUPS, GROUPS_SEARCH, near)).ids
        cache, oldest = self.home.group_profiles, self.loop.time() - settings.xi
        if stale := [group for group in ids if group not in cache or cache[group][0] < oldest]:
            await asyncio.gather(*map(self.fetch_profile, stale))
        return [cache[group][1] for group in ids if group in cache]

    async def fetch_profile(self, group: str) -> None:
        with contextlib.suppress(Failure):
            profile = await self.ask(names.group_admin(group), ontology.DESCRIBE_GROUP, NOTHING)
            if group in self.home.city.groups:
                self.home.group_profiles[group] = self.loop.time(), profile

    async def apply(self, join: Join) -> None:
        application = Application(instead_of=join.instead_of)
        try:
            decision: Decision = await self.ask(
                names.group_admin(join.group), ontology.JOIN, application
            )
        finally:
            self.home.group_profiles.pop(join.group, None)
        if not decision.admitted:
            self.part("group_refused", "was refused by", join.group, decision.reason)
            return
        self.report("group_joined", "joined", join.group, join.reason)
        if join.instead_of:
            self.part("group_left", "left", join.instead_of, "found a better group")

    async def found(self) -> None:
        if self.is_alive():
            group = found_group(self.home.city, "new", self.owner)
            founding = Founding(group=group, most_groups=self.home.scenario.groups.max_groups)
            group = await self.ask(names.GROUPS, GROUPS_REGISTER, founding)
            self.report("group_joined", "founded", group.id, "no group nearby would do")

    async def be_dismissed(self, dismissal: Dismissal, request: Envelope) -> None:
        self.part("group_left", "was told to leave", dismissal.group, dismissal.reason)
        self.searching.hurry()

    def part(self, event: str, verb: str, group: str, reason: str) -> None:
        """Keep away from the group for a while, and twice as long each time."""
        if "reach" not in reason:
            times = self.avoided.get(group, (0.0, 0))[1]
            pause = AVOIDED_PERIODS * 2 ** min(times, 10) * self.home.scenario.groups.period
            self.avoided[group] = self.loop.time() + pause, times + 1
        self.report(event, verb, group, reason)

    def report(self, event: str, verb: str, group: str, reason: str) -> None:
        kind, _ = split_owner(self.owner)
        text = ""
        if kind == "user" and event != "group_refused":
            known = self.home.city.groups.get(group)
            topic = f" ({known.topic})" if known and known.topic else ""
            text = f"{self.home.label(self.id)} {verb} group {group}{topic}: {reason}"
        self.log(event, text, group=group, member=self.owner, reason=reason, **{kind: self.id})

    async def standing(self, body: Nothing, request: Envelope) -> Standing:
        city, is_user = self.home.city, split_owner(self.owner)[0] == "user"
        record = city.users[self.id] if is_user else city.objects[self.id]
        declared = sorted(city.trusted_by(self.id).items()) if is_user else []
        return Standing(
            reputation=city.reputation(self.owner),
            trusts=[
                Tie(user=other, declared=value, trust=city.trust(self.owner, user_owner(other)))
                for other, value in declared
            ],
            ratings={service: city.ratings_of(service) for service in provided(record)[1]},
        )


class ObjectSocial(Social):
    """Objects seldom move, so once settled they look around less often."""

    slowest = 512

    async def look_for_groups(self) -> bool:
        """Groups have little room for objects, so a refusal is no reason to try again soon."""
        before = set(self.home.view.memberships.get(self.owner, ()))
        await self.decide(await self.nearby_groups())
        return before != self.home.view.memberships.get(self.owner, set())
