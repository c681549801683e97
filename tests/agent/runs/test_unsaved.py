"""Work that has not reached the remote's home branch."""

from gitmemory.agent.runs.records import RunRecord
from gitmemory.agent.runs.unsaved import find_ignored_files, find_rescued_branches, list_unpushed_commits
from gitmemory.agent.schedules.pause import find_sync_remote
from gitmemory.core.git.repository import Repository
from gitmemory.core.store.store import Store

RUN = "20260302T090000-k3x9"


def store_of(repo):
    return Store(Repository(repo.path))


def test_an_ignore_rule_counts_only_for_what_is_there_and_not_tracked(repo):
    repo.write(".gitignore", "MEMORY.md\nruns/\nschedules/\n")
    repo.write(f"runs/{RUN}.md", "")
    assert find_ignored_files(store_of(repo)) == ["runs/"]


def test_unpushed_commits_come_newest_first(repo, origin):
    commits = [repo.save(), repo.save()]
    store = store_of(repo)
    assert [commit.id for commit in list_unpushed_commits(store, find_sync_remote(store))] == commits[::-1]
    repo.git("push", "-q", "--no-verify")
    assert list_unpushed_commits(store_of(repo), find_sync_remote(store)) == []


def test_a_rescued_branch_is_listed_with_its_record_until_it_is_merged(repo, origin):
    tip = repo.save({f"runs/{RUN}.md": RunRecord(run=RUN, outcome="complete").as_text()})
    repo.git("update-ref", f"refs/remotes/origin/gitmemory/rescued/{RUN}", tip)
    assert find_rescued_branches(store_of(repo)) == []
    repo.git("reset", "-q", "--hard", "HEAD^")
    (branch,) = find_rescued_branches(store_of(repo))
    assert (branch.name, branch.tip, branch.record.outcome) == (f"gitmemory/rescued/{RUN}", tip, "complete")
