"""Copy ("carry") the memory edits that the agent made on a feature branch to the home branch.

The home branch is the branch on which the run started, and the only one that the next run reads. When the feature
branch is merged later, the same entries may arrive again, so this module also removes those duplicates.
"""

from __future__ import annotations

from collections.abc import Iterator

from gitmemory.agent.runs.state import EventKind
from gitmemory.core.base.errors import FileError
from gitmemory.core.base.names import DOUBLES_TRAILER
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.role import Record, Role, subtract_records
from gitmemory.core.git.disk import write_atomically, write_lock
from gitmemory.core.git.trees import Blob
from gitmemory.core.markdown.limits import decode, encode_keeping_bom
from gitmemory.core.merging.merge import merge
from gitmemory.core.merging.salvage import find_lost_entries, restore_entries
from gitmemory.core.text.decoding import decode_utf8_leniently
from gitmemory.core.text.words import format_count, format_paths
from gitmemory.runner.carried_entries import count_carried_entries, entry_digest, find_duplicates, remove_entries
from gitmemory.runner.git_objects import REGULAR_FILE_MODE
from gitmemory.runner.reconcile.closing_state import ClosingState
from gitmemory.runner.reconcile.moves import advance_branch
from gitmemory.runner.workspace import Workspace


def carry_edits_home(workspace: Workspace, closing: ClosingState) -> None:
    """Apply each feature branch edit to the home branch's file in the work tree. This is safe to call twice."""
    store = workspace.open_store()
    layout = workspace.layout_at(closing.checkpoint.base)
    changed_paths = []
    for path, before, after in _feature_branch_edits(workspace, closing):
        current = store.work_tree.read(path) or b""
        try:
            updated = _apply_edit(layout.role_of(path), path, before, after, current)
        except FileError as error:
            workspace.report_problem(f"What the run wrote on another branch stays there, because {error}.")
            continue
        if updated != current:
            write_atomically(store.work_tree.disk_path(path), updated)
            if path not in changed_paths:
                changed_paths.append(path)

    if changed_paths:
        message = (
            f"What the run wrote to {format_paths(changed_paths)} on another branch "
            "was copied to the home branch, where the memory is kept."
        )
        workspace.report(EventKind.MERGE, message)


def list_carried_digests(workspace: Workspace, closing: ClosingState) -> list[str]:
    """Return a digest for each entry in the work tree that the run added on a feature branch."""
    store = workspace.open_store()
    layout = workspace.layout_at(closing.checkpoint.base)

    added_by_path: dict[str, set[str]] = {}
    for path, before, after in _feature_branch_edits(workspace, closing):
        role = layout.role_of(path)
        if role:
            old_records = _parse_records(workspace, role, before)
            new_records = _parse_records(workspace, role, after)
            added = {record.identity for record in subtract_records(new_records, old_records)}
            added_by_path.setdefault(path, set()).update(added)

    digests = []
    for path, added in added_by_path.items():
        records = _parse_records(workspace, layout.role_for_parsing(path), store.work_tree.read(path) or b"")
        digests += [entry_digest(path, record) for record in records if record.identity in added]
    return digests


def drop_duplicates(workspace: Workspace) -> None:
    """Commit the removal of any entries that a pull has brought in a second time.

    That happens because a git host merges pull requests without our merge driver.
    """
    store = workspace.open_store()
    trees = workspace.trees
    head = store.head.commit or ""
    carried_counts = count_carried_entries(store)

    fixed_files = {}
    duplicate_count = 0
    for role, _, path in store.layout_of(store.head).files:
        content = store.head.read(path) or b""
        try:
            document = workspace.parse(role, decode(content, path))
        except FileError:
            continue
        duplicates = find_duplicates(role, path, document, carried_counts)
        if duplicates:
            text = remove_entries(role, document, duplicates).text
            fixed_files[path] = trees.write_blob(encode_keeping_bom(content, text), path)
            duplicate_count += len(duplicates)
    if not fixed_files:
        return

    count = format_count(duplicate_count, "entry")
    summary = f"{count} of {format_paths(fixed_files)} that a merged branch brought a second time"
    tree = trees.with_files(head, fixed_files)
    commit = workspace.create_commit(tree, [head], f"Drop {summary}", {DOUBLES_TRAILER: str(duplicate_count)})
    with write_lock(workspace.repository):
        if advance_branch(workspace, head, commit, "drop what a branch brought again"):
            workspace.report(EventKind.MERGE, f"Dropped {summary}.")


def _feature_branch_edits(workspace: Workspace, closing: ClosingState) -> Iterator[tuple[str, bytes, bytes]]:
    """Yield the path, old content and new content of each edit. Skip files that the run must not change."""
    owner_paths = closing.owner_edited_paths(workspace.trees)
    for path, old_blob_id, new_blob_id in closing.git_activity.feature_branch_edits:
        if path not in owner_paths and not closing.is_left_alone(path):
            yield path, _read_blob(workspace, old_blob_id, path), _read_blob(workspace, new_blob_id, path)


def _read_blob(workspace: Workspace, blob_id: str, path: str) -> bytes:
    if not blob_id:
        return b""
    return workspace.trees.read(Blob(REGULAR_FILE_MODE, blob_id), path)


def _parse_records(workspace: Workspace, role: Role, content: bytes) -> list[Record]:
    return role.records(workspace.parse(role, decode_utf8_leniently(content)))


def _apply_edit(role: Role | None, path: str, before: bytes, after: bytes, current: bytes) -> bytes:
    """Return `current` with the edit from `before` to `after` merged into it."""
    if not current:
        return after
    if not role:  # only memory files can be merged entry by entry
        return current

    old_document = role.read(decode(before, path))
    new_document = role.read(decode(after, path))
    current_document = role.read(decode(current, path))
    if role is LEDGER:
        # A ledger only grows, and two rows that look alike are still two rows. So just add the missing ones.
        existing_rows = {record.identity for record in role.records(current_document)}
        missing_rows = find_lost_entries(role, old_document, new_document, current_document, existing_rows)
        merged = restore_entries(role, current_document, new_document, [record.entry for record in missing_rows])
    else:
        merged = merge(role, old_document, current_document, new_document).document
    return encode_keeping_bom(current, merged.text)
