"""Implement `Memory.check`, which returns the findings along with the other information needed to fix the memory."""

from __future__ import annotations

from collections.abc import Sequence

from gitmemory.agent.memory.lookup.near import EntryFinder
from gitmemory.api.results import Checked
from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.model import Finding
from gitmemory.core.base.root import TOP
from gitmemory.core.check import pending
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.snapshots import Snapshot, Staged
from gitmemory.core.store.store import Store


def check(store: Store, files: Sequence[str], staged: bool, everything: bool, fix: bool) -> Checked:
    """Check the given files, or by default all of them. At the repository root, that includes nested memories."""
    if fix and staged:
        raise UsageError("--fix edits the files on disk, so it cannot be used with --staged; `git add` them afterwards")

    result = Checked()
    paths = _resolve_paths(store.current, files)
    if fix:
        from gitmemory.core.check.mend import fix_dates_and_order

        # What a run left behind is the agent's to fix. An entry that someone committed without the hooks may be the
        # owner's, so it is left alone.
        old_findings = [] if everything else _find_repairs(store, paths, only_backstop_commits=True)
        result.fixed = fix_dates_and_order(store, everything, paths, old_findings)
        store = store.reopened()

    own_result = changes(store, files, staged, everything)
    result.extend(own_result)
    result.near = own_result.near

    if store.root == TOP and not files:
        for root in store.repository.roots():
            if root != TOP:
                result.extend(changes(store.with_root(root), [], staged, everything))

    if everything:
        from gitmemory.agent.status.readings import readings

        snapshot = _select_snapshot(store, staged)
        result.files = readings(store, snapshot, _resolve_paths(snapshot, files))
    else:
        result.repairs = _find_repairs(store, paths)
    return result


def changes(store: Store, files: Sequence[str], staged: bool = False, everything: bool = False) -> Checked:
    """Check one memory's uncommitted entries, or all its entries if `everything` is true.

    The result also has the existing entries that are most similar to each checked entry.
    """
    findings = pending.check(store, staged, everything, files)

    snapshot = _select_snapshot(store, staged)
    memory_paths = store.layout_of(snapshot).paths(MEMORY)
    checked_paths = [snapshot.locate(file) for file in files] if files else memory_paths

    committed_texts: set[str] = set()
    if not everything:
        for path in memory_paths:
            committed_texts.update(entry.text for entry in store.read(path, MEMORY, store.head).entries)

    finder = EntryFinder(store, snapshot)
    result = Checked(finder.with_ids(findings))
    result.near = finder.near(lambda path, entry: path in checked_paths and entry.text not in committed_texts)
    return result


def _select_snapshot(store: Store, staged: bool) -> Snapshot:
    return Staged(store.objects, store.head.commit) if staged else store.current


def _resolve_paths(snapshot: Snapshot, files: Sequence[str]) -> list[str]:
    return [snapshot.locate(file) or file for file in files]


def _find_repairs(store: Store, paths: Sequence[str], only_backstop_commits: bool = False) -> list[Finding]:
    """Return the problems in recent commits that the agent is asked to fix, in the given files or in all files.

    A backstop commit is one that saved the work which an agent left uncommitted at the end of a run.
    """
    from gitmemory.agent.alerts.commits import owed
    from gitmemory.agent.alerts.situation import Situation

    repairs = []
    for verdict, finding in owed(Situation(store)):
        if only_backstop_commits and not verdict.is_backstop:
            continue
        if not paths or finding.path in paths:
            repairs.append(finding)
    return repairs
