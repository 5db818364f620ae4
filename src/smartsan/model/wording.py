"""Counts and long lists, in words."""

from collections.abc import Sequence


def counted(count: int, noun: str, plural: str = "") -> str:
    """The count with its noun.

    >>> counted(1, "tie"), counted(1200, "community", "communities")
    ('1 tie', '1,200 communities')
    """
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def first_few(names: Sequence[str], most: int) -> str:
    """At most so many names, and how many are left out.

    >>> first_few(["ann", "ben", "cat"], 2)
    'ann, ben and 1 more'
    """
    more = len(names) - most
    return ", ".join(names[:most]) + f" and {more:,} more" * (more > 0)
