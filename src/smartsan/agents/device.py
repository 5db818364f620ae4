"""The device agent d_u: builds its user's profile, sends it to the DF, and receives advice."""

import math
from typing import Any

from smartsan.agents import ontology
from smartsan.agents.ontology import Advice
from smartsan.agents.residence import Resident
from smartsan.methods.recommend import build_profile
from smartsan.model.recommendations import Recommendation
from smartsan.model.users import Profile
from smartsan.platform import names, records
from smartsan.platform.fipa import Nothing
from smartsan.platform.ontology import PROFILE
from smartsan.platform.spade_internals import Envelope

PROFILE_HISTORY = 200
BLUR_M = 250


class Device(Resident):
    async def setup(self) -> None:
        self.outdated = True
        self.reporting = self.repeat(self.send_profile, turns=self.turns)
        self.serve(ontology.REFRESH_PROFILE, self.refresh_profile)
        self.serve(ontology.RECOMMENDATION, self.receive_advice)

    def note_change(self) -> None:
        """The user did or declared something. The profile follows within a period."""
        self.outdated = True
        self.reporting.soon(self.home.scenario.agents.profile_period)

    async def send_profile(self) -> None:
        city = self.home.city
        if not self.outdated or self.id not in city.users:
            return
        history = [
            (service, one.rating)
            for one in city.history(self.id, PROFILE_HISTORY)
            if (service := city.service(one.service))
        ]
        features = build_profile(city.users[self.id].interests, history)
        known = self.home.view[records.PROFILE].get(self.id)
        if features == (known.features if known else {}):
            self.outdated = False
        else:
            await self.ask(names.DF, PROFILE, Profile(user=self.id, features=features))

    async def refresh_profile(self, body: Nothing, request: Envelope) -> None:
        await self.send_profile()

    async def receive_advice(self, advice: Advice, request: Envelope) -> None:
        self.show(advice.items, advice.method)

    def show(self, items: list[Recommendation], method: str) -> None:
        """Log recommendations, whichever method made them."""
        if not items:
            return
        simulated = self.home.scenario.city.simulated
        listed = [item.__dict__ if simulated else _blurred(item) for item in items]
        why, rest = "; ".join(listed[0]["reasons"][:2]), ", ".join(item.name for item in items[1:3])
        text = f"{self.home.label(self.id)} is recommended {items[0].name}: {why}"
        text += f". Also {rest}" * bool(rest)
        self.log("recommendation", text, user=self.id, method=method, items=listed)


def _blurred(item: Recommendation) -> dict[str, Any]:
    """Logs get collected, and three exact distances would say just where a real person is."""
    shown = item.__dict__ | {"score": round(item.score, 1), "contributions": ()}
    if item.distance_m is not None:
        metres = shown["distance_m"] = BLUR_M * math.ceil((item.distance_m or 1) / BLUR_M)
        within = f"within {metres} m"
        shown["reasons"] = [within if why.endswith("m away") else why for why in item.reasons]
    return shown
