"""Implement `Memory.check`, which returns the findings along with the other information needed to fix the memory."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence

from gitmemory.agent.memory.lookup.near import EntryFinder, Near
from gitmemory.api.results import CheckFindings
from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.model import Finding, Place
from gitmemory.core.base.root import TOP_ROOT
from gitmemory.core.check import pending
from gitmemory.core.check.all_entries import check_all_entries, find_damage, sort_by_danger
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.snapshots import IndexSnapshot, Snapshot
from gitmemory.core.rules.dead_ideas import dead_idea
from gitmemory.core.store.preconditions import has_memory, require_memory
from gitmemory.core.store.store import Store


def check(
    store: Store, files: Sequence[str], staged: bool, everything: bool, fix: bool, details: bool
) -> CheckFindings:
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

    stores = [store] if files else _with_nested_memories(store)
    if everything:
        _check_all_entries(result, stores, files, staged, details)
    else:
        _check_uncommitted(result, stores, files, staged)
    if not files and not any(has_memory(root_store) for root_store in stores):
        result.missing_memory = _explain_missing_memory(store)
    return result


def check_changes(store: Store, files: Sequence[str], staged: bool = False) -> CheckFindings:
    """Check one memory's uncommitted entries. The result also has the existing entries most similar to each."""
    findings = pending.check(store, staged, files=files)

    snapshot = _select_snapshot(store, staged)
    committed_texts: set[str] = set()
    for path in store.layout_of(snapshot).paths(MEMORY):
        committed_texts.update(entry.text for entry in store.read(path, MEMORY, store.head).entries)

    finder = EntryFinder(store, snapshot)
    paths = _resolve_paths(snapshot, files)
    result = CheckFindings(finder.add_ids_to_findings(findings))
    result.near = _find_similar(finder, paths, skipped_texts=committed_texts)
    warned_of = {finding.place for finding in findings if finding.rule == dead_idea.name}
    tasks = finder.find_new_tasks_near_killed_ideas(paths)
    result.near += [task for task in tasks if Place(task.path, task.line) not in warned_of]
    return result


def _check_uncommitted(result: CheckFindings, stores: Sequence[Store], files: Sequence[str], staged: bool) -> None:
    """Fill in the findings on the uncommitted changes. If there is no change, look for damage in what is committed."""
    main_store, *nested_stores = stores
    main_result = check_changes(main_store, files, staged)
    result.extend(main_result)
    result.near = main_result.near
    for store in nested_stores:
        result.extend(check_changes(store, files, staged))

    paths = _resolve_paths(main_store.current_snapshot, files)
    result.repairs = _find_repairs(main_store, paths)
    if result or result.near:
        return

    result.is_unchanged = not any(
        pending.has_changes(store, _select_snapshot(store, staged), paths) for store in stores
    )
    if result.is_unchanged and not staged:  # --staged stands in for the hook, which says nothing of the past
        result.standing = _find_standing_damage(stores, paths, result.repairs)


def _find_standing_damage(stores: Sequence[Store], paths: Sequence[str], repairs: Sequence[Finding]) -> list[Finding]:
    """Return the damage in the committed files, except for what `repairs` already lists."""
    damage = []
    for store in stores:
        findings = find_damage(store, store.current_snapshot, paths)
        damage += EntryFinder(store, store.current_snapshot).add_ids_to_findings(findings)

    listed = {(repair.rule, repair.path, repair.excerpt) for repair in repairs}
    return sort_by_danger(finding for finding in damage if (finding.rule, finding.path, finding.excerpt) not in listed)


def _check_all_entries(
    result: CheckFindings, stores: Sequence[Store], files: Sequence[str], staged: bool, details: bool
) -> None:
    """Fill in the findings on every entry, the most dangerous first, and how each file was parsed."""
    from gitmemory.agent.status.readings import describe_files

    findings = []
    conventions: dict[str, list[str]] = defaultdict(list)
    for store in stores:
        snapshot = _select_snapshot(store, staged)
        paths = pending.resolve_paths(store, snapshot, files)
        review = check_all_entries(store, snapshot, paths)

        finder = EntryFinder(store, snapshot)
        for finding in review.findings:
            is_only_counted = not files and finding.path in review.conventions.get(finding.rule, ())
            if is_only_counted and not details:
                findings.append(finding)
            else:
                findings += finder.add_ids_to_findings([finding])
        for rule_name, rule_paths in review.conventions.items():
            conventions[rule_name] += rule_paths
        result.files = [*result.files, *describe_files(store, snapshot, paths)]
        if details and store is stores[0]:
            result.near = _find_similar(finder, paths, skipped_texts=())

    result.extend(sort_by_danger(findings))
    result.conventions = dict(conventions)


def _find_similar(finder: EntryFinder, paths: Sequence[str], skipped_texts: Collection[str]) -> list[Near]:
    """Return the entries most similar to each entry in `paths`, or by default in all memory files."""
    return finder.find_similar(lambda path, entry: (not paths or path in paths) and entry.text not in skipped_texts)


def _with_nested_memories(store: Store) -> list[Store]:
    """Return the store, followed by one for each memory in a subfolder if this is the repository's root."""
    if store.root != TOP_ROOT:
        return [store]
    nested_stores = [store.with_root(root) for root in store.repository.list_roots() if root != TOP_ROOT]
    return [store, *nested_stores]


def _explain_missing_memory(store: Store) -> str:
    """Return why no memory was read, in the words of the commands that cannot work without one."""
    try:
        require_memory(store)
    except UsageError as error:
        return str(error)
    return "there is no memory file; `gitmemory add TEXT` starts one"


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
