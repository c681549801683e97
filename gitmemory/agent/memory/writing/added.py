"""The result of a command that adds an entry, a task, a question or a ledger row."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from gitmemory.agent.memory.lookup.near import Neighbour
from gitmemory.agent.writer import Written
from gitmemory.core.beliefs.line_ids import find_ids_by_line
from gitmemory.core.store.store import Store


@dataclass(frozen=True)
class Added(Written):
    """A new entry, with its id. In the memory, `near` lists up to three entries that it may correct or repeat."""

    id: str = ""
    near: list[Neighbour] = field(default_factory=list)


def with_id(store: Store, written: Written, extra_notes: Sequence[str] = ()) -> Added:
    """Return what was just written with its id, by which a later entry can cite it."""
    return Added(
        path=written.path,
        line=written.line,
        text=written.text,
        findings=written.findings,
        notes=[*written.notes, *extra_notes],
        id=find_ids_by_line(store.reopen(), written.path).get(written.line, ""),
    )
