"""Whether what is written gets saved, and what is saved gets pushed."""

from __future__ import annotations

from gitmemory.core.git.commits import Commit, commits
from gitmemory.core.git.remote import Remote
from gitmemory.core.store.store import Store


def ignored_files(store: Store) -> list[str]:
    """The memory files and folders that an ignore rule keeps out of every commit."""
    layout = store.layout_of(store.head) if store.head.read(store.root.config) else store.layout
    untracked = [path for path in (store.root.config, *layout.paths()) if not store.head.entry(path)[0]]
    folders = {
        f"{store.root.runs}/": f"{store.root.runs}/0.md",
        f"{store.root.schedules}/": f"{store.root.schedules}/0.md",
    }
    asked = {path: path for path in untracked} | folders
    return [
        name
        for name, path in asked.items()
        if (store.repository.top / name).exists() and store.repository.ignores(path)
    ]


def unpushed(store: Store, remote: Remote) -> list[Commit]:
    """The commits here that the remote was not seen to have, newest first."""
    known = store.repository.find(remote.tracking)
    selection = [f"^{known}"] if known else ["--not", f"--remotes={remote.name}"]
    if store.head.commit and store.head.commit != known:
        return commits(store.repository, store.head.commit, *selection, "--")
    return []
