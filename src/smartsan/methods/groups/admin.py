"""The group admin's side: whom to admit, refuse and dismiss, and what the group then is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from smartsan.methods.city import City
from smartsan.methods.groups.reach import STAYING, centre, is_user, users_among, within
from smartsan.methods.trust.similarity import likeness, summed
from smartsan.model.base import MAX_ID
from smartsan.model.groups import Group

_DISTRUSTED = "does not have the group's trust"
_TOPIC_HOLDS = 1.5
"""A topic changes only for one with this many times the interest."""


@dataclass(frozen=True, slots=True)
class Verdict:
    group: Group
    """With its new members, centre and topic. With no members it dissolves."""
    admitted: bool = False
    reason: str = ""
    """Why the applicant was admitted or refused."""
    dismissed: tuple[tuple[str, str], ...] = ()
    """Members who are told to leave, each with the reason."""


def found_group(city: City, group_id: str, founder: str) -> Group:
    """A group of one, around a user whose position is known."""
    return _describe(city, Group(id=group_id, lat=0, lon=0), [founder])


def review(city: City, group: Group, applicant: str | None = None) -> Verdict:
    """Keep the best K_MAX users above π, of the members and the applicant if there is one."""
    settings = city.parameters.groups
    newcomer = None if applicant in group.members else applicant
    owners = [*group.members, newcomer] if newcomer else list(group.members)
    out: dict[str, str] = {}
    for owner in owners:
        reach_m = settings.reach_m * (1 if owner == newcomer else STAYING)
        if not within(city.position(owner), group, reach_m):
            out[owner] = "is out of the group's reach"
    judges = [user for user in users_among(group.members) if user not in out]
    if settings.full_refuses and newcomer and is_user(newcomer) and len(judges) >= settings.k_max:
        out.setdefault(newcomer, "the group is full")
    trust = _trust_of_group(city, judges, [owner for owner in owners if owner not in out], out)

    staying = [owner for owner in owners if owner not in out]
    users = users_among(staying)
    objects = [owner for owner in staying if not is_user(owner)]
    for kind, most in ((users, settings.k_max), (objects, settings.max_objects)):
        if len(kind) > most:
            worth = _worth(city, users, kind, trust)
            if newcomer in worth:
                worth[newcomer] -= settings.margin + 1e-9
            for owner in sorted(kind, key=lambda owner: (-worth[owner], owner))[most:]:
                full = owner == newcomer
                out[owner] = "the group is full" if full else "gave way to a better-suited member"
    remaining = [judge for judge in judges if judge not in out]
    # A newcomer must not get in on the word of the very member whom they displace.
    displaces = newcomer not in out and 0 < len(remaining) < len(users) - 1
    if newcomer and displaces and city.trust_between(remaining, [newcomer]).mean() < settings.pi:
        return replace(review(city, group), reason=_DISTRUSTED)
    if not users:
        out = dict.fromkeys(objects, "the group has no people left") | out

    members = [owner for owner in owners if owner not in out]
    reason = ""
    if applicant:
        reason = out.get(applicant) or f"the group trusts them at {trust[applicant]:.2f}"
    dismissed = tuple((owner, why) for owner, why in out.items() if owner != newcomer)
    return Verdict(_describe(city, group, members), applicant in members, reason, dismissed)


def _trust_of_group(
    city: City, judges: list[str], owners: list[str], out: dict[str, str]
) -> dict[str, float]:
    """The judges' mean trust in each owner. Those below π go into `out`.

    The least trusted goes first and loses their say, so one member cannot take others along.
    """
    if not judges:
        return dict.fromkeys(owners, city.parameters.trust.prior)
    trust = city.trust_between(judges, owners)
    say = np.ones(trust.shape, bool)
    say[range(len(judges)), [owners.index(judge) for judge in judges]] = False
    gone = np.zeros(len(owners), bool)
    while True:
        voices = say.sum(axis=0)
        means = np.where(voices > 0, (trust * say).sum(axis=0) / np.maximum(voices, 1), 1.0)
        # Of two who are distrusted alike, the later arrival goes.
        worst = len(owners) - 1 - int(np.where(gone, np.inf, means)[::-1].argmin())
        if gone[worst] or means[worst] >= city.parameters.groups.pi:
            return dict(zip(owners, means.tolist(), strict=True))
        gone[worst] = True
        out[owners[worst]] = _DISTRUSTED
        if owners[worst] in judges:
            say[judges.index(owners[worst])] = False


def _worth(
    city: City, users: Sequence[str], owners: Sequence[str], trust: dict[str, float]
) -> dict[str, float]:
    """The group's trust in each owner, mixed with their mean similarity to its other people."""
    mix = city.parameters.groups.compactness
    joint = summed([city.taste(user) for user in users])
    worth = {}
    for owner in owners:
        alike = likeness(city.taste(owner), joint, len(users), owner in users)
        worth[owner] = round((1 - mix) * trust[owner] + mix * alike, 9)
    return worth


def _describe(city: City, group: Group, members: Sequence[str]) -> Group:
    users = users_among(members)
    positions = [position for user in users if (position := city.position(user))]
    lat, lon = group.lat, group.lon
    if positions:
        lat, lon = centre(positions, city.parameters.groups.reach_m)
    interest = summed([city.features(user) for user in users])
    if group.topic in interest:
        interest[group.topic] *= _TOPIC_HOLDS
    topic = min(interest, key=lambda tag: (-interest[tag], tag), default=None)
    topic = topic and topic[:MAX_ID]  # folding its case can make a tag longer
    return group.model_copy(
        update={"lat": lat, "lon": lon, "topic": topic, "members": tuple(members)}
    )
