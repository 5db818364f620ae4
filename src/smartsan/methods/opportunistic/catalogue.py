"""The device methods by name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from pydantic import ValidationError

from smartsan.methods.opportunistic.device import Device, Outfit
from smartsan.methods.opportunistic.differs import Differs
from smartsan.methods.opportunistic.ice_habit import IceHabit, TagExpansion
from smartsan.methods.opportunistic.locpref import LocPref
from smartsan.methods.opportunistic.mobhinter import MobHinter
from smartsan.methods.opportunistic.oppcf import OppCF
from smartsan.methods.opportunistic.p_pliers import PervasivePliers
from smartsan.methods.opportunistic.trust_gossip import TrustGossip
from smartsan.methods.opportunistic.user_cf import LinkCF, Pearson
from smartsan.model.devices import (
    DiffersSettings,
    Forwarding,
    IceHabitSettings,
    LocPrefSettings,
    MethodSettings,
    MobHinterSettings,
    OppCFSettings,
    PliersSettings,
    TrustGossipSettings,
)
from smartsan.model.errors import InputError, explain

TaskName = Literal["ratings", "preferences", "dissemination", "links"]


@dataclass(frozen=True)
class DeviceMethod:
    task: TaskName
    kind: Callable[[str, Any, Outfit], Device[Any]]
    settings: MethodSettings

    def device(self, name: str, outfit: Outfit | None = None) -> Device[Any]:
        return self.kind(name, self.settings, outfit or Outfit())


DEVICE_METHODS = {
    "trust-gossip": DeviceMethod("ratings", TrustGossip, TrustGossipSettings()),
    "oppcf": DeviceMethod("ratings", OppCF, OppCFSettings()),
    "mobhinter": DeviceMethod("ratings", MobHinter, MobHinterSettings()),
    "mobhinter-own": DeviceMethod("ratings", MobHinter, MobHinterSettings(exchange="own")),
    "mobhinter-neighbours": DeviceMethod(
        "ratings", MobHinter, MobHinterSettings(exchange="neighbours")
    ),
    "mobhinter-met": DeviceMethod("ratings", MobHinter, MobHinterSettings(exchange="met")),
    "differs": DeviceMethod("ratings", Differs, DiffersSettings()),
    "pearson-cf": DeviceMethod("ratings", Pearson, Forwarding()),
    "locpref": DeviceMethod("preferences", LocPref, LocPrefSettings()),
    "locpref-ind": DeviceMethod("preferences", LocPref, LocPrefSettings(exchange="own")),
    "ice-habit": DeviceMethod("dissemination", IceHabit, IceHabitSettings()),
    "habit": DeviceMethod("dissemination", IceHabit, IceHabitSettings(k=0)),
    "p-pliers": DeviceMethod("links", PervasivePliers, PliersSettings()),
    "tag-expansion": DeviceMethod("links", TagExpansion, IceHabitSettings()),
    "link-cf": DeviceMethod("links", LinkCF, Forwarding()),
}


def device_method(name: str, changes: Mapping[str, object] | None = None) -> DeviceMethod:
    """The method of that name, with some of its settings changed."""
    if name.casefold() not in DEVICE_METHODS:
        raise InputError(f"{name!r} is not a device method; choose {', '.join(DEVICE_METHODS)}")
    method = DEVICE_METHODS[name.casefold()]
    try:
        chosen = method.settings.model_validate({**dict(method.settings), **(changes or {})})
    except ValidationError as error:
        known = ", ".join(dict(method.settings))
        raise InputError(f"{name}: {explain(error)} (its settings: {known})") from None
    return replace(method, settings=chosen)
