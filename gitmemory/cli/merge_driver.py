"""The git merge driver, which merges a memory file entry by entry instead of line by line.

Git passes three temporary files, with the base version, ours and theirs. It expects the result in the file with ours.
"""

from __future__ import annotations

import os
from pathlib import Path

from gitmemory.cli.exits import EXIT_OK, echo
from gitmemory.core.base.encryption import describe_locked_file
from gitmemory.core.base.errors import FileError
from gitmemory.core.base.names import MERGE_CONFLICT_STATUS, OVERLAP_VARIABLE
from gitmemory.core.base.root import TOP_ROOT, possible_roots_above
from gitmemory.core.git.line_merge import merge_lines
from gitmemory.core.git.refs import is_rebasing
from gitmemory.core.git.repository import Repository
from gitmemory.core.markdown.limits import decode, decode_leniently, encode_keeping_bom
from gitmemory.core.merging.content import OnConflict
from gitmemory.core.merging.merge import merge
from gitmemory.core.store.store import Store
from gitmemory.runner.carried_entries import remove_carried_entries

_LAST_WRITE_WINS = "last-write-wins"  # a value of the config's `overlap` setting


def merge_files(repository: Repository, base_file: Path, our_file: Path, their_file: Path, path: str) -> int:
    """Merge the three versions of `path` into `our_file`, and return the exit code."""
    store = _open_store_for(repository, path)
    stored_versions = [file.read_bytes() for file in (base_file, our_file, their_file)]

    filters = store.objects.filters
    if not any(filters.may_apply(path, data) for data in stored_versions):
        merged, exit_code = _merge_versions(store, path, *stored_versions)
        our_file.write_bytes(merged)
        return exit_code

    # Git gives a driver the stored bytes, and stores its output as it is. So a filter such as git-crypt is run here.
    versions = [_apply_smudge_filter(store, path, data) for data in stored_versions]
    if any(filters.is_locked(path, version) for version in versions):
        echo(f"gitmemory: {describe_locked_file(path)}", stderr=True)
        return MERGE_CONFLICT_STATUS

    merged, exit_code = _merge_versions(store, path, *versions)
    if versions != stored_versions:
        merged = _apply_clean_filter(store, path, merged)
    our_file.write_bytes(merged)
    return exit_code


def _open_store_for(repository: Repository, path: str) -> Store:
    """Open the memory that a file belongs to. A repository can hold several, each in a folder with its own config."""
    store = Store(repository)
    for root in possible_roots_above(path):
        if store.head.is_file(root.config_path):
            return store.with_root(root)
    return store.with_root(TOP_ROOT)


def _apply_smudge_filter(store: Store, path: str, stored_data: bytes) -> bytes:
    if not stored_data:
        return b""
    blob_id = store.objects.filters.write_blob("", stored_data)  # with no path, the bytes are stored unfiltered
    return store.objects.read_file(blob_id, path)


def _apply_clean_filter(store: Store, path: str, data: bytes) -> bytes:
    blob_id = store.objects.filters.write_blob(path, data)
    return store.objects.read(blob_id)


def _merge_versions(store: Store, path: str, base_data: bytes, our_data: bytes, their_data: bytes) -> tuple[bytes, int]:
    """Return the merged content and the exit code."""
    role = store.layout_of(store.head).role_of(path)
    if not role or not role.is_merged:  # the glob that assigns this driver to notes may match other files too
        line_merge = merge_lines(base_data, our_data, their_data)
        return line_merge.data, EXIT_OK if line_merge.is_clean else MERGE_CONFLICT_STATUS

    base = store.parse(role, decode_leniently(base_data))
    try:
        ours = store.parse(role, decode(our_data, path))
        theirs = store.parse(role, decode(their_data, path))
    except FileError as error:
        echo(f"gitmemory: {error}", stderr=True)
        return our_data, MERGE_CONFLICT_STATUS

    # An unattended run sets this variable. It is not set when a person merges a branch.
    overlap_of_run = os.environ.get(OVERLAP_VARIABLE)
    if overlap_of_run:
        on_conflict = OnConflict.KEEP_OURS if overlap_of_run == _LAST_WRITE_WINS else OnConflict.KEEP_BOTH
    else:
        theirs = remove_carried_entries(store, role, path, base, theirs)
        on_conflict = OnConflict.STOP
        if store.committed_config.run.overlap == _LAST_WRITE_WINS:
            on_conflict = OnConflict.KEEP_OURS
            if is_rebasing(store.repository):  # in a rebase, git calls the local commit "theirs"
                ours, theirs = theirs, ours

    result = merge(role, base, ours, theirs, on_conflict)
    for warning in role.merge_warnings(base, ours, theirs):
        echo(f"gitmemory: in {path}, {warning}.", stderr=True)

    must_stop = on_conflict is OnConflict.STOP and result.has_text_conflicts
    return encode_keeping_bom(our_data, result.document.text), MERGE_CONFLICT_STATUS if must_stop else EXIT_OK
