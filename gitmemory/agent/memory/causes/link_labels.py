"""The few words that `why` and the report put beside a linked entry."""

from __future__ import annotations

from gitmemory.agent.memory.causes.links import Linked

# A link that the writer declared is the usual kind, and needs no words.
_CAUSE_BY_LINK = {"answer": "the question", "note": "its note", "quote": "quoted"}
_CONSEQUENCE_BY_LINK = {"answer": "the answer", "note": "from that note", "quote": "quotes it"}


def describe_link(entry: Linked, is_cause: bool) -> str:
    """Return how an entry is linked to its parent, such as "quotes it". Return "" for a declared link."""
    descriptions = _CAUSE_BY_LINK if is_cause else _CONSEQUENCE_BY_LINK
    description = descriptions.get(entry.link, "")
    return f"maybe {description}" if entry.inferred and description else description
