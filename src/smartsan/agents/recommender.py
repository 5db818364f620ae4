"""The recommender agent r_u: scores the city's services for one user, and tells their device."""

from smartsan.agents import ontology
from smartsan.agents.ontology import Advice, History, Latest, Recommendations
from smartsan.agents.residence import Resident
from smartsan.model.recommendations import Query
from smartsan.platform import names
from smartsan.platform.behaviours import Access
from smartsan.platform.fipa import Failure
from smartsan.platform.spade_internals import Envelope


class Recommender(Resident):
    async def setup(self) -> None:
        self.last_sent = 0
        self.last_advised = -float("inf")
        self.serve(ontology.RECOMMEND, self.answer, Access.OWNER)
        self.serve(ontology.HISTORY, self.history, Access.OWNER)
        self.advising = self.repeat(self.advise, None, self.turns)

    def note_move(self) -> None:
        """Someone who arrives somewhere is advised without asking, at most once a period."""
        due = self.last_advised + self.home.scenario.agents.advice_period
        self.advising.soon(max(due - self.loop.time(), 0.2))

    async def advise(self) -> None:
        self.last_advised = self.loop.time()
        self.recommend(Query(user=self.id))

    async def answer(self, query: Query, request: Envelope) -> Recommendations:
        if query.user != self.id:
            raise Failure("forbidden", f"{self.name} only recommends to its own user")
        return self.recommend(query)

    async def history(self, body: Latest, request: Envelope) -> History:
        return History(items=self.home.city.history(self.id, body.limit))

    def recommend(self, query: Query) -> Recommendations:
        if query.time is None:
            query = query.model_copy(update={"time": self.home.view.now()})
        items = self.home.ranker.recommend(query)
        method = query.method or self.home.scenario.ranker.method
        listed = hash((method, *(item.id for item in items)))
        if items and listed != self.last_sent:  # else the device has this list already
            self.last_sent = listed
            advice = Advice(user=self.id, method=method, items=items)
            self.tell(names.device(self.id), ontology.RECOMMENDATION, advice)
        return Recommendations(items=items)
