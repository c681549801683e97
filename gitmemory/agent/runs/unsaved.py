"""Work that has not reached the remote's home branch: ignored files, unpushed commits and rescued branches."""

from __future__ import annotations

from typing import NamedTuple

from gitmemory.agent.runs.records import RunRecord, record_path
from gitmemory.agent.runs.remote import Remote
from gitmemory.core.base.names import RESCUED_BRANCHES
from gitmemory.core.git.commits import Commit, commits, is_of_root
from gitmemory.core.git.refs import refs_under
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


class RescuedBranch(NamedTuple):
    remote: str
    run: str
    tip: str
    record: RunRecord

    @property
    def name(self) -> str:
        return f"{RESCUED_BRANCHES}/{self.run}"


def rescued_branches(store: Store) -> list[RescuedBranch]:
    """Return the unmerged branches on which throwaway clones left work, as last fetched, newest first."""
    remote, head = store.committed_config.run.remote, store.head.commit
    prefix, found = f"refs/remotes/{remote}/{RESCUED_BRANCHES}/", []
    if remote and head:
        for ref, tip in refs_under(store.repository, prefix, unmerged_in=head).items():
            run = ref.removeprefix(prefix)
            if is_of_root(commits(store.repository, "-1", tip, "--")[0], store.root):
                found.append(
                    RescuedBranch(remote, run, tip, RunRecord.parse(store.at(tip).read(record_path(store.root, run))))
                )
    return found[::-1]
