"""The IoT object agent: announces its object's position, services and state.

For an object that reports over HTTP or MQTT, this agent stands in for it among the other agents.
"""

from smartsan.agents import ontology
from smartsan.agents.residence import Resident
from smartsan.model.services import CityObject, State
from smartsan.platform import names
from smartsan.platform.behaviours import Access
from smartsan.platform.fipa import Nothing
from smartsan.platform.ontology import DF_MODIFY, ObjectChange
from smartsan.platform.spade_internals import Envelope


class IoTObject(Resident):
    async def setup(self) -> None:
        self.serve(ontology.DESCRIBE_OBJECT, self.describe, Access.OWNER)

    @property
    def thing(self) -> CityObject:
        return self.home.city.objects[self.id]

    async def describe(self, body: Nothing, request: Envelope) -> CityObject:
        return self.thing

    async def announce(
        self, state: State | None = None, lat: float | None = None, lon: float | None = None
    ) -> None:
        """Tell the DF what has changed. This also renews the lease."""
        before = self.thing.state
        change = ObjectChange(id=self.id, state=state, lat=lat, lon=lon)
        thing = await self.ask(names.DF, DF_MODIFY, change)
        if thing.state != before:
            text = f"{thing.name or thing.id} is offline" * (thing.state == "offline")
            self.log("object_state", text, object=self.id, state=thing.state)
