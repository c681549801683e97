"""Merging three texts with no repository, and some entries to do it with."""

from gitmemory.core.formats import ROLES
from gitmemory.core.merging.merge import merge

A, B, C, D = (
    f"- 2026-01-01 {text}\n" for text in ("Covers are matte", "The owner is in Porto", "Ink is dear", "Post goes daily")
)

MINE, YOURS = "- 2026-01-02 Mine\n", "- 2026-01-03 Yours\n"


def merged(base, ours, theirs, role="memory", **options):
    return merge(ROLES[role], *map(ROLES[role].read, (base, ours, theirs)), **options).document.text


def row(day, source, amount="+7.00 USD", words="Sale"):
    return f"| 2026-01-0{day} | {amount} | {words} | {source} |\n"


def either_way(base, one, other, role="memory"):
    """Return the result, which must not depend on which side is ours."""
    result = merged(base, one, other, role)
    assert merged(base, other, one, role) == result
    return result
