"""Fits a host's device and object agents out with the device methods."""

from typing import Any

from smartsan.agents.contacts import Contacts
from smartsan.agents.device import Device
from smartsan.agents.device_memory import DeviceMemory
from smartsan.agents.gossip import agent_of
from smartsan.agents.iot_object import IoTObject
from smartsan.agents.repertoire import PersonalRepertoire, Repertoire
from smartsan.agents.residence import Residence, Resident
from smartsan.methods.opportunistic.catalogue import DEVICE_METHODS, device_method
from smartsan.model.errors import InputError
from smartsan.model.owners import user_owner
from smartsan.model.scenario import Scenario
from smartsan.platform import names
from smartsan.platform.records import FEEDBACK, OBJECT, REGISTRATION, TRUST, USER

_USUAL = ("trust-gossip", "oppcf", "mobhinter", "differs", "ice-habit", "p-pliers")
_SMALL_CITY, _LARGE_CITY = 200, 2000


def usual_methods(scenario: Scenario) -> tuple[str, ...]:
    """locPref hands its user's privacy settings to others, so real people must choose it."""
    if scenario.devices.methods is not None:
        return tuple(dict.fromkeys(scenario.devices.methods))
    if not scenario.city.simulated:
        return _USUAL
    if scenario.city.people <= _SMALL_CITY:
        return (*_USUAL, "locpref")
    return _USUAL[:1] if scenario.city.people <= _LARGE_CITY else ()


def install(home: Residence) -> None:
    changes: dict[Any, Any] = home.scenario.devices.settings
    try:
        methods = {name: device_method(name, changes.get(name)) for name in DEVICE_METHODS}
    except InputError as error:
        raise InputError(f"devices.settings.{error}") from None
    usual = usual_methods(home.scenario)
    fitted: dict[str, Contacts] = {}
    memory = DeviceMemory(home, fitted) if home.view.store else None

    def fit(agent: Resident) -> None:
        if isinstance(agent, Device):
            fitted[agent.name] = Contacts(agent, PersonalRepertoire(agent, methods, usual))
        else:
            fitted[agent.name] = Contacts(agent, Repertoire(agent, methods, usual))
        if memory:
            memory.attach(fitted[agent.name].repertoire)

    def retire(name: str) -> None:
        if contacts := fitted.pop(name, None):
            for method in list(contacts.repertoire.running):
                contacts.repertoire.discard(method)

    def rehomed(old: Any, new: Any) -> None:
        if new and new.home != (old and old.home) and not home.holds(agent_of(new.owner)):
            retire(agent_of(new.owner))

    def changed(user: str) -> None:
        if contacts := fitted.get(names.device(user)):
            contacts.repertoire.note_change()

    def forget(user: str) -> None:
        fitted.pop(names.device(user), None)
        for contacts in fitted.values():
            contacts.unconfirmed.pop(user_owner(user), None)
            contacts.repertoire.note_change()
            for gossip in contacts.repertoire.running.values():
                gossip.device.forget(user_owner(user))

    def object_changed(old: Any, new: Any) -> None:
        if new is None:
            retire(names.iot_object(old.id))
        elif old is None or old.offered() != new.offered():
            for service in new.offered():
                for rater in home.city.ratings_of(service.id):
                    changed(rater)

    home.equip(Device, fit)
    home.equip(IoTObject, fit)
    home.city.on_erase.append(forget)
    home.view.listen(USER, lambda old, new: changed(new.id) if new else None)
    home.view.listen(TRUST, lambda old, new: changed(new.user) if new else None)
    home.view.listen(FEEDBACK, lambda old, new: changed(new.user) if new else None)
    home.view.listen(OBJECT, object_changed)
    home.view.listen(REGISTRATION, rehomed)
