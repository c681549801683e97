"""The `forget` command: remove an outdated entry, or allow an idea again that was recorded as killed."""

from __future__ import annotations

from gitmemory.agent.memory.lookup.by_id import find_belief
from gitmemory.agent.memory.writing.keyed import back_up_if_uncommitted
from gitmemory.agent.memory.writing.outcomes import declare_outcomes
from gitmemory.agent.writer import Written, check_and_save
from gitmemory.core.check.edit_guard import Edit, read_for_editing
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.disk import write_lock
from gitmemory.core.markdown.declarations import make_forgotten_outcomes, wording_hash
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.markdown.splice import apply_splices, splices_to_remove_all
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import redact_known


def forget(store: Store, belief_id: str, reason: str) -> Written:
    """Remove an entry, record in the file that this was deliberate, and return the removed entry."""
    with write_lock(store.repository):
        belief = find_belief(store, belief_id, action="forgotten")
        version = belief.version
        path = version.file

        # A killed idea stays banned after its entry has left the file, so it can be forgotten even then.
        is_killed_idea = marks_of(version.text, version.headings).is_killed
        entries = [] if is_killed_idea and not belief.entry else [belief.require_entry()]

        before = read_for_editing(store, path, MEMORY)
        after = apply_splices(before, *splices_to_remove_all(before, entries))
        outcomes = make_forgotten_outcomes([wording_hash(version.text)], redact_known(reason, before.text))
        edit = declare_outcomes(store, path, MEMORY, before, Edit(after, entries, added_count=-len(entries)), outcomes)
        written = check_and_save(store, MEMORY, before, edit, reason, path)

        if entries:
            line = entries[0].line
            notes = back_up_if_uncommitted(store, path, before.lines_of(entries[0]))
        else:
            line = len(edit.document.lines)  # the comment that records it is on the last line
            notes = []
    return Written(path, line, version.as_entry.labelled_text, written.findings, notes=notes)
