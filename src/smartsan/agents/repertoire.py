"""The device methods that one agent runs, and what its user lets them give out."""

from collections.abc import Callable, Mapping, Sequence

from smartsan.agents.device import Device
from smartsan.agents.gossip import Gossip
from smartsan.agents.ontology import RECOMMEND, Recommendations
from smartsan.agents.residence import Resident
from smartsan.methods.opportunistic.advice import Opinions, sharing_advice
from smartsan.methods.opportunistic.catalogue import DeviceMethod
from smartsan.methods.opportunistic.disclosure import Disclosure, stated
from smartsan.model.base import Model
from smartsan.model.errors import InputError
from smartsan.model.owners import user_owner
from smartsan.model.recommendations import Query
from smartsan.platform.behaviours import Access, Repeater
from smartsan.platform.fipa import Action, Failure, Nothing
from smartsan.platform.spade_internals import Envelope


class Holdings(Model):
    sent_bytes: int
    facts: dict[str, int]
    """How much of each author's log is here."""


class Knowledge(Model):
    methods: dict[str, Holdings]


KNOWLEDGE = Action("knowledge", Nothing, Knowledge, "query-ref")


class Repertoire:
    """A carrier's. A method's behaviour is added when it is first needed."""

    __slots__ = ("agent", "methods", "on_run", "running", "usual")

    def __init__(
        self, agent: Resident, methods: Mapping[str, DeviceMethod], usual: tuple[str, ...]
    ) -> None:
        self.agent, self.methods, self.usual = agent, methods, usual
        self.running: dict[str, Gossip] = {}
        self.on_run: Callable[[str, Gossip], None] | None = None

    def chosen(self) -> tuple[str, ...] | None:
        return None

    def in_common(self, theirs: Sequence[str] | None) -> Sequence[str]:
        mine = self.chosen()
        if theirs is None:
            return self.usual if mine is None else mine
        return [name for name in theirs if mine is None or name in mine]

    def run(self, name: str) -> Gossip:
        if name not in self.running:
            gossip = Gossip(self.agent, name, self.methods[name], self.prepare, self.learned)
            self.running[name] = gossip
            self.agent.add_behaviour(gossip)
            self.note_change()
            if self.on_run:
                self.on_run(name, gossip)
        return self.running[name]

    def discard(self, name: str) -> None:
        """End a method, and with it all that it knew."""
        gossip = self.running.pop(name)
        gossip.kill()
        gossip.device.on_change(gossip.device.remembered())

    def silent(self) -> bool:
        return False

    def note_change(self) -> None:
        """The user rated, trusted or declared something."""

    def prepare(self) -> object:
        return None

    def learned(self, method: str) -> None:
        """A parcel has come."""


class PersonalRepertoire(Repertoire):
    """A user's device also has facts of its own, and gives advice."""

    __slots__ = ("advised", "advising", "disclosure", "news")
    agent: Device

    def __init__(
        self, agent: Device, methods: Mapping[str, DeviceMethod], usual: tuple[str, ...]
    ) -> None:
        super().__init__(agent, methods, usual)
        self.disclosure: Disclosure | None = None
        self.advising: Repeater | None = None
        self.advised = -float("inf")
        self.news: tuple[str, ...] = ()
        agent.serve(RECOMMEND, self.answer, Access.OWNER)
        agent.serve(KNOWLEDGE, self.knowledge, Access.ADMIN)

    def chosen(self) -> tuple[str, ...]:
        user = self.agent.home.city.users.get(self.agent.id)
        if user is None:
            raise Failure("not-found", f"there is no user {self.agent.id!r}")
        own = user.device_methods
        return self.usual if own is None else tuple(dict.fromkeys(own))

    def silent(self) -> bool:
        return self.prepare().silent(self.agent.home.view.now())

    def note_change(self) -> None:
        self.disclosure = None

    def prepare(self) -> Disclosure:
        if self.disclosure is not None:
            return self.disclosure
        city, user = self.agent.home.city, self.agent.id
        for name in sorted(self.running.keys() - self.chosen()):
            self.discard(name)
        predicted = self._learn_preferences()
        self.disclosure = disclosure = Disclosure(city, user, predicted)
        trust = {user_owner(other): value for other, value in city.trusted_by(user).items()}
        facts = {task: disclosure.facts(task) for task in {g.task for g in self.running.values()}}
        for gossip in self.running.values():
            gossip.device.trust = trust
            gossip.device.restate(*facts[gossip.task])
        return disclosure

    def learned(self, method: str) -> None:
        if self.methods[method].task == "preferences":
            self.note_change()
        self.news = tuple(dict.fromkeys((*self.news, method)))
        self.advising = self.advising or self.agent.repeat(self.advise, first=None)
        if self.advising.timer is None:
            period = self.agent.home.scenario.devices.advice_period
            due = self.advised + period - self.agent.loop.time()
            self.advising.soon(max(due, self.agent.stagger(period / 10)))

    async def advise(self) -> float | None:
        """One list at a time, by the method whose news has waited longest."""
        while self.news:
            method, self.news = self.news[0], self.news[1:]
            query = Query(user=self.agent.id, method=method)
            if method in self.chosen() and self.recommend(query).items:
                self.advised = self.agent.loop.time()
                break
        return self.agent.home.scenario.devices.advice_period if self.news else None

    async def answer(self, query: Query, request: Envelope) -> Recommendations:
        if query.user != self.agent.id:
            raise Failure("forbidden", f"{self.agent.name} only recommends to its own user")
        return self.recommend(query)

    def recommend(self, query: Query) -> Recommendations:
        home, name = self.agent.home, (query.method or "").casefold()
        if name not in self.chosen():
            raise InputError(
                f"this device runs {', '.join(self.chosen()) or 'no method'}, not {name!r}; set "
                "the user's device_methods, or the scenario's devices.methods"
            )
        gossip = self.run(name)
        self.prepare()
        opinions = gossip.device.opinions()
        if gossip.task == "preferences":
            items = sharing_advice(opinions, stated(home.city.users[query.user].sharing), query)
            if items:
                text = f"{home.label(query.user)} is advised by {name}: {items[0].name}"
                listed = [item.__dict__ for item in items]
                self.agent.log("sharing_advice", text, user=query.user, method=name, items=listed)
        else:
            query = query.model_copy(update={"time": query.time or home.view.now()})
            items = home.ranker.recommend(query, Opinions(home.city, name, gossip.task, opinions))
            self.agent.show(items, name)
        return Recommendations(items=items)

    async def knowledge(self, body: Nothing, request: Envelope) -> Knowledge:
        self.prepare()
        return Knowledge(
            methods={
                name: Holdings(sent_bytes=gossip.device.sent_bytes, facts=gossip.device.lengths)
                for name, gossip in self.running.items()
            }
        )

    def _learn_preferences(self) -> dict[str, float]:
        for gossip in self.running.values():
            if gossip.task == "preferences":
                own = Disclosure(self.agent.home.city, self.agent.id, {}).facts("preferences")
                gossip.device.restate(*own)
                return gossip.device.opinions()
        return {}
