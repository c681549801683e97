"""Build the files for `undo`: each file as it would be without one run's edits, with all later work kept.

An edit is reverted with a three-way merge. The file after the edit is the base, today's file is "ours", and the file
before the edit is "theirs". Where the merge conflicts, today's text stays and is reported as not reverted.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from gitmemory.agent.memory.lookup.dependents import Related
from gitmemory.agent.memory.show import RunChanges
from gitmemory.agent.memory.undo.reversals import (
    ROLES_REVERTED_BY_ENTRY,
    Reversal,
    ReversalPlan,
    is_undoable,
    plan_reversals,
)
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.formats.role import Role
from gitmemory.core.formats.todo import TODO
from gitmemory.core.git.line_merge import merge_lines
from gitmemory.core.git.renames import find_last_commit_changing, follow_renames
from gitmemory.core.git.trees import SUBMODULE_MODE, Blob, BlobEdit, Trees
from gitmemory.core.history.database import EntryKey, Version
from gitmemory.core.history.differences import entries_by_key
from gitmemory.core.markdown.declarations import DeclaredOutcome, add_declaration, make_forgotten_outcomes, wording_hash
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.limits import decode, decode_leniently, encode_keeping_bom
from gitmemory.core.merging.content import Conflict, OnConflict
from gitmemory.core.merging.merge import merge
from gitmemory.core.merging.salvage import remove_entries
from gitmemory.core.store.store import Store

_SAME_LINES_CHANGED = "was changed again later, in the same lines"


class UndoPlan(NamedTuple):
    files: dict[str, bytes | None]  # the new contents of each changed file; None deletes the file
    reversals: list[Reversal]  # the changes to entries that are reverted
    not_reverted: list[Related]


class _FileEdit(NamedTuple):
    """A file's contents before and after consecutive commits of the run. None means that the file did not exist."""

    before: bytes | None
    after: bytes | None


class _RevertedFile(NamedTuple):
    data: bytes | None
    not_reverted: list[Related]


def plan_undo(store: Store, run: RunChanges, reason: str, restore_log_entries: bool) -> UndoPlan:
    """Work out the reverted files. `restore_log_entries` says whether log entries that the run dropped come back."""
    plan = plan_reversals(store, run, restore_log_entries)
    edits_by_path = _read_undoable_edits(store, run)
    paths = [*edits_by_path, *(version.file for version in plan.to_delete)]

    files: dict[str, bytes | None] = {}
    reversals = plan.reversals
    not_reverted = list(plan.not_reverted)
    for path in dict.fromkeys(paths):
        current_blob = Trees(store.objects).blob_at(store.head.commit or "", path)
        current = _read_blob(store, current_blob, path)
        reverted = _revert_file(store, path, current, edits_by_path.get(path, []), plan)
        if reverted.data != current:
            files[path] = reverted.data

        already_reported = {(item.path, item.text) for item in not_reverted}
        not_reverted += [item for item in reverted.not_reverted if (item.path, item.text) not in already_reported]
        reversals = [reversal for reversal in reversals if not _has_failed(reversal, reverted.not_reverted)]

    for path, data in files.items():
        if data is not None:
            files[path] = _declare_removals(store, path, data, reversals, reason)
    return UndoPlan(files, reversals, not_reverted)


def _read_undoable_edits(store: Store, run: RunChanges) -> dict[str, list[_FileEdit]]:
    """Return the run's edits to each file that `undo` reverts, oldest first, under the path that the file has today."""
    edits_by_path = {}
    for path, blob_edits in run.file_edits.items():
        is_submodule = SUBMODULE_MODE in (blob_edits[0].before.mode, blob_edits[-1].after.mode)
        if is_submodule or not is_undoable(store, path):
            continue

        current_path = _follow_rename(store, run, path)
        edits_by_path[current_path] = [
            _FileEdit(_read_blob(store, edit.before, current_path), _read_blob(store, edit.after, current_path))
            for edit in _join_consecutive(blob_edits)
        ]
    return edits_by_path


def _join_consecutive(edits: Sequence[BlobEdit]) -> list[BlobEdit]:
    """Combine edits between which nobody else changed the file."""
    joined: list[BlobEdit] = []
    for edit in edits:
        if joined and joined[-1].after == edit.before:
            joined[-1] = BlobEdit(joined[-1].before, edit.after)
        else:
            joined.append(edit)
    return joined


def _read_blob(store: Store, blob: Blob, path: str) -> bytes | None:
    """Return a file's contents or a symbolic link's target. Return None for a missing file or a submodule."""
    is_regular_file = blob.mode.startswith("100")
    if is_regular_file:
        return store.objects.read_file(blob.id, path)
    if not blob or blob.mode == SUBMODULE_MODE:
        return None
    return store.objects.read(blob.id)


def _follow_rename(store: Store, run: RunChanges, path: str) -> str:
    """Return the file's new path if it was renamed after the run and can be reverted there. Otherwise return `path`."""
    was_deleted_by_run = not run.file_edits[path][-1].after
    if store.head.is_file(path) or was_deleted_by_run:
        return path

    commit = find_last_commit_changing(store.repository, f"{run.commits[-1].id}..HEAD", path)
    if not commit:
        return path
    renamed = follow_renames(store.repository, commit, path, "HEAD")
    return renamed if renamed and is_undoable(store, renamed) else path


