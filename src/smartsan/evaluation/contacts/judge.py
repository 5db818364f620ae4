"""Judges a method on a stage, beside full knowledge and no exchange."""

from collections.abc import Iterator, Mapping
from time import thread_time
from typing import Any, NamedTuple

import numpy as np

from smartsan.evaluation.contacts.replay import Progress, replay
from smartsan.evaluation.contacts.stage import Stage
from smartsan.evaluation.contacts.task import Metrics, share
from smartsan.methods.opportunistic.catalogue import DeviceMethod
from smartsan.methods.opportunistic.device import Device, Outfit
from smartsan.methods.opportunistic.facts import Facts
from smartsan.model.experiments import Replay

CONTACTS, FULL, NONE = "contacts", "full-knowledge", "no-exchange"


class Verdict(NamedTuple):
    curves: dict[str, list[Metrics]]
    """For each kind of knowledge, a point for each checkpoint."""
    timing: dict[str, float]


class Trial:
    """One method's devices on a stage."""

    def __init__(self, stage: Stage, method: DeviceMethod, setup: Replay, seed: int) -> None:
        self._stage, self._setup, self._seed = stage, setup, seed
        personal = Outfit(stage.task.scale, setup.memory_bytes)
        carrier = Outfit(stage.task.scale, setup.memory_bytes, carrier=True)
        self.devices = {name: method.device(name, personal) for name in stage.everything.authors}
        for name, device in self.devices.items():
            device.trust = stage.trust.get(name, {})
        on_node = {node: [user] for node, user in stage.mapping.items()} | stage.fakes
        self._cast = [
            [self.devices[name] for name in on_node.get(node, ())]
            or [method.device(f"carrier {node}", carrier)]
            for node in stage.trace.nodes
        ]
        self._number = {name: number for number, name in enumerate(stage.everything.authors)}

    def checkpoints(self) -> Iterator[Progress]:
        """Evenly spaced in time, the last at the end of the trace."""
        trace, setup = self._stage.trace, self._setup
        stops = np.linspace(trace.start[0], trace.end.max(), setup.checkpoints + 1)[1:]
        births = ((time, self.devices[user], facts) for time, user, facts in self._stage.births)
        return replay(trace, self._cast, births, stops.tolist(), setup, setup.cut, self._seed)

    def known(self, held: Mapping[str, int]) -> Facts:
        """The starts of the logs as columns, cut from one table rather than built each time."""
        lengths = np.zeros(len(self._number), np.intp)
        authors = np.fromiter(map(self._number.__getitem__, held), np.intp, len(held))
        lengths[authors] = np.fromiter(held.values(), np.intp, len(held))
        return self._stage.everything.first(lengths)


class Examiner:
    """Questions devices, but not one whose knowledge is what it was the last time."""

    def __init__(self, stage: Stage, trial: Trial) -> None:
        self._task, self._trial = stage.task, trial
        self._asked_at: dict[str, dict[str, int]] = {}
        self._last: tuple[dict[str, int], Facts] | None = None
        self.answers: dict[str, Any] = {}
        self.questioned = 0

    def question(self, device: Device[Any], held: dict[str, int]) -> None:
        """`held` has the length of each log that counts."""
        if self._asked_at.get(device.name) != held:
            if self._last is None or self._last[0] != held:
                self._last = held.copy(), self._trial.known(held)
            self._asked_at[device.name], known = self._last
            self.answers[device.name] = self._task.answer(device, known)
            self.questioned += 1


def held_by(device: Device[Any]) -> dict[str, int]:
    sources = device.sources()
    if len(sources) == len(device.lengths):
        return device.lengths
    return {author: device.lengths[author] for author in sources}


def judge(stage: Stage, method: DeviceMethod, setup: Replay, seed: int) -> Verdict:
    trial = Trial(stage, method, setup, seed)
    examiners = {kind: Examiner(stage, trial) for kind in (CONTACTS, FULL, NONE)}
    curves: dict[str, list[Metrics]] = {kind: [] for kind in examiners}
    judged = [trial.devices[user] for user in stage.judged]
    exchanging = scoring = 0.0
    began = resumed = thread_time()
    for progress in trial.checkpoints():
        paused = thread_time()
        exchanging += paused - resumed
        for device in judged:
            examiners[CONTACTS].question(device, held_by(device))
        scoring += thread_time() - paused
        published = {name: len(device.logs[name]) for name, device in trial.devices.items()}
        for device in judged:
            examiners[FULL].question(device, published)
            examiners[NONE].question(device, {device.name: published[device.name]})
        spent = {CONTACTS: progress.bytes, FULL: None, NONE: 0}
        held = {
            CONTACTS: sum(sum(device.lengths.values()) for device in judged),
            FULL: len(judged) * sum(published.values()),
            NONE: sum(published[device.name] for device in judged),
        }
        for kind, examiner in examiners.items():
            metrics = stage.task.measure(examiner.answers, examiners[FULL].answers)
            elapsed = progress.time - float(stage.trace.start[0])
            known = share(held[kind], held[FULL])
            curves[kind].append(
                {"time_s": elapsed, **metrics, "known": known, "bytes": spent[kind]}
            )
        resumed = thread_time()
    timing = {
        "seconds": thread_time() - began,
        "exchange_ms_per_contact": 1000 * exchanging / progress.meetings,
        "scoring_ms_per_device": 1000 * scoring / examiners[CONTACTS].questioned,
    }
    return Verdict(curves, timing)
