"""The `todo drop` command: remove a to-do item that will not be done, or withdraw a question."""

from __future__ import annotations

from gitmemory.agent.memory.writing.keyed import back_up_if_uncommitted
from gitmemory.agent.memory.writing.outcomes import declare_outcomes
from gitmemory.agent.todo.editing import find_item
from gitmemory.agent.todo.questions import find_blocked_item
from gitmemory.agent.writer import Written, check_and_save
from gitmemory.core.check.edit_guard import Edit, read_for_editing
from gitmemory.core.formats.todo import TODO, find_question
from gitmemory.core.git.disk import write_lock
from gitmemory.core.markdown.declarations import make_forgotten_outcomes, wording_hash
from gitmemory.core.markdown.splice import apply_splices, renumber_lists, splices_to_remove_all
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import redact_known


def drop(store: Store, name: str, reason: str) -> Written:
    """Remove an item, record in the file that this was deliberate, and return the item."""
    path = store.require_path(TODO)
    with write_lock(store.repository):
        before = read_for_editing(store, path, TODO)
        item = find_blocked_item(before, name) or find_item(store, before, name)
        entry = item.entry

        after = renumber_lists(apply_splices(before, *splices_to_remove_all(before, [entry])), before)
        outcomes = make_forgotten_outcomes([wording_hash(entry.text)], redact_known(reason, before.text))
        edit = declare_outcomes(store, path, TODO, before, Edit(after, [entry], added_count=-1), outcomes)
        written = check_and_save(store, TODO, before, edit, reason, path)

        notes = ["The question is withdrawn." if find_question(item) else "The item is dropped."]
        notes += back_up_if_uncommitted(store, path, before.lines_of(entry))
    return Written(path, entry.line, entry.labelled_text, written.findings, notes=notes)
