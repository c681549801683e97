"""Restore the memory entries that a run wrote and then lost, for example to `git reset` or `git stash`.

Every write through gitmemory's own commands, such as `gitmemory add`, is kept in the run's write log, with the file's
text before and after. That log and the run's commits show what should be in each file. The log also has the writes
that were refused, so this module can find those that the agent never retried.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from gitmemory.agent.runs.write_log import LoggedWrite, load_logged_writes
from gitmemory.core.base.errors import FileError
from gitmemory.core.base.names import is_evidence
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.role import NO_ROLE, AppendOnly, Record, Role, subtract_records
from gitmemory.core.git.disk import write_atomically
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.limits import decode, decode_leniently, encode_keeping_bom
from gitmemory.core.merging.merge import merge
from gitmemory.core.merging.salvage import find_lost_entries, restore_entries
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.scan import REDACTED
from gitmemory.core.text.words import content_words, format_count, shorten
from gitmemory.runner.reconcile.baseline import Checkpoint
from gitmemory.runner.reconcile.closing_state import ClosingState
from gitmemory.runner.workspace import Workspace

# A refused write counts as retried if this share of its words was added later. A retry usually adds a source or splits
# the entry, and keeps nearly all the words.
_MIN_RETRIED_WORD_SHARE = 0.9
_MAX_QUOTED_ENTRIES = 3
_MAX_QUOTED_CHARS = 100


class _Edit(NamedTuple):
    """An edit that the run made to one memory file."""

    before: Document
    after: Document
    is_from_write_log: bool  # False if the edit was found in a commit, a stash or a quarantined file


def restore_lost_entries(workspace: Workspace, closing: ClosingState, quarantined: Mapping[str, bytes]) -> bool:
    """Put the run's lost entries back into the work tree, and return whether any file changed.

    `quarantined` has the run's version of each file that was just reverted because it broke a rule.
    """
    store = workspace.open_store()
    writes = [write for write in load_logged_writes(workspace.state) if not write.refusal]
    has_changed = False
    for role, _, path in workspace.layout_at(closing.checkpoint.base).files:
        edits = _find_edits_to_check(workspace, closing, role, path, writes, quarantined)
        if not edits or path in closing.owner_edited_paths(workspace.trees) or closing.is_left_alone(path):
            continue
        if _restore_file(workspace, store, closing.checkpoint, role, path, edits):
            has_changed = True

    if _restore_evidence(workspace, store, writes):
        has_changed = True
    return has_changed


def find_abandoned_writes(workspace: Workspace) -> list[LoggedWrite]:
    """Return the writes that were refused, and that the agent did not retry successfully."""
    store = workspace.open_store()
    abandoned = {}
    for write in load_logged_writes(workspace.state):
        if write.refusal and not _was_retried(workspace, store, write):
            abandoned[write.path, write.words] = write
    return list(abandoned.values())


def _was_retried(workspace: Workspace, store: Store, write: LoggedWrite) -> bool:
    """Return whether the words of a refused write have reached its file after all."""
    role = workspace.layout_at(workspace.head).role_of(write.path) or NO_ROLE
    refused_words = content_words(write.words)
    current = workspace.parse(role, decode_leniently(store.work_tree.read(write.path) or b""))
    at_start = store.read(write.path, role, store.snapshot_at(workspace.context.start_commit or None))
    added_records = _added_records(role, at_start, current)

    if any(refused_words <= content_words(entry.text) for entry in current.entries):
        return True
    added_words = content_words(" ".join(record.words for record in added_records))
    return len(refused_words & added_words) >= _MIN_RETRIED_WORD_SHARE * len(refused_words)


def _find_edits_to_check(
    workspace: Workspace,
    closing: ClosingState,
    role: Role,
    path: str,
    writes: Sequence[LoggedWrite],
    quarantined: Mapping[str, bytes],
) -> list[_Edit]:
    """Return the run's edits to one file that should be made again if they are missing.

    Nothing may be removed from an append-only file (the directives or the ledger), so all its edits count. From any
    other file the agent may delete on purpose, so its edits count only if git or the quarantine may have undone them.
    """
    logged_edits = [
        _Edit(workspace.parse(role, write.before), workspace.parse(role, write.after), is_from_write_log=True)
        for write in writes
        if write.path == path
    ]
    if isinstance(role, AppendOnly):
        return [*_find_unlogged_edits(workspace, closing, role, path, quarantined), *reversed(logged_edits)]
    if closing.git_activity.may_have_lost_edits or path in quarantined:
        return logged_edits
    return []


def _find_unlogged_edits(
    workspace: Workspace, closing: ClosingState, role: Role, path: str, quarantined: Mapping[str, bytes]
) -> list[_Edit]:
    """Return the edits to a file that are in its quarantined version, and in the run's commits and stashes."""
    versions = []
    if path in quarantined:
        versions.append((workspace.read_file(closing.checkpoint.base, path), quarantined[path]))
    for edited_path, parent, commit in closing.git_activity.append_only_edits:
        if edited_path == path:
            versions.append((workspace.read_file(parent, path), workspace.read_file(commit, path)))

    edits = []
    for old_content, new_content in versions:
        with suppress(FileError):
            before = workspace.parse(role, decode(old_content, path))
            after = workspace.parse(role, decode(new_content, path))
            edits.append(_Edit(before, after, is_from_write_log=False))
    return edits


