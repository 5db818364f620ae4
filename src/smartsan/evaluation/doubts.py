"""Inputs that can be evaluated, but whose result would mislead. Each doubt is one sentence."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from smartsan.formats.ratings import Ratings
from smartsan.formats.visits import CheckIns
from smartsan.methods.city import City
from smartsan.methods.recommend.registry import known_methods, make_scorer, unwrapped
from smartsan.methods.recommend.scorer import Scorer
from smartsan.methods.recommend.trusted import FriendsAverage
from smartsan.model.contacts import Trace
from smartsan.model.experiments import RatingsSetup
from smartsan.model.parameters import Parameters
from smartsan.model.users import Trust
from smartsan.model.wording import counted, first_few


def about_check_ins(
    folder: Path, data: CheckIns, methods: Sequence[str], parameters: Parameters
) -> Iterator[str]:
    times = np.array([time for _, _, time in data.visits])
    if late := int((times < np.maximum.accumulate(times)).sum()):
        yield (
            f"{folder}: visits.csv has {counted(late, 'row')} below a later visit. The rows are "
            "replayed as they stand, so methods learn from the future; sort them by time."
        )
    yield from _about_ties(folder / "friends.csv", data.friends, {row[0] for row in data.visits})
    city, known = City(parameters), known_methods(parameters.ranker)
    for name in methods:
        scorer = make_scorer(city, unwrapped(name, known))
        if type(scorer).score in (Scorer.score, FriendsAverage.score):
            yield f"{name} ranks by ratings, and check-ins have none, so its figures say nothing."


def about_ratings(
    files: RatingsSetup, train: Ratings, test: Ratings, trust: Sequence[Trust]
) -> Iterator[str]:
    rated = set(zip(train.users, train.items, strict=True))
    if leaked := sum(pair in rated for pair in zip(test.users, test.items, strict=True)):
        yield (
            f"{files.test}: {files.train} has the same user and item for {leaked:,} of its "
            f"{counted(len(test.users), 'row')}, so the errors may be too low."
        )
    low, high = train.values.min(), train.values.max()
    if outside := int(((test.values < low) | (test.values > high)).sum()):
        yield (
            f"{files.test}: has {counted(outside, 'rating')} outside the scale of {files.train}, "
            f"{low:g} to {high:g}."
        )
    for kind, known, asked in (
        ("users", train.users, test.users),
        ("items", train.items, test.items),
    ):
        if set(known).isdisjoint(asked):
            yield f"{files.test}: none of its {kind} is in {files.train}."
    yield from about_trust(files.trust, trust, set(train.users))


def about_trust(file: Path | None, trust: Sequence[Trust], users: Collection[str]) -> Iterator[str]:
    return _about_ties(file, [(tie.user, tie.other) for tie in trust], users)


def about_trace(file: Path, trace: Trace) -> Iterator[str]:
    if instants := int((trace.end == trace.start).sum()):
        yield f"{file}: no bytes can cross in {counted(instants, 'contact')} of 0 s."


def about_mapping(file: object, users: Iterable[str], nodes: Collection[str]) -> Iterator[str]:
    """The two files seem to be about the same people, but are not matched by id."""
    names = sorted(users)
    strangers = [name for name in names if name not in nodes]
    if 0 < 2 * len(strangers) < len(names):
        yield (
            f"{file}: most of its users are nodes, but not {first_few(strangers, 3)}. So all "
            "users are put on nodes at random; leave those out to keep each on their own."
        )


def _about_ties(
    file: Path | None, ties: Sequence[tuple[str, str]], users: Collection[str]
) -> Iterator[str]:
    if ties and not any(one in users and other in users for one, other in ties):
        yield f"{file}: none of its ties joins two users of this evaluation."
