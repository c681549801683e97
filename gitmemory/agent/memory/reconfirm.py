"""`reconfirm`: recording that an entry was checked again."""

from __future__ import annotations

from gitmemory.agent.memory.lookup.by_id import find
from gitmemory.agent.memory.writing.evidence import Evidence, save_with, source_with_evidence
from gitmemory.agent.writer import Written, kept_if_refused
from gitmemory.core.base.errors import UsageError
from gitmemory.core.check.edit_guard import Edit, to_edit
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.disk import write_lock
from gitmemory.core.markdown.marks import with_reconfirmation
from gitmemory.core.markdown.splice import (
    as_text,
    replacing,
    spliced,
)
from gitmemory.core.store.store import Store
from gitmemory.core.text.sources import sourcing


def reconfirm(store: Store, name: str, how: str, evidence: Evidence | None = None) -> Written:
    """Record a new check. The entry keeps its own date, and so its place."""
    how = source_with_evidence(as_text(how).replace("(", "").replace(")", ""), evidence)
    if not sourcing.is_meaningful(how) or not sourcing.names_a_check(how):
        raise UsageError("say how you checked it: name the page, the command or the person")

    with write_lock(store.repository), kept_if_refused(store, store.path_of(MEMORY), how):
        found = find(store, name, "is reconfirmed")
        path, entry = found.version.file, found.live_entry
        before = to_edit(store, path, MEMORY)
        after = spliced(before, replacing(entry, with_reconfirmation(before.source(entry), store.today, how)))
        return save_with(evidence, store, path, before, Edit(after, [entry], adds=0), how, is_check=True)