def _revert_file(
    store: Store, path: str, current: bytes | None, edits: Sequence[_FileEdit], plan: ReversalPlan
) -> _RevertedFile:
    was_deleted_later = current is None and edits and edits[-1].after is not None
    if was_deleted_later:
        was_created_by_run = edits[0].before is None
        if was_created_by_run:
            return _RevertedFile(data=None, not_reverted=[])
        return _RevertedFile(data=None, not_reverted=[_describe_whole_file(path, "was deleted later")])

    role = store.layout.role_of(path)
    if role and role in ROLES_REVERTED_BY_ENTRY:
        return _revert_by_entry(store, role, path, current, edits, plan)
    return _revert_by_line(path, current, edits)


def _revert_by_line(path: str, current: bytes | None, edits: Sequence[_FileEdit]) -> _RevertedFile:
    """Revert all of the edits or, if any of them conflicts with later work, none."""
    data = current
    for before, after in reversed(edits):
        if data in (before, after):
            data = before
            continue

        merged = merge_lines(after or b"", data or b"", before or b"")
        if not merged.is_clean:
            return _RevertedFile(current, [_describe_whole_file(path, _SAME_LINES_CHANGED)])
        data = merged.data
    return _RevertedFile(data, not_reverted=[])


def _revert_by_entry(
    store: Store, role: Role, path: str, data: bytes | None, edits: Sequence[_FileEdit], plan: ReversalPlan
) -> _RevertedFile:
    """Revert the edits to a Markdown file. An entry that conflicts with later work stays, and the rest is reverted."""
    ignored_keys = _keys_in_file(path, plan.ignored)
    keys_to_delete = _keys_in_file(path, plan.to_delete)
    if keys_to_delete:
        decode(data or b"", path)  # raises if the file can be read only in part, since it must not be written back then
        data = encode_keeping_bom(data, _parse_without(store, role, data, keys_to_delete).text)

    not_reverted = []
    for before, after in reversed(edits):
        if data == after and not ignored_keys:
            data = before  # restore the exact bytes, which works even if the edit made the file unreadable
            continue

        ours = store.parse(role, decode(data or b"", path))
        base = _parse_without(store, role, after, ignored_keys)
        theirs = _parse_without(store, role, before, ignored_keys)
        merged = merge(role, base, ours, theirs, OnConflict.KEEP_OURS)
        not_reverted += _describe_conflicts(merged.conflicts, path)

        should_delete = not merged.document.text.strip() and (before is None or data is None)
        data = None if should_delete else encode_keeping_bom(data or before, merged.document.text)

    must_exist = role in (MEMORY, TODO) and (store.enforced_config.strict or store.layout.is_named(path))
    if data is None and must_exist and store.head.is_file(path):
        data = b""
    return _RevertedFile(data, not_reverted)


def _keys_in_file(path: str, versions: Iterable[Version]) -> set[EntryKey]:
    return {version.key for version in versions if path in (version.file, version.path)}


def _parse_without(store: Store, role: Role, data: bytes | None, keys: Collection[EntryKey]) -> Document:
    """Parse a file, and remove the entries that have these keys."""
    document = store.parse(role, decode_leniently(data or b""))
    entries = entries_by_key(document, role) if keys else {}
    return remove_entries(document, [entry for key, entry in entries.items() if key in keys])


def _describe_whole_file(path: str, why: str) -> Related:
    return Related(id="", path=path, line=1, text="", why=why)


def _describe_conflicts(conflicts: Iterable[Conflict], path: str) -> list[Related]:
    """Return a report item for each entry, heading or other block that later work changed too."""
    items = []
    for current, old, is_entry in conflicts:
        if current and current.entry:
            why = "was changed again later"
            items.append(Related(id="", path=path, line=current.line, text=current.entry.labelled_text, why=why))
        elif current:
            why = f"has a {current.kind} that {_SAME_LINES_CHANGED}"
            items.append(Related(id="", path=path, line=current.line, text=current.text.strip(), why=why))
        elif old and not is_entry:
            why = f"had a {old.kind} that was deleted later"
            items.append(Related(id="", path=path, line=1, text=old.text.strip(), why=why))
    return items


def _has_failed(reversal: Reversal, not_reverted: Iterable[Related]) -> bool:
    """Return whether this reversal's entry, or its whole file, is among the things that could not be reverted."""
    version = reversal.current or reversal.change.last
    text = version.as_entry.labelled_text
    return any(item.path == version.file and item.text in ("", text) for item in not_reverted)


def _declare_removals(store: Store, path: str, data: bytes, reversals: Sequence[Reversal], reason: str) -> bytes:
    """Add a comment to the file that lists the entries which the undo removes or replaces.

    The comment keeps the rules from reporting them as lost, and saves the history from guessing what became of them.
    """
    role = store.layout.role_of(path)
    if not role or role not in ROLES_REVERTED_BY_ENTRY:
        return data

    outcomes: dict[str, DeclaredOutcome] = {}
    for change, current in reversals:
        if not current or current.file != path:
            continue
        if not change.old:
            outcomes |= make_forgotten_outcomes([wording_hash(current.text)], reason)
        elif role is not NOTES and change.outcome == "revised":
            outcomes[wording_hash(current.text)] = DeclaredOutcome(replacement=wording_hash(change.old.text))
    if not outcomes:
        return data

    document = store.parse(role, decode(data, path))
    return encode_keeping_bom(data, add_declaration(document, document, outcomes, store.now).text)
