"""The `restore` command: bring removed entries back from the git history, with their original dates and headings."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from gitmemory.agent.writer import Written, adds_masked_line, edit_file, rehearse_edit
from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.errors import MissingObjectError, UsageError
from gitmemory.core.base.model import UNCOMMITTED
from gitmemory.core.beliefs.line_ids import find_ids_by_line
from gitmemory.core.beliefs.tracing import BeliefHistory
from gitmemory.core.check.edit_guard import Edit
from gitmemory.core.formats.data import DATA
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.role import Role, subtract_records
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.history.database import Version
from gitmemory.core.history.differences import entries_by_key
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.limits import MAX_LINES, decode_leniently
from gitmemory.core.merging.salvage import restore_entries
from gitmemory.core.store.index import linked_files
from gitmemory.core.store.store import Store
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.scan import REDACTED

# "HEAD~2:MEMORY.md" or "1a2b3c4:MEMORY.md:3-5,9"
_REVISION_PATH_LINES = regex(r"([^:\s]+):(.+?)(?::(\d{1,9}(?:[-,]\d{1,9})*))?")
# "3" or "3-5"
_LINE_RANGE = regex(r"(\d+)(?:-(\d+))?")


def restore(store: Store, target: str) -> Written:
    """Restore what `target` names: an entry's id, some lines as COMMIT:PATH:LINES, or a whole file as COMMIT:PATH."""
    match = _REVISION_PATH_LINES.fullmatch(target)
    if not match:
        return _restore_by_id(store, target)

    revision, path, line_ranges = match.groups()
    if line_ranges:
        return _restore_lines(store, revision, path, line_ranges)
    if store.work_tree.is_file(path):
        return _restore_lines(store, revision, path, f"1-{MAX_LINES}")
    return _restore_deleted_file(store, revision, path)


def rehearse_restore(store: Store, history: BeliefHistory, belief_id: str) -> None:
    """Raise the error with which `restore` would refuse this id, if any. Nothing is written."""
    version, role, insert = _plan_restore_by_id(store, history, belief_id)
    rehearse_edit(store, role, _refusing_masks(insert, version.file), version.text, version.file)


def _restore_by_id(store: Store, belief_id: str) -> Written:
    history = BeliefHistory(store, store.current_snapshot)
    version, role, insert = _plan_restore_by_id(store, history, belief_id)
    written = _write_unless_masked(store, role, insert, version.text, version.file)
    return replace(written, notes=[*written.notes, *_describe_retractions(store.reopen(), version)])


def _describe_retractions(store: Store, restored: Version) -> list[str]:
    """Return a note for each line of the file that still calls the restored entry false."""
    document = store.read(restored.file, store.layout.role_for_parsing(restored.file))
    lines = [entry.line for entry in document.entries if entry.marks.retracted_id == restored.belief_id]
    if not lines:
        return []
    ids_by_line = find_ids_by_line(store, restored.file)
    return [
        "Its retraction still stands, so what rests on it stays in doubt. "
        f"If it was true after all, run `gitmemory forget {ids_by_line[line]}`."
        for line in lines
    ]


def _plan_restore_by_id(
    store: Store, history: BeliefHistory, belief_id: str
) -> tuple[Version, Role, Callable[[Document], Edit]]:
    """Return the last version of a removed entry, the role of its file, and a function that puts it back."""
    version, revisions = _find_version_before_removal(history, belief_id)
    role = store.layout.role_for_parsing(version.file)
    if role.belongs_to_owner:
        raise UsageError(
            f"{version.file} belongs to the owner, so it must be changed by hand. "
            "Commit the change with a `Charter-Change: REASON` trailer"
        )
    if role is DATA:
        raise UsageError(f"{version.file} is not Markdown; copy the value from `git show {revisions[-1][:8]}`")

    old_document, entry = _read_entry_from_history(store, role, version, revisions)

    def insert(document: Document) -> Edit:
        return Edit(restore_entries(role, document, old_document, [entry]))

    return version, role, insert


@retry_on_cache_error
def _find_version_before_removal(history: BeliefHistory, belief_id: str) -> tuple[Version, list[str]]:
    """Return the last version of a removed entry, and the revisions that may contain it, latest first."""
    with history.source_for_id(belief_id).open_lineage() as lineage:
        removal = lineage.versions_by_id_prefix(belief_id)[-1]
        current = lineage.live_version(removal.belief_id)
        if current:
            raise UsageError(f"{removal.belief_id} is still in {current.file}; there is nothing to restore")

        last_version = next(
            version for version in reversed(lineage.versions_of(removal.belief_id)) if not version.is_end
        )
        removed_in = lineage.moment(removal.step).commit
        before_removal = "HEAD" if removed_in == UNCOMMITTED else f"{removed_in}^"
        written_in = lineage.moment(last_version.step).commit
        return last_version, [before_removal, written_in]


