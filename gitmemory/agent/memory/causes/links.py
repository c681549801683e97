"""The results of following the links between entries. A link says that one entry rests on another."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

LinkKind = Literal["declared", "answer", "note", "quote"]
EntryState = Literal["live", "done", "retired", "reversed", "removed", "retracted"]


@dataclass(frozen=True)
class Linked:
    """An entry that was reached by following links from a starting entry.

    Attributes:
        text: Its last wording to which the link applies.
        live: Whether it is still in force. A done task, a retired directive and a reversed ledger row are not.
        depth: The number of links on the shortest path from the start.
        link: The kind of the last link on that path.
        parent: The id of the entry that is one step nearer the start.
        state: "live", or else why it is not. An entry that was replaced by another value is "removed".
        line: Its line in `path`, or 0 if it is not in the file.
        label: The line that introduces its list, if any.
        inferred: Whether the last link is a guess, as for a belief that only resembles its note.
    """

    id: str
    path: str
    text: str
    live: bool
    depth: int
    link: LinkKind
    parent: str
    state: EntryState
    line: int
    label: str
    inferred: bool = False


@dataclass(frozen=True)
class Unfollowed:
    """An `id` that names no known entry. The entry `cited_by`, in the file `path`, gives it as a cause."""

    id: str
    cited_by: str
    path: str
