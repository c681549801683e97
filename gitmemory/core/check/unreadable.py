"""Files that were committed or left in a state that cannot be judged: not UTF-8, past a limit, a broken config."""

from __future__ import annotations

from collections.abc import Sequence

from gitmemory.core.base.errors import ConfigError, FileError
from gitmemory.core.base.model import Finding
from gitmemory.core.git.snapshots import Committed, Draft, Snapshot
from gitmemory.core.markdown.limits import decode, decode_old
from gitmemory.core.rules import UNREADABLE
from gitmemory.core.store.layout import Layout
from gitmemory.core.store.store import Store, config_in


def faults_of_reading(store: Store, snapshot: Snapshot) -> dict[str, str]:
    """Why each file that cannot be read cannot be."""
    faults = {}
    try:
        config = config_in(snapshot)
    except ConfigError as error:
        faults[store.root.config] = str(error)
        config = store.sound_config(snapshot if isinstance(snapshot, Committed) else store.head)
    layout = Layout.of(snapshot, config)
    for path in filter(layout.is_named, layout.paths()):
        try:
            decode(snapshot.read(path) or b"", path)
        except FileError as error:
            faults[path] = str(error)
        except OSError as error:
            faults[path] = f"{path} cannot be opened: {error.strerror}"
    return faults


def unreadable(store: Store, snapshot: Snapshot, parents: Sequence[Committed]) -> list[Finding]:
    return [
        Finding(UNREADABLE, "error", path, 1, 1, why, "mend the file in a new commit.")
        for path, why in faults_of_reading(store, snapshot).items()
        if not any(parent.read(path) == snapshot.read(path) for parent in parents)
    ]


def readable(store: Store, snapshot: Snapshot) -> Snapshot:
    """The snapshot with each unreadable file put back to its last sound version, so that the rest can be judged."""
    start = snapshot if isinstance(snapshot, Committed) else store.head
    edits = {}
    for path in faults_of_reading(store, snapshot):
        sound = (each for each in store.versions_of(start, path) if path not in faults_of_reading(store, each))
        edits[path] = next((each.read(path) or b"" for each in sound), b"")
    return Draft(edits, snapshot) if edits else snapshot


def open_leniently(store: Store) -> tuple[Store, dict[str, str]]:
    """The store with each unreadable file read as well as it can be, and why for each. A broken config still stops."""
    if not (faults := faults_of_reading(store, store.current)) or store.root.config in faults:
        return store, {}
    edits: dict[str, bytes | None] = {}
    for path in faults:
        try:
            edits[path] = decode(decode_old(store.current.read(path) or b"").encode(), path).encode()
        except (FileError, OSError):
            edits[path] = b""
    return store.with_current(Draft(edits, store.current)), faults
