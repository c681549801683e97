"""Undo a run's changes to the client settings that git ignores, such as .claude/settings.local.json.

These files say what the agent may do, so the agent must not change them. Git has no copy, so the runner makes one.
"""

from __future__ import annotations

from pathlib import Path

from gitmemory.agent.clients import CLIENTS
from gitmemory.core.base import clock
from gitmemory.core.git.disk import write_atomically
from gitmemory.runner.workspace import Workspace


def back_up_local_settings(workspace: Workspace) -> None:
    backup_folder = _backup_folder(workspace)
    for path in _find_untracked_settings(workspace):
        content = (workspace.repository.top / path).read_bytes()
        write_atomically(backup_folder / path, content, mode=0o600)
    backup_folder.mkdir(parents=True, exist_ok=True)  # even an empty folder shows that the backup was made


def restore_local_settings(workspace: Workspace, died_at: float | None) -> None:
    """Restore each ignored settings file that the run changed, created or deleted.

    For a run that died, `died_at` is its time of death. Later changes were made by the owner, and are kept.
    """
    backup_folder = _backup_folder(workspace)
    if not backup_folder.exists():
        return
    paths = {backup.relative_to(backup_folder).as_posix() for backup in backup_folder.rglob("*") if backup.is_file()}
    paths.update(_find_untracked_settings(workspace))
    for path in sorted(paths):
        _restore_file(workspace, path, died_at)


def _restore_file(workspace: Workspace, path: str, died_at: float | None) -> None:
    file = workspace.repository.top / path
    original = _read_if_exists(_backup_folder(workspace) / path)
    current = _read_if_exists(file)
    if died_at and (current is None or clock.change_time(file.stat()) > died_at):
        return  # the owner may have deleted or changed the file since
    if original == current or not workspace.repository.is_ignored(path):
        return

    run_version = workspace.state.folder / "settings" / workspace.context.run / path
    write_atomically(run_version, current or b"", mode=0o600)
    if original is None:
        file.unlink()
    else:
        write_atomically(file, original)
    workspace.report_rescue(
        f"{path} says what the agent may do, so it was put back as it was. "
        f"The run's version is in the git folder, under {workspace.relative_to_git_dir(run_version)}."
    )


def _find_untracked_settings(workspace: Workspace) -> list[str]:
    """Return the paths of all clients' settings files that are in the work tree but not in HEAD. Skip symlinks."""
    repository_root = workspace.repository.top
    head = workspace.snapshot_at(workspace.head)

    matches: set[Path] = set()
    for client in CLIENTS.values():
        for glob in client.settings_globs:
            file_glob = glob.replace("**", "**/*")  # in pathlib, "**" alone matches only folders
            matches.update(repository_root.glob(file_glob))
            matches.update(workspace.repository.folder.glob(file_glob))

    files = [file for file in sorted(matches) if file.is_file() and file.resolve() == file]
    paths = [file.relative_to(repository_root).as_posix() for file in files]
    return [path for path in paths if not head.is_file(path)]


def _read_if_exists(file: Path) -> bytes | None:
    return file.read_bytes() if file.is_file() else None


def _backup_folder(workspace: Workspace) -> Path:
    return workspace.state.run_folder / "settings"
