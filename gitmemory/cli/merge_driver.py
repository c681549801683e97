"""The merge driver. Git gives it three files, and expects the result in the one that holds our version."""

from __future__ import annotations

import os
from pathlib import Path

from gitmemory.cli.exits import FINE, say
from gitmemory.core.base.encryption import why_locked
from gitmemory.core.base.errors import FileError
from gitmemory.core.base.names import CONFLICT, OVERLAP_VARIABLE
from gitmemory.core.base.root import TOP, roots_above
from gitmemory.core.git.line_merge import merge_lines
from gitmemory.core.git.refs import is_rebasing
from gitmemory.core.git.repository import Repository
from gitmemory.core.markdown.limits import decode, decode_old, encode_like
from gitmemory.core.merging.content import OnConflict
from gitmemory.core.merging.merge import merge
from gitmemory.core.store.store import Store
from gitmemory.runner.carried_entries import without_carried


def merge_files(repository: Repository, base_file: Path, our_file: Path, their_file: Path, path: str) -> int:
    """Merge the three versions of `path` into `our_file`, and return the exit code."""
    store = Store(repository)
    store = store.with_root(next((root for root in roots_above(path) if store.head.is_file(root.config)), TOP))
    stored = [file.read_bytes() for file in (base_file, our_file, their_file)]
    filters = store.objects.filters
    if not any(filters.may_apply(path, data) for data in stored):
        merged, status = _merged(store, path, *stored)
        our_file.write_bytes(merged)
        return status

    # Git gives a driver the stored bytes, and stores what it writes. So the filter is ours to run.
    versions = [store.objects.read_file(filters.store("", data), path) if data else b"" for data in stored]
    if any(filters.is_locked(path, version) for version in versions):
        say(f"gitmemory: {why_locked(path)}", error=True)
        return CONFLICT
    merged, status = _merged(store, path, *versions)
    if versions != stored:
        merged = store.objects.read(filters.store(path, merged))
    our_file.write_bytes(merged)
    return status


def _merged(store: Store, path: str, base_data: bytes, our_data: bytes, their_data: bytes) -> tuple[bytes, int]:
    """Return the merged file and the exit code."""
    role = store.layout_of(store.head).role_of(path)
    if not role or not role.is_merged:  # a glob for notes may take in other files
        by_git = merge_lines(base_data, our_data, their_data)
        return by_git.data, FINE if by_git.is_clean else CONFLICT

    base = store.parse(role, decode_old(base_data))
    try:
        ours = store.parse(role, decode(our_data, path))
        theirs = store.parse(role, decode(their_data, path))
    except FileError as error:
        say(f"gitmemory: {error}", error=True)
        return our_data, CONFLICT

    policy_of_run = os.environ.get(OVERLAP_VARIABLE)  # not set when someone is merging a branch
    on_conflict = OnConflict.KEEP_BOTH if policy_of_run else OnConflict.STOP
    if not policy_of_run:
        theirs = without_carried(store, role, path, base, theirs)
    if (policy_of_run or store.committed_config.run.overlap) == "last-write-wins":
        on_conflict = OnConflict.KEEP_OURS
        if not policy_of_run and is_rebasing(store.repository):  # there, git calls the local commit "theirs"
            ours, theirs = theirs, ours

    merged = merge(role, base, ours, theirs, on_conflict)
    for doubt in role.doubts(base, ours, theirs):
        say(f"gitmemory: in {path}, {doubt}.", error=True)
    status = CONFLICT if on_conflict is OnConflict.STOP and merged.has_text_conflicts else FINE
    return encode_like(our_data, merged.document.text), status
