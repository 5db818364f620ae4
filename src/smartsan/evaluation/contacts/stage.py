"""Sets a replay up: reads the inputs, puts users on nodes, and says when each fact appears."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import repeat
from random import Random
from typing import Any

import numpy as np

from smartsan.evaluation.contacts.dissemination import DisseminationTask
from smartsan.evaluation.contacts.links import LinksTask
from smartsan.evaluation.contacts.preferences import PreferencesTask, synthetic_preferences
from smartsan.evaluation.contacts.ratings import RatingsTask
from smartsan.evaluation.contacts.task import Record, Records, Task, every_pair
from smartsan.evaluation.doubts import about_mapping, about_trace, about_trust
from smartsan.formats.preferences import read_preferences
from smartsan.formats.ratings import read_ratings, read_trust
from smartsan.formats.tags import read_tags
from smartsan.formats.traces import read_trace
from smartsan.iot_sim.contacts import find_contacts
from smartsan.iot_sim.mobility import hcmm, random_waypoint, with_carriers, working_day
from smartsan.methods.opportunistic.catalogue import TaskName
from smartsan.methods.opportunistic.facts import Facts
from smartsan.methods.opportunistic.messages import Log
from smartsan.model.contacts import Trace
from smartsan.model.errors import InputError
from smartsan.model.experiments import Replay

DATA_OF: dict[TaskName, str] = {
    "ratings": "ratings",
    "preferences": "preferences",
    "dissemination": "tags",
    "links": "tags",
}
_ACTIVE = 5


@dataclass(frozen=True)
class Stage:
    """All that the methods of one task have in common for one seed."""

    trace: Trace
    task: Task[Any]
    mapping: dict[str, str]
    """The user on each node. The other nodes are attackers or carriers."""
    fakes: dict[str, list[str]]
    births: list[tuple[float, str, Log]]
    everything: Facts
    judged: list[str]
    trust: dict[str, dict[str, float]]
    doubts: list[str]


def contacts_of(setup: Replay, seed: int) -> tuple[Trace, Sequence[str]]:
    """The trace, and those of its nodes that are people."""
    if (model := setup.mobility) is None:
        assert setup.trace
        trace = read_trace(setup.trace)
        people: Sequence[str] = trace.nodes
    else:
        move = {"working-day": working_day, "hcmm": hcmm, "random-waypoint": random_waypoint}
        city = move[model.model](model.people, model.duration, seed, model.side_m)  # type: ignore[operator]
        trace = find_contacts(with_carriers(city, model.kiosks, model.buses, seed), model.range_m)
        people = city.nodes
    if not len(trace):
        raise InputError("mobility: nobody meets; give more people, more time or a longer range")
    for node in sorted(set(setup.carriers) - set(trace.nodes)):
        source = setup.trace or "mobility"
        raise InputError(f"{source}: the carrier {node!r} is not one of its nodes")
    return trace, [node for node in people if node not in setup.carriers]


def set_stage(setup: Replay, name: TaskName, seed: int) -> Stage:
    trace, people = contacts_of(setup, seed)
    random = Random(seed)
    attacking = setup.attackers if name == "preferences" else 0
    if attacking >= len(people):
        raise InputError(f"the trace has {len(people)} people, too few for {attacking} attackers")
    attackers = Random(f"attack {seed}").sample(people, attacking)
    records = _read(setup, name, people, seed)
    mapping = {n: u for n, u in _map(people, records, random).items() if n not in attackers}
    task = _task(name, records, mapping.values(), setup.rows)
    source = getattr(setup, DATA_OF[name])
    if not task.asked:
        raise InputError(f"{source}: its users have too little data for the {name} task")
    births = _births(task.records, trace, setup.known_at_start, random)
    fakes = {node: [f"fake {node}-{n}" for n in range(setup.fakes)] for node in attackers}
    if isinstance(task, PreferencesTask):
        for fake in (fake for names in fakes.values() for fake in names):
            profile = task.fake_profile(random.choice(sorted(task.records)))
            births.insert(0, (-np.inf, fake, tuple((c, r.values[0]) for c, r in profile.items())))
    logs: dict[str, Log] = dict.fromkeys(mapping.values(), ())
    for _, author, facts in births:
        logs[author] = logs.get(author, ()) + facts
    everything = Facts.of(logs)
    task.prepare(everything)
    judged = sorted(random.sample(sorted(task.asked), min(setup.judged, len(task.asked))))
    trust: dict[str, dict[str, float]] = {}
    ties = read_trust(setup.trust) if setup.trust and name == "ratings" else []
    for tie in ties:
        trust.setdefault(tie.user, {})[tie.other] = tie.value
    doubts = [
        *(about_trace(setup.trace, trace) if setup.trace else ()),
        *about_mapping(source, records, set(people)),
        *about_trust(setup.trust, ties, logs),
    ]
    return Stage(trace, task, mapping, fakes, births, everything, judged, trust, doubts)


def _read(setup: Replay, name: TaskName, people: Sequence[str], seed: int) -> Records:
    records: Records = {}
    if name == "ratings" and setup.ratings:
        rated = read_ratings(setup.ratings)
        times = repeat(0.0) if rated.times is None else rated.times.tolist()
        for user, item, value, time in zip(
            rated.users, rated.items, rated.values.tolist(), times, strict=False
        ):
            mine = records.setdefault(user, {})
            if item not in mine or mine[item].time <= time:
                mine[item] = Record(time, (value,))
    elif name == "preferences" and (source := setup.preferences):
        stated = (
            synthetic_preferences(people, seed)
            if isinstance(source, str)
            else read_preferences(source)
        )
        for user, contexts in stated.items():
            records[user] = {context: Record(0.0, (value,)) for context, value in contexts.items()}
    elif DATA_OF[name] == "tags" and setup.tags:
        tagged = read_tags(setup.tags)
        times = repeat(0.0) if tagged.times is None else np.nan_to_num(tagged.times).tolist()
        for user, item, tag, time in zip(*tagged[:3], times, strict=False):
            earlier, tags = records.setdefault(user, {}).get(item, (time, ()))
            if tag not in tags:
                records[user][item] = Record(min(time, earlier), (*tags, tag))
    return records


def _map(people: Sequence[str], records: Records, random: Random) -> dict[str, str]:
    """By id when every user is a node. Otherwise at random, from the active users first."""
    users = sorted(records)
    if set(users) <= set(people):
        return dict(zip(users, users, strict=True))
    random.shuffle(users)
    users.sort(key=lambda user: len(records[user]) < _ACTIVE)
    return dict(sorted(zip(random.sample(people, len(people)), users, strict=False)))


def _task(name: TaskName, records: Records, users: Iterable[str], rows: str) -> Task[Any]:
    chosen = {user: records[user] for user in users}
    if name == "ratings":
        values = {float(r.values[0]) for items in records.values() for r in items.values()}
        return RatingsTask(chosen, rows, _scale(values))
    if name == "preferences":
        return PreferencesTask(chosen, rows)
    return DisseminationTask(chosen, rows) if name == "dissemination" else LinksTask(chosen, rows)


def _scale(values: Collection[float]) -> tuple[float, float]:
    low, high = min(values), max(values)
    return (low, high) if low < high else (low - 1, high)


def _births(
    records: Records, trace: Trace, known_at_start: float, random: Random
) -> list[tuple[float, str, Log]]:
    """Records appear in the order of their own times, at the pace of the trace's contacts."""
    pairs = sorted(every_pair(records))
    random.shuffle(pairs)
    pairs.sort(key=lambda pair: records[pair[0]][pair[1]].time)
    early = round(known_at_start * len(pairs))
    later = np.linspace(0, len(trace), len(pairs) - early, endpoint=False).astype(np.intp)
    times = [-np.inf] * early + trace.start[later].tolist()
    return [
        (time, user, tuple((item, value) for value in sorted(records[user][item].values)))
        for time, (user, item) in zip(times, pairs, strict=True)
    ]
