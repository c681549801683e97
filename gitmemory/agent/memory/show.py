"""`show`: a belief's life, or what one run or commit did to the memory."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import NamedTuple

from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.names import RUN_TRAILER
from gitmemory.core.beliefs.comparison import ChangedBlock, FileComparison
from gitmemory.core.beliefs.net import Changed, Ends, ends_in, weightiest_first, with_moves, with_outcome
from gitmemory.core.beliefs.tracing import Life, Tracing
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.git.commits import Commit, commits, is_of_root, run_of
from gitmemory.core.git.trees import BlobEdit, Trees
from gitmemory.core.store.finding import require_history, require_unlocked
from gitmemory.core.store.store import Store

RUN_ID = r"\d{8}T\d{6}(?:-\w*)?"  # or its start


@dataclass(frozen=True)
class Work:
    """`booked` has its ledger rows, and `files` the changed files whose entries are not listed, such as skills."""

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


class Deeds(NamedTuple):
    """A run's commits, oldest first, with what they did to each belief and to each file."""

    name: str  # as in "run 20260302T090000-1a2b3c4"
    commits: list[Commit]
    ends: list[Ends]
    edits: dict[str, list[BlobEdit]]
    comparisons: dict[str, FileComparison]  # of each memory file and note, from before the first edit to after the last


def show(store: Store, name: str, path: str | None) -> Life | Work:
    """Return a belief's life, or what a run or a commit did. A name that fits a belief and a commit is the belief."""
    if re.fullmatch(RUN_ID, name.strip()):
        return work(store, name)
    try:
        return Tracing(store, store.current).life(name, path)
    except UsageError:
        require_history(store, store.current, path)
        if path or not store.repository.find(name):
            raise
        return work(store, name)


def work(store: Store, name: str) -> Work:
    return as_work(store, deeds_of(store, name))


def as_work(store: Store, deeds: Deeds) -> Work:
    layout, runs = store.layout, {run_of(commit) for commit in deeds.commits}
    rows = [each for each in deeds.ends if layout.role_of(each.last.file) is LEDGER and each.outcome == "added"]
    others = [each for each in deeds.ends if each not in rows]
    blocks = [block for comparison in deeds.comparisons.values() for block in comparison.changed_blocks()]
    listed = {belief.last.file for belief in deeds.ends if belief.outcome not in ("reworded", "passing")}
    listed |= {block.path for block in blocks}
    return Work(
        run=None if len(runs) > 1 else runs.pop(),
        commits=[commit.id for commit in deeds.commits],
        date=deeds.commits[-1].date,
        added=with_outcome("added", others),
        revised=with_outcome("revised", others),
        removed=with_outcome("removed", others),
        booked=with_outcome("added", rows),
        files=[
            path for path in sorted(deeds.edits) if path not in listed and not path.startswith(f"{store.root.runs}/")
        ],
        moved=with_outcome("moved", others),
        blocks=blocks,
    )


@retry_on_cache_error
def deeds_of(store: Store, name: str) -> Deeds:
    title, made = _commits_of(store, name.strip())
    ids, layout = [commit.id for commit in made], store.layout_of(store.head)
    ends = []
    for source in Tracing(store, store.head).sources():
        with source.open_lineage() as lineage:
            ends += ends_in(lineage, ids)
    # Against its first parent, a named merge shows all that it brought in. A run's own merges bring in others' work.
    is_run = bool(re.fullmatch(RUN_ID, name.strip()))
    editing = [commit for commit in made if len(commit.parents) < 2] if is_run else made[-1:]
    trees = Trees(store.objects)
    edits: dict[str, list[BlobEdit]] = {}
    for path, edit in trees.edits_by(editing):
        edits.setdefault(path, []).append(edit)
    require_unlocked(store, store.head, filter(layout.role_of, edits))
    comparisons = {
        path: FileComparison(store, path, trees.read(own[0].before, path), trees.read(own[-1].after, path))
        for path, own in edits.items()
        if layout.role_of(path) and path not in layout.unsearched()
    }
    listed = [
        each for each in with_moves(ends, comparisons) if each.outcome and each.last.file not in layout.unsearched()
    ]
    return Deeds(title, made, weightiest_first(layout, listed), edits, comparisons)


def commits_of_run(store: Store, run: str) -> list[Commit]:
    """Oldest first. `run` may be the start of an id."""
    selection = ("--reverse", "--topo-order", "-F", f"--grep={RUN_TRAILER}: {run}")
    found = commits(store.repository, *selection, store.head.commit, "--") if store.head.commit else []
    return [commit for commit in found if (run_of(commit) or "").startswith(run) and is_of_root(commit, store.root)]


def _commits_of(store: Store, name: str) -> tuple[str, list[Commit]]:
    """A merge stands for all that it brought in."""
    repository = store.repository
    if re.fullmatch(RUN_ID, name):
        made = commits_of_run(store, name)
        runs = {run_of(commit) for commit in made}
        if len(runs) != 1:
            cause = f"fits {len(runs)} runs" if runs else "is no run that committed anything to this branch"
            raise UsageError(f'"{name}" {cause}; `gitmemory runs` lists them')
        return f"run {runs.pop()}", made
    if not (commit := repository.find(name)):
        raise UsageError(f'"{name}" is no run and no commit; `gitmemory runs` and `git log` list them')
    if repository.merge_base([commit, "HEAD"]) != commit:
        raise UsageError(
            f"{commit[:8]} is not on this branch; `gitmemory diff HEAD...{commit[:8]}` shows what it brings"
        )
    if commit in repository.shallow_commits():
        raise UsageError(
            f"this shallow clone starts at {commit[:8]}, so what it did is unknown; `git fetch --unshallow`"
        )
    parents = commits(repository, "-1", commit, "--")[0].parents[:1]
    selection = ("--reverse", "--topo-order", commit, *(f"^{parent}" for parent in parents), "--")
    return f"commit {commit[:8]}", commits(repository, *selection)
