"""The social agent's side: which groups to ask, which to leave, and whether to found one."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from smartsan.methods.city import City
from smartsan.methods.groups.reach import STAYING, is_user, users_among, within
from smartsan.methods.trust.similarity import likeness
from smartsan.model.groups import Group
from smartsan.model.parameters import GroupSettings

_ALONE = -1.0


@dataclass(frozen=True, slots=True)
class Join:
    group: str
    reason: str
    instead_of: str | None = None
    """A group to leave, but only once this one has accepted."""


@dataclass(frozen=True, slots=True)
class Plan:
    join: tuple[Join, ...] = ()
    leave: tuple[tuple[str, str], ...] = ()
    """Groups to leave now, each with the reason."""
    found: bool = False


def plan(
    city: City,
    owner: str,
    own: Sequence[Group],
    nearby: Sequence[Group],
    avoid: Collection[str] = (),
) -> Plan:
    """One period's decision. `nearby` has the nearest first.

    `avoid` names the groups that lately refused or dismissed the owner, or that it left.
    """
    settings, position = city.parameters.groups, city.position(owner)
    if position is None:
        return Plan(leave=tuple((group.id, "has no known position") for group in own))
    leave = {
        group.id: "moved out of its reach"
        for group in own
        if not within(position, group, settings.reach_m * STAYING)
    }
    mine = [group for group in own if group.id not in leave]
    skipped = {group.id for group in own}.union(avoid)
    reachable = (
        group
        for group in nearby
        if group.id not in skipped
        and _has_room(group, owner, settings)
        and within(position, group, settings.reach_m)
    )
    others = list(islice(reachable, max(0, settings.n_max - len(mine))))
    people = {group.id: users_among(group.members) for group in mine + others}
    trust, worth = _weigh(city, owner, people)

    leave |= {g.id: "no longer trusts its members" for g in mine if trust[g.id] < settings.chi}
    kept = sorted((g.id for g in mine if g.id not in leave), key=lambda g: (-worth[g], g))
    while len(kept) > settings.max_groups or (len(kept) > 1 and worth[kept[-1]] == _ALONE):
        leave[kept.pop()] = "has better groups"

    joins: list[Join] = []
    room = settings.max_groups - len(kept)
    best = worth[kept[0]] if kept else _ALONE
    alone_in = kept[0] if kept and worth[kept[0]] == _ALONE else None
    # The sort is stable, so of two equal groups the nearer one is asked.
    for group in sorted(others, key=lambda group: -worth[group.id]):
        if trust[group.id] < settings.chi or worth[group.id] == _ALONE:
            continue
        # Of two lone founders only one moves, or they would swap for ever.
        if alone_in and len(people[group.id]) == 1 and group.id > alone_in:
            continue
        # Getting into a full group costs somebody their place, so it must beat all one has.
        full = is_user(owner) and len(people[group.id]) >= settings.k_max
        if full and (joins or worth[group.id] <= best + settings.margin):
            continue
        reason = f"trusts its members at {trust[group.id]:.2f}"
        if kept and kept[-1] == alone_in:
            joins.append(Join(group.id, reason, kept.pop()))
        elif room > 0:
            joins.append(Join(group.id, reason))
            room -= 1
        elif kept and worth[group.id] > worth[kept[-1]] + settings.margin:
            joins.append(Join(group.id, reason, kept.pop()))
    found = is_user(owner) and settings.max_groups > 0 and not kept and not joins
    return Plan(tuple(joins), tuple(leave.items()), found)


def _has_room(group: Group, owner: str, settings: GroupSettings) -> bool:
    if is_user(owner):
        return not settings.full_refuses or len(users_among(group.members)) < settings.k_max
    return len(group.members) - len(users_among(group.members)) < settings.max_objects


def _weigh(
    city: City, owner: str, people: Mapping[str, list[str]]
) -> tuple[dict[str, float], dict[str, float]]:
    """By group: the owner's mean trust in its other people, and that mixed with similarity."""
    trust, worth = dict.fromkeys(people, 1.0), dict.fromkeys(people, _ALONE)
    everyone = list(chain.from_iterable(people.values()))
    row = city.trust_between([owner], everyone)[0].tolist() if everyone else []
    trust_in = dict(zip(everyone, row, strict=True))
    mix, taste = city.parameters.groups.compactness, city.taste(owner)
    for group, users in people.items():
        if in_others := [trust_in[user] for user in users if user != owner]:
            trust[group] = sum(in_others) / len(in_others)
            joint = city.joint_taste(group, users) if taste else {}
            alike = likeness(taste, joint, len(users), owner in users)
            worth[group] = round((1 - mix) * trust[group] + mix * alike, 9)
    return trust, worth
