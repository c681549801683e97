"""For `undo`: the files as they would be without one run's edits, with all later work kept.

To revert an edit is to merge: the file after the edit is the base, today's file is ours, and the file before the edit
is theirs. Where that conflicts, today's text stays, and is listed as left.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from gitmemory.agent.memory.lookup.dependents import Related
from gitmemory.agent.memory.show import Deeds
from gitmemory.agent.memory.undo.reversals import MERGED_BY_BLOCK, Reversal, Reversals, is_undoable, plan_reversals
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.formats.role import Role
from gitmemory.core.formats.todo import TODO
from gitmemory.core.git.line_merge import merge_lines
from gitmemory.core.git.renames import last_to_change, new_path
from gitmemory.core.git.trees import SUBMODULE, Blob, BlobEdit, Trees
from gitmemory.core.history.database import Key, Version
from gitmemory.core.history.differences import entries_by_key
from gitmemory.core.markdown.declarations import Fate, declaring, forgotten, wording
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.limits import decode, decode_old, encode_like
from gitmemory.core.merging.content import Conflict, OnConflict
from gitmemory.core.merging.merge import merge
from gitmemory.core.merging.salvage import without_entries
from gitmemory.core.store.store import Store

_SAME_LINES = "was changed again since, in the same lines"


class Untangled(NamedTuple):
    files: dict[str, bytes | None]  # None deletes one
    reversals: list[Reversal]
    left: list[Related]


class _Edit(NamedTuple):
    """A file's bytes before and after an unbroken series of the run's commits. None stands for no file."""

    before: bytes | None
    after: bytes | None


class _Reverted(NamedTuple):
    data: bytes | None
    left: list[Related]


def untangle(store: Store, deeds: Deeds, reason: str, has_room: bool) -> Untangled:
    """Without `has_room`, the log entries that the run dropped stay out."""
    plan = plan_reversals(store, deeds, has_room)
    edits = _edits_by_path(store, deeds)
    files: dict[str, bytes | None] = {}
    left = list(plan.left)
    reversals = plan.taken_back
    for path in dict.fromkeys([*edits, *(version.file for version in plan.discarded)]):
        role = store.layout.role_of(path)
        current = _data_of(store, Trees(store.objects).blob(store.head.commit or "", path), path)
        own_edits = edits.get(path, [])
        if current is None and own_edits and own_edits[-1].after is not None:
            is_new_file = own_edits[0].before is None
            reverted = _Reverted(None, [] if is_new_file else [Related("", path, 1, "", "was deleted since")])
        elif role and role in MERGED_BY_BLOCK:
            reverted = _revert_blocks(store, role, path, current, own_edits, plan)
        else:
            reverted = _revert_lines(path, current, own_edits)

        listed = {(item.path, item.text) for item in left}
        left += [item for item in reverted.left if (item.path, item.text) not in listed]
        reversals = [reversal for reversal in reversals if not _is_among(reversal, reverted.left)]
        if reverted.data != current:
            files[path] = reverted.data

    for path, data in files.items():
        role = store.layout.role_of(path)
        if data is not None and role and role in MERGED_BY_BLOCK and (fates := _fates(path, role, reversals, reason)):
            document = store.parse(role, decode(data, path))
            files[path] = encode_like(data, declaring(document, document, fates, store.now).text)
    return Untangled(files, reversals, left)


def _edits_by_path(store: Store, deeds: Deeds) -> dict[str, list[_Edit]]:
    """Return the run's edits of each file that `undo` reverts, oldest first, under the name that the file has today."""
    found = {}
    for path, edits in deeds.edits.items():
        if not is_undoable(store, path) or SUBMODULE in (edits[0].before.mode, edits[-1].after.mode):
            continue
        joined: list[BlobEdit] = []
        for edit in edits:
            if joined and joined[-1].after == edit.before:
                joined[-1] = BlobEdit(joined[-1].before, edit.after)
            else:
                joined.append(edit)
        now_at = _current_path(store, deeds, path)
        found[now_at] = [
            _Edit(_data_of(store, before, now_at), _data_of(store, after, now_at)) for before, after in joined
        ]
    return found


