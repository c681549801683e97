"""Run the project's own pre-commit hooks on the files that the runner is about to commit.

The runner commits without `git commit`, so it has to call the hooks itself. They may only accept or refuse files.
If a hook edits a file, as a formatter does, the edit is undone.
"""

from __future__ import annotations

import filecmp
import shlex
import shutil
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from gitmemory.agent.shell import run_command, search_path_for_agent
from gitmemory.core.base import clock
from gitmemory.core.base.config import Command
from gitmemory.core.base.names import SYNC_VARIABLE, VERIFIED_TREES_FILE
from gitmemory.core.check.leaks import MAX_SCANNED_FILE_BYTES
from gitmemory.core.git.disk import write_atomically
from gitmemory.core.git.hooks import hook_command
from gitmemory.core.text.words import format_paths
from gitmemory.runner.workspace import Workspace

REFUSED_BY_HOOK = "was refused by the project's pre-commit hook"
_TOTAL_TIMEOUT_SECONDS = 300  # for all attempts together
_MAX_ATTEMPTS = 24  # each attempt halves a group of files, so this finds a few bad files among thousands


@dataclass
class HookResult:
    refused_paths: list[str] = field(default_factory=list)
    created_paths: list[str] = field(default_factory=list)  # the files that the hooks themselves left behind


def has_project_hooks(workspace: Workspace) -> bool:
    return bool(hook_command(workspace.repository, "pre-commit"))


def read_verified_trees(workspace: Workspace) -> set[str]:
    """Return the trees of the commits that the agent made without skipping the hooks."""
    file = workspace.state.run_folder / VERIFIED_TREES_FILE
    if not file.exists():
        return set()
    return set(file.read_text("ascii").split())


def run_project_hooks(workspace: Workspace, paths: Sequence[str], memory_paths: Sequence[str] = ()) -> HookResult:
    """Find out which of the `paths` the hooks refuse.

    The hooks see the `memory_paths` too, but cannot block them. If they object to those, that is only reported.
    """
    result = HookResult()
    if not (paths or memory_paths) or not has_project_hooks(workspace):
        return result

    uncommitted_before = set(workspace.repository.uncommitted_paths())
    _back_up_files(workspace, uncommitted_before)
    hooks = _HookRunner(workspace, uncommitted_before)

    if not hooks.accept([*paths, *memory_paths]):
        # If there are no other paths, the memory files must be the cause, and need no second attempt.
        is_memory_refused = bool(memory_paths) and (not paths or not hooks.accept(memory_paths))
        if is_memory_refused:
            workspace.report_problem(
                f"The project's pre-commit hook refused {format_paths(memory_paths)}, and the run skipped that hook: "
                "only gitmemory's own rules can block a memory file."
            )
        result.refused_paths = hooks.find_refused(paths)

    result.created_paths = sorted(set(workspace.repository.uncommitted_paths()) - uncommitted_before)
    shutil.rmtree(_backup_folder(workspace), ignore_errors=True)
    return result


def undo_hook_edits(workspace: Workspace, died_at: float | None = None) -> None:
    """Restore the uncommitted files that a hook has changed or deleted.

    For a run that died while a hook was running, `died_at` is its time of death. Later changes were made by the
    owner, and are kept.
    """
    backup_folder = _backup_folder(workspace)
    for backup in backup_folder.rglob("*"):
        if not backup.is_file():
            continue
        path = backup.relative_to(backup_folder)
        file = workspace.repository.top / path
        if file.is_file():
            if filecmp.cmp(backup, file, shallow=False):
                continue
            if died_at and clock.change_time(file.stat()) > died_at:
                continue
        write_atomically(file, backup.read_bytes())
        shutil.copystat(backup, file)
        workspace.written_paths.add(path.as_posix())
    filecmp.clear_cache()


class _HookRunner:
    """Runs the hooks on different sets of files, within one limit on the time and the number of attempts."""

    def __init__(self, workspace: Workspace, uncommitted_paths: set[str]) -> None:
        self._workspace = workspace
        self._uncommitted_paths = uncommitted_paths
        self._deadline = time.monotonic() + _TOTAL_TIMEOUT_SECONDS
        self._attempts = 0

    def find_refused(self, paths: Sequence[str], accepted: Sequence[str] = ()) -> list[str]:
        """Return the paths that the hooks refuse when they are staged together with the `accepted` paths.

        A hook's output has no fixed format that names the files, so they are found by bisection. Once the limits are
        reached, all files that are still untested count as refused.
        """
        if not paths or self.accept([*accepted, *paths]):
            return []
        if len(paths) == 1:
            return list(paths)

        middle = len(paths) // 2
        first_half = paths[:middle]
        second_half = paths[middle:]
        refused = self.find_refused(first_half, accepted)
        newly_accepted = [path for path in first_half if path not in refused]
        return refused + self.find_refused(second_half, [*accepted, *newly_accepted])

    def accept(self, paths: Sequence[str]) -> bool:
        """Run the hooks with these paths staged in a temporary index, and return whether they pass."""
        workspace = self._workspace
        seconds_left = self._deadline - time.monotonic()
        self._attempts += 1
        if seconds_left <= 0 or self._attempts > _MAX_ATTEMPTS:
            return False

        head = workspace.head
        index_file = workspace.state.run_folder / "index"
        workspace.trees.write_index(workspace.trees.with_disk_files(head, paths), index_file)

        command = Command(shlex.join(hook_command(workspace.repository, "pre-commit")), seconds_left)
        variables = {"GIT_INDEX_FILE": str(index_file), "PATH": search_path_for_agent(), SYNC_VARIABLE: "1"}
        # The text of the failure is never shown, because it may quote a secret.
        failure = run_command(command, workspace.repository.top, env=variables).failure

        undo_hook_edits(workspace)
        self._restore_committed_files(head)
        return not failure

    def _restore_committed_files(self, head: str) -> None:
        """Undo the hooks' edits to tracked files that had no uncommitted changes, and so have no backup."""
        trees = self._workspace.trees
        edited_paths = [
            path
            for path in self._workspace.repository.uncommitted_paths()
            if path not in self._uncommitted_paths and trees.blob_at(head, path)
        ]
        trees.update_work_tree(trees.with_disk_files(head, edited_paths), head)


def _back_up_files(workspace: Workspace, paths: set[str]) -> None:
    backup_folder = _backup_folder(workspace)
    # Each copy is made under this name and then renamed, so that a kill cannot leave half a backup.
    partial_copy = backup_folder.with_name("copying")
    for path in paths:
        file = workspace.repository.top / path
        if not file.is_file() or file.is_symlink() or file.stat().st_size > MAX_SCANNED_FILE_BYTES:
            continue
        backup = backup_folder / path
        backup.parent.mkdir(parents=True, exist_ok=True)
        try:
            shutil.copy2(file, partial_copy)
            partial_copy.replace(backup)
        except PermissionError:  # then no hook can read the file either
            continue


def _backup_folder(workspace: Workspace) -> Path:
    return workspace.state.run_folder / "before-hooks"
