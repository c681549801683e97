"""A client's settings that git ignores, such as .claude/settings.local.json. A run's change to one is undone."""

from __future__ import annotations

from gitmemory.agent.clients import CLIENTS
from gitmemory.core.base import clock
from gitmemory.core.git.disk import write_whole
from gitmemory.runner.workspace import Workspace

_COPIES = "settings"  # in the open run's folder


def copy_local_settings(workspace: Workspace) -> None:
    copies = workspace.state.run_folder / _COPIES
    for path in _untracked_settings(workspace):
        write_whole(copies / path, (workspace.repository.top / path).read_bytes(), 0o600)
    copies.mkdir(parents=True, exist_ok=True)


def put_back_local_settings(workspace: Workspace, ended: float | None) -> None:
    """One that was changed after the run `ended` is the owner's."""
    root, copies = workspace.repository.top, workspace.state.run_folder / _COPIES
    copied = [place.relative_to(copies).as_posix() for place in copies.rglob("*") if place.is_file()]
    for path in sorted({*copied, *_untracked_settings(workspace)}) if copies.exists() else ():
        was, now = (place.read_bytes() if place.is_file() else None for place in (copies / path, root / path))
        is_late = ended and (now is None or clock.changed((root / path).stat()) > ended)
        if was == now or is_late or not workspace.repository.ignores(path):
            continue
        kept = workspace.state.folder / "settings" / workspace.context.run / path
        write_whole(kept, now or b"", 0o600)
        if was is None:
            (root / path).unlink()
        else:
            write_whole(root / path, was)
        text = f"{path} says what the client may do, so it was put back as it was"
        workspace.rescued(f"{text}. The run's version is in the git folder, under {workspace.in_git(kept)}.")


def _untracked_settings(workspace: Workspace) -> list[str]:
    root, head = workspace.repository.top, workspace.snapshot_at(workspace.head)
    globs = [glob.replace("**", "**/*") for client in CLIENTS.values() for glob in client.settings]
    found = {place for folder in (root, workspace.repository.folder) for glob in globs for place in folder.glob(glob)}
    places = [place for place in sorted(found) if place.is_file() and place.resolve() == place]
    return [path for place in places if not head.is_file(path := place.relative_to(root).as_posix())]