def _data_of(store: Store, blob: Blob, path: str) -> bytes | None:
    """Return a file's bytes, or a link's target."""
    if blob.mode.startswith("100"):
        return store.objects.read_file(blob.id, path)
    return store.objects.read(blob.id) if blob and blob.mode != SUBMODULE else None


def _current_path(store: Store, deeds: Deeds, path: str) -> str:
    """Return where a file is now, if it was renamed after the run and can still be reverted there."""
    if store.head.is_file(path) or not deeds.edits[path][-1].after:
        return path
    commit = last_to_change(store.repository, f"{deeds.commits[-1].id}..HEAD", path)
    renamed = new_path(store.repository, commit, path, "HEAD") if commit else ""
    return renamed if renamed and is_undoable(store, renamed) else path


def _revert_lines(path: str, current: bytes | None, edits: Sequence[_Edit]) -> _Reverted:
    """Revert all of the edits or, if one conflicts, none."""
    data = current
    for before, after in reversed(edits):
        if data in (before, after):
            data = before
            continue
        merged = merge_lines(after or b"", data or b"", before or b"")
        if not merged.is_clean:
            return _Reverted(current, [Related("", path, 1, "", _SAME_LINES)])
        data = merged.data
    return _Reverted(data, [])


def _revert_blocks(
    store: Store, role: Role, path: str, data: bytes | None, edits: Sequence[_Edit], plan: Reversals
) -> _Reverted:
    ignored = _keys_in(path, plan.ignored)
    discarded = _keys_in(path, plan.discarded)

    def read(data: bytes | None, without: Collection[Key]) -> Document:
        document = store.parse(role, decode_old(data or b""))
        entries = entries_by_key(document, role) if without else {}
        return without_entries(document, [entry for key, entry in entries.items() if key in without])

    left = []
    if discarded:
        decode(data or b"", path)  # a file that can be read only in part must not be written back
        data = encode_like(data, read(data, discarded).text)
    for before, after in reversed(edits):
        if data == after and not ignored:
            data = before  # byte for byte, even if the edit left the file unreadable
            continue
        current = store.parse(role, decode(data or b"", path))
        merged = merge(role, read(after, ignored), current, read(before, ignored), OnConflict.KEEP_OURS)
        left += _left_by(merged.conflicts, path)
        is_gone = not merged.document.text.strip() and (before is None or data is None)
        data = None if is_gone else encode_like(data or before, merged.document.text)

    is_required = role in (MEMORY, TODO) and (store.policy.strict or store.layout.is_named(path))
    if data is None and is_required and store.head.is_file(path):
        data = b""
    return _Reverted(data, left)


def _keys_in(path: str, versions: Iterable[Version]) -> set[Key]:
    return {version.key for version in versions if path in (version.file, version.path)}


def _left_by(conflicts: Iterable[Conflict], path: str) -> list[Related]:
    left = []
    for block, old, is_entry in conflicts:
        if block and block.entry:
            left.append(Related("", path, block.line, block.entry.labelled_text, "was changed again since"))
        elif block:
            why = f"has a {block.kind} that {_SAME_LINES}"
            left.append(Related("", path, block.line, block.text.strip(), why))
        elif old and not is_entry:
            left.append(Related("", path, 1, old.text.strip(), f"had a {old.kind} that was deleted since"))
    return left


def _is_among(reversal: Reversal, left: Iterable[Related]) -> bool:
    """Return whether the revert left this belief, or its whole file, as it is."""
    version = reversal.now or reversal.ends.last
    text = version.as_entry.labelled_text
    return any(item.path == version.file and item.text in ("", text) for item in left)


def _fates(path: str, role: Role, reversals: Sequence[Reversal], reason: str) -> dict[str, Fate]:
    """Declare what goes, so that no rule takes it for a loss and the lineage need not guess."""
    fates: dict[str, Fate] = {}
    for ends, now in reversals:
        if not now or now.file != path:
            continue
        if not ends.old:
            fates |= forgotten([wording(now.text)], reason)
        elif role is not NOTES and ends.outcome == "revised":
            fates[wording(now.text)] = Fate(heir=wording(ends.old.text))
    return fates
