"""The agent that suggests people to trust, and tags for a service. A society has one."""

from smartsan.agents.residence import Residence, Resident
from smartsan.methods.people.suggest import PeopleSuggester
from smartsan.methods.tags.suggest import TagSuggester
from smartsan.model.owners import user_owner
from smartsan.model.suggestions import SuggestedPeople, SuggestedTags, WishFor
from smartsan.platform import fipa
from smartsan.platform.behaviours import Access
from smartsan.platform.fipa import PRINCIPAL, Action, Failure
from smartsan.platform.spade_internals import Envelope

SUGGESTER = "suggester"
SUGGEST_PEOPLE = Action("suggest-people", WishFor, SuggestedPeople, "query-ref")
SUGGEST_TAGS = Action("suggest-tags", WishFor, SuggestedTags, "query-ref")


class Suggester(Resident):
    async def setup(self) -> None:
        self.people, self.tags = PeopleSuggester(self.home.city), TagSuggester(self.home.city)
        self.serve(SUGGEST_PEOPLE, self.suggest_people, Access.MEMBER)
        self.serve(SUGGEST_TAGS, self.suggest_tags, Access.MEMBER)

    async def suggest_people(self, wish: WishFor, request: Envelope) -> SuggestedPeople:
        fipa.require(request.metadata.get(PRINCIPAL), user_owner(wish.id))
        if wish.id not in self.home.city.users:
            raise Failure("not-found", f"there is no user {wish.id!r}")
        return SuggestedPeople(items=self.people.suggest(wish.id, wish.n, wish.method))

    async def suggest_tags(self, wish: WishFor, request: Envelope) -> SuggestedTags:
        services = self.home.city.services
        slot = services.find(wish.id)
        provider = (
            services.providers.ids[services.provider[slot]] if slot in services.details else None
        )
        fipa.require(request.metadata.get(PRINCIPAL), provider or fipa.ADMIN)
        if provider is None:
            raise Failure("not-found", f"there is no service {wish.id!r}")
        return SuggestedTags(items=self.tags.suggest(wish.id, wish.n, wish.method))


def install(home: Residence) -> None:
    if home.holds(SUGGESTER):
        home.singletons.append(lambda home: Suggester(home, SUGGESTER))
