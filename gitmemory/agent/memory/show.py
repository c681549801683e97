"""The `show` command: the history of one belief, or the changes that one agent run or one commit made to the memory.

A belief is a memory entry, followed through all its rewrites under one id.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.names import RUN_TRAILER
from gitmemory.core.beliefs.comparison import ChangedBlock, FileComparison
from gitmemory.core.beliefs.net_changes import (
    Changed,
    NetChange,
    filter_by_outcome,
    mark_moves,
    net_changes_in,
    sort_by_importance,
)
from gitmemory.core.beliefs.tracing import BeliefHistory, Life
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.git.commits import Commit, belongs_to_root, get_run_id, list_commits
from gitmemory.core.git.trees import BlobEdit, Trees
from gitmemory.core.store.preconditions import require_readable_history, require_unlocked
from gitmemory.core.store.store import Store
from gitmemory.core.text.patterns import regex

# "20260302T090000-k3x9", or a prefix of that which has at least the date and the time
RUN_ID = regex(r"\d{8}T\d{6}(?:-\w*)?")


@dataclass(frozen=True)
class Work:
    """The changes that a run or a commit made to the memory.

    `booked` lists the new ledger rows. `files` lists the changed files whose entries are not shown, such as skills.
    `blocks` lists the changes to text that is not an entry, such as headings.
    """

    run: str | None
    commits: list[str]
    date: str
    added: list[Changed]
    revised: list[Changed]
    removed: list[Changed]
    booked: list[Changed]
    files: list[str]
    moved: list[Changed]
    blocks: list[ChangedBlock]


class RunChanges(NamedTuple):
    """The full details of what a run, or a single commit, changed. `Work` is the summary of this for users."""

    title: str  # "run 20260302T090000-1a2b3c4" or "commit 1a2b3c4d"
    commits: list[Commit]  # oldest first
    beliefs: list[NetChange]  # each changed belief, as it was before and after
    file_edits: dict[str, list[BlobEdit]]  # by path, oldest first
    comparisons: dict[str, FileComparison]  # each memory file and note, before the first edit and after the last


def show(store: Store, name: str, path: str | None) -> Life | Work:
    """Return a belief's history, or what a run or a commit changed. A belief's id wins over an equal commit id."""
    if not RUN_ID.fullmatch(name.strip()):
        try:
            return BeliefHistory(store, store.current_snapshot).life(name, path)
        except UsageError:
            require_readable_history(store, store.current_snapshot, path)
            may_be_commit = not path and store.repository.find_commit(name)
            if not may_be_commit:
                raise
    return summarize_changes(store, trace_changes(store, name))


def summarize_changes(store: Store, changes: RunChanges) -> Work:
    """Group the changes into the lists that `show` prints."""
    ledger_rows = []
    other_changes = []
    for change in changes.beliefs:
        if store.layout.role_of(change.last.file) is LEDGER and change.outcome == "added":
            ledger_rows.append(change)
        else:
            other_changes.append(change)

    blocks = []
    for comparison in changes.comparisons.values():
        blocks += comparison.changed_blocks()

    # A "passing" entry was added and then removed again. Neither that nor a mere rewording is shown.
    shown_paths = {change.last.file for change in changes.beliefs if change.outcome not in ("reworded", "passing")}
    shown_paths |= {block.path for block in blocks}
    other_paths = sorted(changes.file_edits.keys() - shown_paths)

    runs = {get_run_id(commit) for commit in changes.commits}
    return Work(
        run=runs.pop() if len(runs) == 1 else None,
        commits=[commit.id for commit in changes.commits],
        date=changes.commits[-1].date,
        added=filter_by_outcome("added", other_changes),
        revised=filter_by_outcome("revised", other_changes),
        removed=filter_by_outcome("removed", other_changes),
        booked=filter_by_outcome("added", ledger_rows),
        files=[path for path in other_paths if not path.startswith(f"{store.root.runs_folder}/")],
        moved=filter_by_outcome("moved", other_changes),
        blocks=blocks,
    )


@retry_on_cache_error
def trace_changes(store: Store, run_or_commit: str) -> RunChanges:
    """Work out what a run or a commit did to each belief and each file."""
    name = run_or_commit.strip()
    if RUN_ID.fullmatch(name):
        title, selected = _resolve_run(store, name)
        # Skip a run's merge commits, which only bring in other people's work.
        editing_commits = [commit for commit in selected if len(commit.parents) < 2]
    else:
        title, selected = _resolve_commit(store, name)
        # If the commit is a merge, its diff against its first parent already covers all that it brought in.
        editing_commits = selected[-1:]

    layout = store.layout_of(store.head)
    commit_ids = [commit.id for commit in selected]
    beliefs = []
    for source in BeliefHistory(store, store.head).sources():
        with source.open_lineage() as lineage:
            beliefs += net_changes_in(lineage, commit_ids)

    trees = Trees(store.objects)
    file_edits: dict[str, list[BlobEdit]] = {}
    for path, edit in trees.diff_commits(editing_commits):
        file_edits.setdefault(path, []).append(edit)
    require_unlocked(store, store.head, (path for path in file_edits if layout.role_of(path)))

    hidden_paths = layout.unsearched_paths()
    comparisons = {}
    for path, edits in file_edits.items():
        if layout.role_of(path) and path not in hidden_paths:
            before = trees.read(edits[0].before, path)
            after = trees.read(edits[-1].after, path)
            comparisons[path] = FileComparison(store, path, before, after)

    beliefs = mark_moves(beliefs, comparisons)
    beliefs = [change for change in beliefs if change.outcome and change.last.file not in hidden_paths]
    return RunChanges(title, selected, sort_by_importance(layout, beliefs), file_edits, comparisons)


def commits_of_run(store: Store, run: str) -> list[Commit]:
    """Return a run's commits on the current branch, oldest first. `run` may be a prefix of the run's id."""
    if not store.head.commit:
        return []
    options = ("--reverse", "--topo-order", "-F", f"--grep={RUN_TRAILER}: {run}")
    matches = list_commits(store.repository, *options, store.head.commit, "--")
    return [
        commit
        for commit in matches
        if (get_run_id(commit) or "").startswith(run) and belongs_to_root(commit, store.root)
    ]


def _resolve_run(store: Store, id_prefix: str) -> tuple[str, list[Commit]]:
    """Return the title and the commits of the one run whose id starts with this prefix."""
    run_commits = commits_of_run(store, id_prefix)
    runs = {get_run_id(commit) for commit in run_commits}
    if not runs:
        raise UsageError(f'"{id_prefix}" matches no run that committed to this branch; `gitmemory runs` lists the runs')
    if len(runs) > 1:
        raise UsageError(f'"{id_prefix}" matches {len(runs)} runs; `gitmemory runs` lists the runs')
    return f"run {runs.pop()}", run_commits


def _resolve_commit(store: Store, revision: str) -> tuple[str, list[Commit]]:
    """Return a title and a list that ends with this commit. For a merge, it has all the commits that were merged."""
    repository = store.repository
    commit = repository.find_commit(revision)
    if not commit:
        raise UsageError(f'"{revision}" is not a run or a commit; `gitmemory runs` and `git log` list them')

    short_id = commit[:8]
    if repository.merge_base([commit, "HEAD"]) != commit:
        raise UsageError(f"{short_id} is not on this branch; `gitmemory diff HEAD...{short_id}` shows its changes")
    if commit in repository.shallow_commits():
        raise UsageError(
            f"this shallow clone starts at {short_id}, so what it changed is unknown; run `git fetch --unshallow`"
        )

    parents = list_commits(repository, "-1", commit, "--")[0].parents
    exclude_first_parent = [f"^{parents[0]}"] if parents else []
    return f"commit {short_id}", list_commits(
        repository, "--reverse", "--topo-order", commit, *exclude_first_parent, "--"
    )
