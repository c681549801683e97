"""The `reconfirm` command: record that a memory entry was checked again and is still true."""

from __future__ import annotations

from gitmemory.agent.memory.lookup.by_id import find_belief
from gitmemory.agent.memory.writing.evidence import Evidence, save_with_evidence, source_with_evidence
from gitmemory.agent.writer import Written, log_if_refused
from gitmemory.core.base.errors import UsageError
from gitmemory.core.check.edit_guard import Edit, read_for_editing
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.disk import write_lock
from gitmemory.core.markdown.marks import with_reconfirmation
from gitmemory.core.markdown.splice import apply_splices, escape_entry_text, splice_to_replace
from gitmemory.core.store.store import Store
from gitmemory.core.text.sources import sourcing


def reconfirm(store: Store, belief_id: str, how: str, evidence: Evidence | None = None) -> Written:
    """Mark an entry with today's date and how it was checked. It keeps its original date, and so its position."""
    how = escape_entry_text(how).replace("(", "").replace(")", "")  # the mark itself is written in parentheses
    how = source_with_evidence(how, evidence)
    if not sourcing.is_meaningful(how) or not sourcing.names_a_check(how):
        raise UsageError("say how you checked the entry: name the page, the command or the person that confirmed it")

    with write_lock(store.repository), log_if_refused(store, store.require_path(MEMORY), how):
        belief = find_belief(store, belief_id, action="reconfirmed")
        entry = belief.require_entry()
        path = belief.version.file

        before = read_for_editing(store, path, MEMORY)
        new_lines = with_reconfirmation(before.lines_of(entry), store.today, how)
        edit = Edit(apply_splices(before, splice_to_replace(entry, new_lines)), [entry], added_count=0)
        return save_with_evidence(evidence, store, path, before, edit, how, is_reconfirmation=True)
