"""Find and work around files that cannot be checked: ones that are not UTF-8 or are too large, and an invalid config.

A snapshot is the files of the work tree, the index or a commit.
"""

from __future__ import annotations

from collections.abc import Sequence

from gitmemory.core.base.errors import ConfigError, FileError
from gitmemory.core.base.model import Finding
from gitmemory.core.git.snapshots import CommitSnapshot, DraftSnapshot, Snapshot
from gitmemory.core.markdown.limits import decode, decode_leniently
from gitmemory.core.rules import UNREADABLE
from gitmemory.core.store.layout import Layout
from gitmemory.core.store.store import Store, read_config


def find_unreadable_files(store: Store, snapshot: Snapshot) -> dict[str, str]:
    """Return an error message for each unreadable file, by path. Only the config and the files it names are tried."""
    errors = {}
    try:
        config = read_config(snapshot)
    except ConfigError as error:
        errors[store.root.config_path] = str(error)
        config = store.last_valid_config(_nearest_commit(store, snapshot))

    is_layout_shared = not errors and snapshot is store.current_snapshot and config == store.config
    layout = store.layout if is_layout_shared else Layout.from_snapshot(snapshot, config)
    for path in layout.paths():
        if not layout.is_named(path):
            continue
        try:
            decode(snapshot.read(path) or b"", path)
        except FileError as error:
            errors[path] = str(error)
        except OSError as error:
            errors[path] = f"{path} cannot be opened: {error.strerror}"
    return errors


def check_readability(store: Store, snapshot: Snapshot, parents: Sequence[CommitSnapshot]) -> list[Finding]:
    """Return a finding for each unreadable file, unless a parent already had the same content."""
    return [
        Finding(UNREADABLE, "error", path, 1, 1, message, "fix the file in a new commit.")
        for path, message in find_unreadable_files(store, snapshot).items()
        if not any(parent.read(path) == snapshot.read(path) for parent in parents)
    ]


def replace_unreadable_files(store: Store, snapshot: Snapshot) -> Snapshot:
    """Return the snapshot with each unreadable file replaced by its last readable version, so it can be checked."""
    start = _nearest_commit(store, snapshot)
    replacements = {path: _read_last_readable(store, start, path) for path in find_unreadable_files(store, snapshot)}
    if not replacements:
        return snapshot
    return DraftSnapshot(replacements, snapshot)


def open_leniently(store: Store) -> tuple[Store, dict[str, str]]:
    """Return a store that reads each unreadable file as well as it can, and the error message for each such file.

    If the config is invalid, the store is returned unchanged, so using it still raises the config's error.
    """
    errors = find_unreadable_files(store, store.current_snapshot)
    if not errors or store.root.config_path in errors:
        return store, {}

    replacements: dict[str, bytes | None] = {}
    for path in errors:
        try:
            repaired = decode_leniently(store.current_snapshot.read(path) or b"").encode()
            replacements[path] = decode(repaired, path).encode()  # raises if the file is still unreadable
        except (FileError, OSError):
            replacements[path] = b""
    return store.with_snapshot(DraftSnapshot(replacements, store.current_snapshot)), errors


def _nearest_commit(store: Store, snapshot: Snapshot) -> CommitSnapshot:
    return snapshot if isinstance(snapshot, CommitSnapshot) else store.head


def _read_last_readable(store: Store, start: CommitSnapshot, path: str) -> bytes:
    """Return the newest readable version of a file in the history of `start`, or no bytes if there is none."""
    for version in store.iter_file_versions(start, path):
        if path not in find_unreadable_files(store, version):
            return version.read(path) or b""
    return b""
