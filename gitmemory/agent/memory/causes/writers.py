"""Add a task, a question or a ledger row that rests on the entries whose ids are in `because`, and return its id."""

from __future__ import annotations

from collections.abc import Sequence

from gitmemory.agent.ledger import booking
from gitmemory.agent.memory.causes.citing import resolve_causes
from gitmemory.agent.memory.writing.added import Added, with_id
from gitmemory.agent.todo import editing, questions
from gitmemory.agent.writer import require_text
from gitmemory.core.store.store import Store
from gitmemory.core.text.causes import without_causes


def add_task(store: Store, text: str, top: bool, after: str, because: Sequence[str]) -> Added:
    causes = resolve_causes(store, because, text)
    task = require_text(without_causes(text), "the item")
    written = editing.add(store, task + causes.mark, top, after=after)
    return with_id(store, written, causes.notes)


def add_question(store: Store, text: str, because: Sequence[str]) -> Added:
    causes = resolve_causes(store, because, text)
    written = questions.ask(store, without_causes(text), causes.ids)
    return with_id(store, written, causes.notes)


def add_transaction(store: Store, amount: str, description: str, source: str, because: Sequence[str]) -> Added:
    causes = resolve_causes(store, because, description, source)
    written = booking.add(store, amount, without_causes(description), without_causes(source), causes.ids)
    return with_id(store, written, causes.notes)