def _read_entry_from_history(
    store: Store, role: Role, version: Version, revisions: list[str]
) -> tuple[Document, Entry]:
    """Return the file and the entry from the first revision that contains this version."""
    for revision in revisions:
        try:
            commit = store.objects.resolve_id(f"{revision}^{{commit}}")  # this starts no process
        except MissingObjectError:
            continue
        data = store.snapshot_at(commit).read(version.path) or b""
        document = store.parse(role, decode_leniently(data))
        entry = entries_by_key(document, role).get(version.key)
        if entry:
            return document, entry
    raise UsageError(f"no commit of this clone has the entry {version.belief_id}")


def _restore_deleted_file(store: Store, revision: str, path: str) -> Written:
    """Restore a whole file, together with any link to it that the main memory file had."""
    snapshot = store.snapshot_at(store.repository.resolve_commit(revision))
    if not snapshot.is_file(path):
        raise UsageError(f"there is no file {path} at {revision}")

    role = _require_restorable(store.layout_of(snapshot).role_of(path), revision, path)
    old_document = store.read(path, role, snapshot)
    written = _write_unless_masked(
        store, role, lambda _: Edit(old_document, added_count=None), input_text="", path=path
    )

    index_path = store.layout_of(snapshot).primary_path(MEMORY)
    if index_path:
        link_lines = _find_lost_links(store, snapshot, index_path, path)
        if link_lines:
            _restore_lines(store.reopen(), revision, index_path, ",".join(map(str, link_lines)))
            return replace(written, notes=[f"{path} is back, and so is its line in {index_path}"])
    return replace(written, notes=[f"{path} is back"])


def _find_lost_links(store: Store, snapshot: Snapshot, index_path: str, path: str) -> list[int]:
    """Return the lines of the snapshot's index file that link to `path`, unless the current one still links to it."""
    current_index = store.reopen().read(index_path, MEMORY)
    if path in linked_files(index_path, current_index.text):
        return []
    old_index = store.read(index_path, MEMORY, snapshot)
    return [entry.line for entry in old_index.entries if path in linked_files(index_path, entry.text)]


def _restore_lines(store: Store, revision: str, path: str, line_ranges: str) -> Written:
    """Put the entries on these lines (such as "3-5,9") back where they were, and keep everything written since."""
    role = _require_restorable(store.layout.role_of(path), revision, path)
    old_document = store.read(path, role, store.snapshot_at(store.repository.resolve_commit(revision)))

    ranges = [range(int(first), int(last or first) + 1) for first, last in _LINE_RANGE.findall(line_ranges)]

    def is_requested(line: int) -> bool:
        return any(line in line_range for line_range in ranges)

    requested = [record for record in role.records(old_document) if is_requested(record.entry.line)]
    notes: list[str] = []

    def insert_missing(document: Document) -> Edit:
        missing = [record.entry for record in subtract_records(requested, role.records(document))]
        if not missing:
            raise UsageError(f"none of the entries on those lines is missing from {path}; there is nothing to restore")
        if len(missing) > 1:
            notes.append(f"{len(missing)} entries are back in {path}")
        return Edit(restore_entries(role, document, old_document, missing), added_count=len(missing))

    written = _write_unless_masked(store, role, insert_missing, input_text="", path=path)
    return replace(written, notes=notes)


def _require_restorable(role: Role | None, revision: str, path: str) -> Role:
    """Return the file's role. Raise if it has none, or if only the owner may change such a file."""
    if not role or role.belongs_to_owner:
        raise UsageError(
            f"{path} is not a file that `restore` writes to; copy the lines from `git show {revision}:{path}`"
        )
    return role


def _write_unless_masked(
    store: Store, role: Role, make_edit: Callable[[Document], Edit], input_text: str, path: str
) -> Written:
    """Write the edit, unless it would restore the placeholder that replaced a secret in the history."""
    return edit_file(store, role, _refusing_masks(make_edit, path), input_text, path)


def _refusing_masks(make_edit: Callable[[Document], Edit], path: str) -> Callable[[Document], Edit]:
    def make_checked_edit(document: Document) -> Edit:
        edit = make_edit(document)
        if adds_masked_line(document, edit.document):
            raise UsageError(
                f"nothing was restored, because the history has {REDACTED} in place of a secret. "
                "Restore the unmasked entries one by one, by id, and type the masked ones in again; "
                f"`git log -p -- {path}` shows their text"
            )
        return edit

    return make_checked_edit
