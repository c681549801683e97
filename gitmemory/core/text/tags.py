"""Read and write tags: the `(name: value)` notes in a memory entry, such as `(until: 2026-06-01)`."""

from __future__ import annotations

import re

CHECK = "check"  # how to verify the entry
UNTIL = "until"  # when the entry expires
RECONFIRMED = "reconfirmed"  # when the entry was checked again
IMPORTED = "imported"  # the entry was copied in from elsewhere
CONFLICT = "conflict"  # a merge kept two versions of the entry
BELIEF = "belief"  # in a retraction, the id of the retracted entry
BECAUSE = "because"  # the ids of the entries that this one rests on
AFTER = "after"  # in a task, the day that the task waits for

BOOKKEEPING = (UNTIL, RECONFIRMED, IMPORTED, CONFLICT)  # these tags are not part of what the entry claims


def find_values(text: str, name: str) -> list[str]:
    """Return the value of each tag with this name.

    A value ends at a bracket or a semicolon, because tags may share brackets: `(check: stock; until: 2026-06-01)`.
    """
    tag_value = rf"(?i)[(\[;,] ?{name}: ?(?=([^()\[\];]{{1,200}}))"
    return re.findall(tag_value, text)


def find_spans(text: str, name: str) -> list[range]:
    """Return the offsets of each tag with this name, from its opening bracket up to its closing bracket."""
    tag = rf"(?i)[(\[] ?{name}:[^()\[\]]*"
    return [range(match.start(), match.end()) for match in re.finditer(tag, text)]


def prefix(name: str) -> str:
    """Return the text that comes before a tag's value, such as "(until: "."""
    return f"({name}: "


def format_tag(name: str, value: str) -> str:
    """Return a tag as text, such as "(until: 2026-06-01)"."""
    return f"{prefix(name)}{value})"


def remove_tag(text: str, name: str) -> str:
    """Remove each tag with this name, along with the space before it."""
    tag = rf" ?{re.escape(prefix(name))}[^()]*\)"
    return re.sub(tag, "", text)
