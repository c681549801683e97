"""Setting a broken config or memory file aside for the last sound one, so that a run can start."""

from __future__ import annotations

import os
from dataclasses import replace

from gitmemory.core.base.errors import ConfigError, FileError, LaterFormat
from gitmemory.core.base.names import CHARTER_TRAILER
from gitmemory.core.check.unreadable import faults_of_reading, readable
from gitmemory.core.git.disk import write_lock
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.store.finding import require_unlocked
from gitmemory.core.store.store import config_in
from gitmemory.core.text.words import named
from gitmemory.runner.merging import place_in_quarantine
from gitmemory.runner.reconcile.closing_state import ClosingState
from gitmemory.runner.reconcile.moves import Move, advance, make_move
from gitmemory.runner.workspace import Workspace


def set_aside_committed(workspace: Workspace) -> None:
    """One that came with a pull, or that the owner committed. The broken version goes to the quarantine."""
    store = workspace.open_store()
    trees = workspace.trees
    head = store.head.commit or ""
    _require_known_format(store.head)
    if not head or not (faults := faults_of_reading(store, store.head)):
        return
    require_unlocked(store, store.head, faults)  # an encrypted file is not broken
    sound, files = readable(store, store.head), {}
    places = {path: place_in_quarantine(workspace, head, f"{workspace.context.run}/{path}") for path in faults}
    for path, place in places.items():
        files[path] = trees.stored(sound.read(path) or b"", path)
        broken = store.head.stored(path) or b""  # the quarantine may lack the filter that encrypts it
        files[place] = trees.stored(os.fsencode(workspace.gate.mask(os.fsdecode(broken))))
    disclosure = {CHARTER_TRAILER: "a file that could not be read is back at its last sound version"}
    made = workspace.commit(
        trees.edited(head, files),
        [head],
        f"Set aside {named(faults)}",
        disclosure if workspace.root.config in faults else {},
    )
    with write_lock(workspace.repository):
        is_made = advance(workspace, head, made, "set a broken file aside")
    if is_made:
        for path, why in faults.items():
            workspace.rescued(f"{path} is back at its last sound version, as {why}. The broken one is {places[path]}.")


def require_startable(workspace: Workspace, closing: ClosingState) -> None:
    """Raises for a broken file that has no sound version to stand in for it, or is too large to lift."""
    store = workspace.open_store()
    _require_known_format(store.current)
    for path, why in faults_of_reading(store, store.current).items():
        if path not in closing.owners_edits(workspace.trees):
            raise ConfigError(why) if path == workspace.root.config else FileError(why)


def lift_uncommitted(workspace: Workspace, closing: ClosingState) -> None:
    """One that the owner has not committed is not ours to move. It is off the disk only until the run is saved."""
    store = workspace.open_store()
    if not (faults := faults_of_reading(store, store.current)):
        return
    checkpoint = closing.checkpoint
    base = checkpoint.base
    disk = workspace.trees.edited(checkpoint.work, workspace.trees.pick(base, faults))
    after = replace(closing, lifted=list(faults))
    move = Move(
        closing.baseline.home, base, base, checkpoint.work, disk, checkpoint.staged, "lift", then=after.as_json()
    )
    if not make_move(workspace, move):
        return
    closing.lifted = after.lifted
    for path, why in faults.items():
        workspace.rescued(f"This run uses the committed {path}, as {why}. The owner's version comes back when it ends.")


def _require_known_format(snapshot: Snapshot) -> None:
    """A config for a later release is not broken, and this one must not put it back."""
    try:
        config_in(snapshot)
    except LaterFormat:
        raise
    except ConfigError:
        return
