"""Names what happened to communities when links turned strong, or weak (Figures 5 and 6)."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from smartsan.methods.communities.percolation import Members

Kind = Literal["birth", "growth", "merge", "death", "shrinkage", "split"]
Name = TypeVar("Name", int, str)


@dataclass(frozen=True)
class Change(Generic[Name]):
    kind: Kind
    place: Name
    before: tuple[frozenset[Name], ...]
    after: tuple[frozenset[Name], ...]


def after_adding(
    place: int, before: Sequence[Members], after: Sequence[Members]
) -> Iterator[Change[int]]:
    kinds: tuple[Kind, ...] = "birth", "growth", "merge"
    for parts, whole in _lineage(before, after):
        yield Change(kinds[min(len(parts), 2)], place, parts, (whole,))


def after_removing(
    place: int, before: Sequence[Members], after: Sequence[Members]
) -> Iterator[Change[int]]:
    kinds: tuple[Kind, ...] = "death", "shrinkage", "split"
    for parts, whole in _lineage(after, before):
        yield Change(kinds[min(len(parts), 2)], place, (whole,), parts)


def _lineage(
    sparser: Sequence[Members], denser: Sequence[Members]
) -> Iterator[tuple[tuple[Members, ...], Members]]:
    """A link never parts a community (Theorem 1), so each lies within one of the denser graph."""
    same = set(sparser) & set(denser)
    parts = [part for part in sparser if part not in same]
    anchors = {next(iter(part)) for part in parts}
    holders = defaultdict(list)
    for whole in sorted(denser, key=lambda whole: (whole in same, len(whole))):
        for anchor in whole & anchors:
            holders[anchor].append(whole)
    found: dict[Members, list[Members]] = {whole: [] for whole in denser if whole not in same}
    for part in parts:
        whole = next(whole for whole in holders[next(iter(part))] if part <= whole)
        found.setdefault(whole, [whole]).append(part)
    return ((tuple(parts), whole) for whole, parts in found.items())
