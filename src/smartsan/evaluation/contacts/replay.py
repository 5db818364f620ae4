"""Plays a trace to devices: facts appear, devices meet, and now and then time stands still."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import cycle
from operator import itemgetter
from random import Random
from typing import Any

import numpy as np

from smartsan.methods.opportunistic.device import Device
from smartsan.methods.opportunistic.meeting import meet
from smartsan.methods.opportunistic.messages import Log
from smartsan.model.contacts import Trace
from smartsan.model.devices import Radio
from smartsan.model.errors import InputError

MAX_MEETINGS = 50_000_000

Birth = tuple[float, Device[Any], Log]
"""At this time, this device's user makes these facts."""
Meeting = tuple[float, int, int, float]


@dataclass(frozen=True)
class Progress:
    time: float
    meetings: int
    bytes: int


def meetings(trace: Trace, repeat: float) -> Iterator[Meeting]:
    """(time, a, b, seconds): one when a contact starts, and one more after each `repeat`."""
    rounds = np.maximum(np.ceil((trace.end - trace.start) / repeat), 1).astype(np.intp)
    if rounds.sum() > MAX_MEETINGS:
        raise InputError(
            f"the contacts make more than {MAX_MEETINGS:,} meetings; the longest lasts "
            f"{(trace.end - trace.start).max():,.0f} s, so check the unit of time, or raise repeat"
        )
    contact = np.repeat(np.arange(len(trace)), rounds)
    nth = np.arange(len(contact)) - np.repeat(np.cumsum(rounds) - rounds, rounds)
    time = trace.start[contact] + nth * repeat
    order = np.argsort(time, kind="stable")
    time, contact = time[order], contact[order]
    seconds = np.minimum(trace.end[contact] - time, repeat)
    columns = time, trace.a[contact], trace.b[contact], seconds
    return zip(*(column.tolist() for column in columns), strict=True)


def replay(
    trace: Trace,
    cast: Sequence[Sequence[Device[Any]]],
    births: Iterable[Birth],
    stops: Iterable[float],
    radio: Radio,
    cut: float = 0.0,
    seed: int = 0,
) -> Iterator[Progress]:
    """Yields at each of `stops`, with all that happened up to and at that time done.

    `cast` has each node's device. A node with several shows them in turn, as an attacker does.
    """
    random, faces = Random(seed), [cycle(devices) for devices in cast]
    count, spent, budget_for = 0, 0, lru_cache(1024)(radio.budget)
    events: Iterable[tuple[Any, ...]] = heapq.merge(
        births, meetings(trace, radio.repeat), ((stop,) for stop in stops), key=itemgetter(0)
    )
    for event in events:
        if len(event) == 4:
            _, a, b, seconds = event
            budget = budget_for(seconds)
            cut_at = random.uniform(0, budget) if cut and random.random() < cut else None
            spent += meet(next(faces[a]), next(faces[b]), seconds, budget, cut_at)
            count += 1
        elif len(event) == 3:
            event[1].publish(event[2])
        else:
            yield Progress(event[0], count, spent)
