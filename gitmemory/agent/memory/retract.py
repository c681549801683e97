"""The `retract` command: remove a false entry, and record why so that the agent does not write it again.

The record is one line in the memory's "Graveyard" section, which also lists the ideas that were tried and killed.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from gitmemory.agent.memory.causes.links import Unfollowed
from gitmemory.agent.memory.lookup.by_id import find_belief
from gitmemory.agent.memory.lookup.consequences import find_consequences
from gitmemory.agent.memory.lookup.dependents import Related
from gitmemory.agent.memory.writing.keyed import back_up_if_uncommitted
from gitmemory.agent.memory.writing.outcomes import declare_outcomes
from gitmemory.agent.memory.writing.placement import insert_entry
from gitmemory.agent.writer import Written, check_and_save, log_if_refused
from gitmemory.core.base.errors import UsageError
from gitmemory.core.check.edit_guard import Edit, read_for_editing
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.disk import write_lock
from gitmemory.core.history.database import Version
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.markdown.splice import apply_splices, escape_entry_text, splices_to_remove_all
from gitmemory.core.matching.retraction import format_retraction
from gitmemory.core.store.store import Store
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.masking import redact, redact_known
from gitmemory.core.text.sources.sourcing import is_meaningful

_LEADING_BECAUSE = regex(r"(?i)^because\b ?")


@dataclass(frozen=True)
class Retraction(Written):
    """The result of `retract`. The inherited fields describe the graveyard line that was written."""

    id: str = ""  # the id of the false entry
    related: list[Related] = field(default_factory=list)  # all that it led to, and then guesses
    unfollowed: list[Unfollowed] = field(default_factory=list)  # the links that lead nowhere, and so may hide more


def retract(store: Store, belief_id: str, reason: str) -> Retraction:
    """Retract an entry as false. This also works if the entry was already removed, to keep it from coming back."""
    clean_reason = _LEADING_BECAUSE.sub("", escape_entry_text(reason))
    if not is_meaningful(clean_reason):
        raise UsageError("say why the entry is false, so that a later run can tell whether the reason still applies")

    with write_lock(store.repository), log_if_refused(store, store.require_path(MEMORY), reason):
        version, entry = find_belief(store, belief_id, action="retracted")
        _require_retractable(version)
        path = version.file
        before = read_for_editing(store, path, MEMORY)

        claim = redact(version.as_entry.labelled_text)
        clean_reason = redact_known(clean_reason, before.text)
        text = format_retraction(
            str(store.today), claim, clean_reason, version.belief_id, store.enforced_config.entry_chars
        )

        edit = _plan_edit(store, path, before, entry, text)
        written = check_and_save(store, MEMORY, before, edit, reason, path)
        notes = back_up_if_uncommitted(store, path, before.lines_of(entry)) if entry else []

    related, unfollowed = find_consequences(store.reopen(), [version])
    line = next(entry.line for entry in edit.document.entries if entry.marks.retracted_id == version.belief_id)
    return Retraction(
        path, line, text, written.findings, notes=notes, id=version.belief_id, related=related, unfollowed=unfollowed
    )


def _require_retractable(version: Version) -> None:
    if version.event == "retracted":
        raise UsageError(f"{version.belief_id} is already retracted")
    if version.is_end and version.event == "merged":
        raise UsageError(
            f"{version.belief_id} was merged into {version.related_id}; retract or correct that entry instead"
        )
    if marks_of(version.text, version.headings).is_killed:
        raise UsageError(
            f"{version.belief_id} is a line of the graveyard (the list of rejected ideas), "
            f"so it cannot be retracted. If it is wrong, run `gitmemory forget {version.belief_id}`"
        )


def _plan_edit(store: Store, path: str, before: Document, false_entry: Entry | None, retraction: str) -> Edit:
    """Return an edit that adds the retraction, and removes the false entry if it is still in the file."""
    removed = [false_entry] if false_entry else []
    after = apply_splices(before, *splices_to_remove_all(before, removed)) if removed else before
    needs_divider = store.layout.needs_divider(path)
    after = insert_entry(after, retraction, "killed", store.today, original=before, needs_divider=needs_divider)

    net_added = 1 - len(removed)
    edit = Edit(after, removed, added_count=net_added)
    # The retraction quotes only the entry's last wording. This records its earlier wordings in an HTML comment.
    return declare_outcomes(store, path, MEMORY, before, edit, {})
