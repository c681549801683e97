"""The branches on which throwaway clones left work that is not on the home branch, as last fetched."""

from __future__ import annotations

from typing import NamedTuple

from gitmemory.agent.runs.records import RunRecord, record_path
from gitmemory.core.base.names import RESCUED_BRANCHES
from gitmemory.core.git.commits import commits, is_of_root
from gitmemory.core.git.refs import refs_under
from gitmemory.core.store.store import Store


class RescuedBranch(NamedTuple):
    remote: str
    run: str
    tip: str
    record: RunRecord

    @property
    def name(self) -> str:
        return f"{RESCUED_BRANCHES}/{self.run}"


def rescued_branches(store: Store) -> list[RescuedBranch]:
    """The rescued branches that are not merged, newest first."""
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
