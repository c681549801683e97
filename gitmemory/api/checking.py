"""Implement `Memory.check`, which returns the findings along with the other information needed to fix the memory."""

from __future__ import annotations

from collections.abc import Sequence

from gitmemory.agent.memory.lookup.near import EntryFinder
from gitmemory.api.results import CheckFindings
from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.model import Finding
from gitmemory.core.base.root import TOP_ROOT
from gitmemory.core.check import pending
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.snapshots import IndexSnapshot, Snapshot
from gitmemory.core.store.store import Store


def check(store: Store, files: Sequence[str], staged: bool, everything: bool, fix: bool) -> CheckFindings:
    """Check the given files, or by default all of them. At the repository root, that includes nested memories."""
    if fix and staged:
        raise UsageError(
            "--fix edits the files on disk, so it cannot be used with --staged; run --fix alone, then `git add`"
        )

    result = CheckFindings()
    paths = _resolve_paths(store.current_snapshot, files)
    if fix:
        from gitmemory.core.check.autofix import fix_dates_and_order

        # What a run left behind is the agent's to fix. An entry that someone committed without the hooks may be the
        # owner's, so it is left alone.
        old_findings = [] if everything else _find_repairs(store, paths, only_backstop_commits=True)
        result.fixed = fix_dates_and_order(store, everything, paths, old_findings)
        store = store.reopen()

    own_result = check_changes(store, files, staged, everything)
    result.extend(own_result)
    result.near = own_result.near

    if store.root == TOP_ROOT and not files:
        for root in store.repository.list_roots():
            if root != TOP_ROOT:
                result.extend(check_changes(store.with_root(root), [], staged, everything))

    if everything:
        from gitmemory.agent.status.readings import describe_files

        snapshot = _select_snapshot(store, staged)
        result.files = describe_files(store, snapshot, _resolve_paths(snapshot, files))
    else:
        result.repairs = _find_repairs(store, paths)
    return result


def check_changes(store: Store, files: Sequence[str], staged: bool = False, everything: bool = False) -> CheckFindings:
    """Check one memory's uncommitted entries, or all its entries if `everything` is true.

    The result also has the existing entries that are most similar to each checked entry.
    """
    findings = pending.check(store, staged, everything, files)

    snapshot = _select_snapshot(store, staged)
    memory_paths = store.layout_of(snapshot).paths(MEMORY)
    checked_paths = [snapshot.resolve_path(file) for file in files] if files else memory_paths

    committed_texts: set[str] = set()
    if not everything:
        for path in memory_paths:
            committed_texts.update(entry.text for entry in store.read(path, MEMORY, store.head).entries)

    finder = EntryFinder(store, snapshot)
    result = CheckFindings(finder.add_ids_to_findings(findings))
    result.near = finder.find_similar(lambda path, entry: path in checked_paths and entry.text not in committed_texts)
    return result


def _select_snapshot(store: Store, staged: bool) -> Snapshot:
    return IndexSnapshot(store.objects, store.head.commit) if staged else store.current_snapshot


def _resolve_paths(snapshot: Snapshot, files: Sequence[str]) -> list[str]:
    return [snapshot.resolve_path(file) or file for file in files]


def _find_repairs(store: Store, paths: Sequence[str], only_backstop_commits: bool = False) -> list[Finding]:
    """Return the problems in recent commits that the agent is asked to fix, in the given files or in all files.

    A backstop commit is one that saved the work which an agent left uncommitted at the end of a run.
    """
    from gitmemory.agent.alerts.commits import find_unfixed_errors
    from gitmemory.agent.alerts.situation import Situation

    repairs = []
    for verdict, finding in find_unfixed_errors(Situation(store)):
        if only_backstop_commits and not verdict.is_backstop:
            continue
        if not paths or finding.path in paths:
            repairs.append(finding)
    return repairs
