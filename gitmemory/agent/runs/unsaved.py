"""Find work that has not reached the agent's branch on the remote: ignored files, unpushed commits, rescued work."""

from __future__ import annotations

from typing import NamedTuple

from gitmemory.agent.runs.records import RunRecord, get_record_path
from gitmemory.agent.runs.remote import Remote
from gitmemory.core.base.names import RESCUED_BRANCH_PREFIX
from gitmemory.core.git.commits import Commit, belongs_to_root, list_commits
from gitmemory.core.git.refs import list_refs
from gitmemory.core.store.store import Store


class RescuedBranch(NamedTuple):
    """A remote branch to which a run pushed work that it could not merge, because its clone was to be deleted."""

    remote: str
    run: str
    tip: str
    record: RunRecord

    @property
    def name(self) -> str:
        return f"{RESCUED_BRANCH_PREFIX}/{self.run}"


def find_ignored_files(store: Store) -> list[str]:
    """Return the memory's files and folders that exist, but that an ignore rule keeps out of every commit."""
    repository = store.repository
    has_committed_config = store.head.read(store.root.config_path)
    layout = store.layout_of(store.head) if has_committed_config else store.layout

    ignored = []
    for path in dict.fromkeys([store.root.config_path, *layout.paths()]):
        mode, _ = store.head.entry(path)
        is_tracked = bool(mode)
        if not is_tracked and (repository.top / path).exists() and repository.is_ignored(path):
            ignored.append(path)

    for folder in (store.root.runs_folder, store.root.schedules_folder):
        example_file = f"{folder}/0.md"  # what matters is whether a new file in the folder would be ignored
        if (repository.top / folder).exists() and repository.is_ignored(example_file):
            ignored.append(f"{folder}/")
    return ignored


def list_unpushed_commits(store: Store, remote: Remote) -> list[Commit]:
    """Return the local commits that the remote did not have when it was last contacted, newest first."""
    head = store.head.commit
    remote_tip = store.repository.find_commit(remote.tracking_ref)
    if not head or head == remote_tip:
        return []

    exclusions = [f"^{remote_tip}"] if remote_tip else ["--not", f"--remotes={remote.name}"]
    return list_commits(store.repository, head, *exclusions, "--")


def find_rescued_branches(store: Store) -> list[RescuedBranch]:
    """Return the rescued branches that have not been merged, as of the last fetch, newest first."""
    remote_name = store.committed_config.run.remote
    head = store.head.commit
    if not remote_name or not head:
        return []

    prefix = f"refs/remotes/{remote_name}/{RESCUED_BRANCH_PREFIX}/"
    branches = []
    for ref, tip in list_refs(store.repository, prefix, unmerged_in=head).items():
        tip_commit = list_commits(store.repository, "-1", tip, "--")[0]
        if not belongs_to_root(tip_commit, store.root):
            continue  # it belongs to another memory in the same repository

        run = ref.removeprefix(prefix)
        record = RunRecord.parse(store.snapshot_at(tip).read(get_record_path(store.root, run)))
        branches.append(RescuedBranch(remote_name, run, tip, record))
    return branches[::-1]
