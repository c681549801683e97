"""What becomes of a file that may not pass the gate. Our own text is masked; any other file is held back as it is."""

from __future__ import annotations

import os
from collections.abc import Mapping

from gitmemory.agent.runs.held import HeldFile, keep_held
from gitmemory.core.base.names import is_evidence
from gitmemory.core.base.root import Root
from gitmemory.core.git.content import filters_of
from gitmemory.core.git.disk import shortened, write_whole
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import named
from gitmemory.runner.conversation import is_conversation
from gitmemory.runner.reconcile.closing_state import ClosingState, runs_edits, save_closing
from gitmemory.runner.workspace import Workspace


def sift(workspace: Workspace, closing: ClosingState, is_final: bool = False) -> None:
    """Until it `is_final`, no memory file is held back: the backstop may yet put its last sound version there."""
    store = workspace.open_store()
    layout, paths = store.layout_of(store.head), runs_edits(workspace, closing)
    ours = [path for path in paths if layout.role_of(path) or _is_kept_by_us(layout.root, path)]
    if workspace.gate.seeks_secrets(store.head):
        filters = filters_of(workspace.repository, ours)
        for path in ours:
            if path not in filters:
                _mask(workspace, store, path)
    judged = paths if is_final else [path for path in paths if path not in layout.paths()]
    hold_back(workspace, closing, workspace.gate.objections_on_disk(judged, store.head))


def hold_back(workspace: Workspace, closing: ClosingState, reasons: Mapping[str, str]) -> None:
    if reasons:
        closing.held_back.update(reasons)
        save_closing(workspace.state, closing)


def report_held(workspace: Workspace, closing: ClosingState) -> list[HeldFile]:
    """Note the held files for `status` and the next run, which judges them again."""
    held = [HeldFile(path, why) for path, why in sorted(closing.held_back.items())]
    keep_held(workspace.repository, workspace.context.run, held, workspace.now)
    fate = "is lost with this clone" if workspace.is_throwaway else "stays on the disk as it is"
    for why in dict.fromkeys(file.why for file in held):
        paths = named([file.path for file in held if file.why == why])
        workspace.report_unsaved(f"{paths} {why}, so it was held back: it is not committed, and {fate}.")
    return held


def _mask(workspace: Workspace, store: Store, path: str) -> None:
    """The original is kept in the git folder, which no commit can take."""
    data = store.work_tree.read(path) if store.work_tree.is_file(path) else None
    if not data or b"\0" in data or len(data) < (workspace.repository.top / path).stat().st_size:
        return
    text = os.fsdecode(data)
    if (masked := workspace.gate.mask(text, known=os.fsdecode(store.head.read(path) or b""))) != text:
        original = workspace.state.folder / "unmasked" / workspace.context.run / path
        original = original.with_name(shortened(original.name))
        if not original.exists():
            write_whole(original, data, 0o600)
        write_whole(store.work_tree.place(path), os.fsencode(masked))
        workspace.rescued(
            f"A secret in {path} was masked. The original is in the git folder, under {workspace.in_git(original)}."
        )


def _is_kept_by_us(root: Root, path: str) -> bool:
    return root.is_record(path) or is_evidence(root.inner(path)) or is_conversation(root.inner(path))