def _restore_file(
    workspace: Workspace, store: Store, checkpoint: Checkpoint, role: Role, path: str, edits: list[_Edit]
) -> bool:
    """Add the entries of these edits that the file lacks, and return whether there were any."""
    content = store.work_tree.read(path) or b""
    current = workspace.parse(role, decode_leniently(content))
    edits = _mask_edits(workspace, store, role, path, current, edits)
    if all(edit.after == current for edit in edits):
        return False

    if isinstance(role, AppendOnly):
        owner_identities = _uncommitted_owner_records(workspace, checkpoint, role, path)
        restored = _add_lost_records(role, current, edits, owner_identities)
    else:
        restored = _redo_lost_edits(role, current, edits)
    restored_records = _added_records(role, current, restored)
    if not restored_records:
        return False

    write_atomically(store.work_tree.disk_path(path), encode_keeping_bom(content, restored.text))
    count = format_count(len(restored_records), "entry")
    samples = [shorten(record.words, _MAX_QUOTED_CHARS) for record in restored_records[:_MAX_QUOTED_ENTRIES]]
    workspace.report_rescue(f"Restored {count} that the run wrote to {path} and then lost: {'; '.join(samples)}")
    return True


def _mask_edits(
    workspace: Workspace, store: Store, role: Role, path: str, current: Document, edits: list[_Edit]
) -> list[_Edit]:
    """Mask the same secrets in the edits as in the file, so that a masked entry is not mistaken for a lost one."""
    if REDACTED not in current.text or not workspace.gate.scans_for_secrets(store.head):
        return edits
    known_text = decode_leniently(store.head.read(path) or b"") + current.text

    def mask(document: Document) -> Document:
        return store.parse(role, workspace.gate.mask(document.text, known_text))

    return [edit._replace(before=mask(edit.before), after=mask(edit.after)) for edit in edits]


def _uncommitted_owner_records(workspace: Workspace, checkpoint: Checkpoint, role: Role, path: str) -> set[str]:
    """Return the identities of the records that the owner has added but not committed.

    The agent's commits and stashes may include these by accident, and they must not be restored as the run's work.
    """
    committed = workspace.parse(role, decode_leniently(workspace.read_file(checkpoint.base, path)))
    with_owner_edits = workspace.parse(role, decode_leniently(workspace.read_file(checkpoint.owner_tree, path)))
    return _identities(_added_records(role, committed, with_owner_edits))


def _add_lost_records(role: Role, document: Document, edits: Sequence[_Edit], owner_identities: set[str]) -> Document:
    """Return an append-only file with the records that these edits added and that it lacks."""
    # Two records that were each written by a command are separate records, however alike they are.
    distinct_identities: set[str] = set()
    for edit in edits:
        if edit.is_from_write_log:
            distinct_identities |= _identities(_added_records(role, edit.before, edit.after))

    for edit in edits:
        lost = find_lost_entries(role, edit.before, edit.after, document, distinct_identities)
        entries = [record.entry for record in lost if record.identity not in owner_identities]
        document = restore_entries(role, document, edit.after, entries)
    return document


def _redo_lost_edits(role: Role, document: Document, edits: Sequence[_Edit]) -> Document:
    """Return the file with each lost edit made again. The order is kept, so that replacements replace again."""
    earlier_identities: set[str] = set()
    for edit in edits:
        earlier_identities |= _identities(role.records(edit.before))

    # Go from the newest edit to the oldest. An entry is not lost if a later edit that survived removed it.
    removed_on_purpose: set[str] = set()
    lost_edits = []
    for edit in reversed(edits):
        missing = find_lost_entries(role, edit.before, edit.after, document, earlier_identities)
        if _identities(missing) - removed_on_purpose:
            lost_edits.append(edit)
        else:
            removed_records = subtract_records(role.records(edit.before), role.records(edit.after))
            removed_on_purpose |= _identities(removed_records)

    for edit in reversed(lost_edits):
        document = merge(role, edit.before, document, edit.after).document
    return document


def _restore_evidence(workspace: Workspace, store: Store, writes: Sequence[LoggedWrite]) -> bool:
    """Restore the evidence files that the run stored and then lost, if the memory still cites them.

    Return whether there were any.
    """
    missing_files = {}
    for write in writes:
        if is_evidence(store.root.relative_path(write.path)) and not store.work_tree.is_file(write.path):
            missing_files[write.path] = write.after
    if not missing_files:
        return False

    memory_paths = workspace.layout_at(workspace.head).paths(MEMORY)
    memory_content = b"".join(store.work_tree.read(path) or b"" for path in memory_paths)
    cited_paths = [path for path in missing_files if path.encode() in memory_content]
    for path in cited_paths:
        write_atomically(store.work_tree.disk_path(path), missing_files[path].encode())
        workspace.report_rescue(f"{path}, which the run stored and the memory cites, was missing, and was restored.")
    return bool(cited_paths)


def _added_records(role: Role, before: Document, after: Document) -> list[Record]:
    return subtract_records(role.records(after), role.records(before))


def _identities(records: Sequence[Record]) -> set[str]:
    return {record.identity for record in records}
