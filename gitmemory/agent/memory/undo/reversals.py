"""Decide, for each belief that a run changed, whether `undo` can still revert that change.

A belief is a memory entry, followed through all its rewrites under one id. A change cannot be reverted if later work
built on it, for example if the entry was revised again. `revert.py` applies these decisions to the files.
It reverts each file by a three-way merge of today's version with the versions before and after the run.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gitmemory.agent.memory.lookup.dependents import Related
from gitmemory.agent.memory.show import RunChanges
from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.names import SCHEDULES_FOLDER, SKILLS_FOLDER, UNDONE_FOLDER, is_skill_file
from gitmemory.core.beliefs.net_changes import NetChange, is_done
from gitmemory.core.beliefs.tracing import BeliefHistory
from gitmemory.core.formats.data import DATA
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.formats.todo import TODO
from gitmemory.core.history.database import Version
from gitmemory.core.history.differences import entries_by_key
from gitmemory.core.history.inheritance import to_located_entry
from gitmemory.core.history.lineage import Lineage
from gitmemory.core.matching.revisions import is_revised
from gitmemory.core.store.store import Store

# Files with these roles are reverted entry by entry. All other files are reverted line by line.
ROLES_REVERTED_BY_ENTRY = (MEMORY, TODO, NOTES)

_UNDOABLE_FOLDERS = (
    f"{SCHEDULES_FOLDER}/",
    f"{SKILLS_FOLDER}/",
    f".claude/{SKILLS_FOLDER}/",
    f".agents/{SKILLS_FOLDER}/",
    f"{UNDONE_FOLDER}/",
)


class Reversal(NamedTuple):
    """A change to revert: `current` is removed, and `change.old` is restored. Either of the two may be None."""

    change: NetChange  # the belief before and after the run
    current: Version | None  # the belief as it is today


@dataclass
class ReversalPlan:
    """The decisions that depend on later history, which the merge that reverts a single file cannot see."""

    reversals: list[Reversal] = field(default_factory=list)
    not_reverted: list[Related] = field(default_factory=list)  # the changes that must stay, to report to the user
    ignored: list[Version] = field(default_factory=list)  # hidden from the merge, so that it leaves them alone
    to_delete: list[Version] = field(default_factory=list)  # later rewordings and moves of what the run wrote


class _History(NamedTuple):
    """One of the run's changes, with the whole history of that belief."""

    change: NetChange
    versions: list[Version]  # oldest first
    current: Version | None  # None if the belief is in no file today


def is_undoable(store: Store, path: str) -> bool:
    """Return whether `undo` reverts this file. It leaves directives, the ledger, the charter, evidence and code."""
    role = store.layout.role_of(path)
    if role:
        return role in ROLES_REVERTED_BY_ENTRY or role is DATA
    relative_path = store.root.relative_path(path)
    return relative_path.startswith(_UNDOABLE_FOLDERS) or is_skill_file(relative_path)


@retry_on_cache_error
def plan_reversals(store: Store, run: RunChanges, restore_log_entries: bool) -> ReversalPlan:
    """Decide what to do about each change.

    `restore_log_entries` is false if the memory is too full for the log entries that the run dropped to come back.
    """
    # A "passing" entry was added and removed again within the run, so there is nothing to revert.
    changes = [change for change in run.beliefs if change.outcome != "passing" and _is_in_undoable_file(store, change)]
    # Entries that were merged into another come last, because they return only if that other entry is reverted.
    changes.sort(key=_was_merged_into_another)

    plan = ReversalPlan()
    for source in BeliefHistory(store, store.head).sources():
        with source.open_lineage() as lineage:
            histories = _read_histories(lineage, changes)
        for history in histories:
            _add_to_plan(store, plan, history, restore_log_entries)
    return plan


def describe_not_reverted(store: Store, version: Version, why: str) -> Related:
    """Return the item that tells the user where this entry is and why it was not reverted."""
    role = store.layout.role_for_parsing(version.file)
    document = store.read(version.file, role, store.head)
    entry = entries_by_key(document, role).get(version.key)
    line = entry.line if entry else 1
    return Related(version.belief_id, version.file, line, version.as_entry.labelled_text, why)


def _read_histories(lineage: Lineage, changes: Sequence[NetChange]) -> list[_History]:
    current_by_text = {(version.file, version.text): version for version in lineage.live_versions()}
    histories = []
    for change in changes:
        versions = lineage.versions_of(change.last.belief_id)
        if change.last not in versions:
            continue  # the memory files and the notes have separate lineages, and this belief is in the other one

        current = lineage.live_version(change.last.belief_id)
        if not current and change.new:  # an earlier undo may have restored the same text under another id
            current = current_by_text.get((change.new.file, change.new.text))
        histories.append(_History(change, versions, current))
    return histories


def _add_to_plan(store: Store, plan: ReversalPlan, history: _History, restore_log_entries: bool) -> None:
    """Decide whether to revert one change, and record that in `plan`."""
    change, versions, current = history
    if change.outcome == "moved" and current and change.old and change.old.file == current.file:
        plan.reversals.append(Reversal(change, current))  # the merge moves it back, and keeps any later edit
        return

    obstacle = _find_obstacle(store, history, restore_log_entries)
    if obstacle and change.outcome != "reworded":  # a rewording kept the meaning, so it is not worth reporting
        plan.not_reverted.append(describe_not_reverted(store, current or versions[-1], obstacle))

    is_already_restored = current and not change.new
    if obstacle or is_already_restored or _is_part_of_entry_that_stays(change, plan):
        plan.ignored += versions
        return

    plan.reversals.append(Reversal(change, current))
    if not current or not change.new:
        return
    is_as_the_run_left_it = (current.file, current.key) == (change.new.file, change.new.key)
    if is_as_the_run_left_it:
        return

    # The entry was reworded or moved after the run, so the merge would not recognize it and it must be deleted first.
    # The exception is a revised entry that was only moved: the merge restores its old text in its new place.
    was_only_moved_within_file = (current.file, current.text) == (change.new.file, change.new.text)
    if not (was_only_moved_within_file and change.old):
        plan.ignored.append(change.new)
        plan.to_delete.append(current)


def _find_obstacle(store: Store, history: _History, restore_log_entries: bool) -> str:
    """Return why a change cannot be reverted, or "" if it can."""
    change, versions, current = history
    paths = [version.file for version in (current, change.old, change.last) if version]
    if not all(is_undoable(store, path) for path in paths):
        return "was moved to or from a file that undo does not change"
    if change.new:
        return _find_obstacle_to_removal(history, change.new)
    return _find_obstacle_to_restoring(change, versions[-1], restore_log_entries)


def _find_obstacle_to_removal(history: _History, written: Version) -> str:
    """Return why an entry that the run added or revised must stay as it is, or "" if it need not."""
    change, versions, current = history
    if current and current.text == written.text:
        return ""  # any changes in between have been reverted

    later_versions = [version for version in versions if version.number > change.last.number]
    if any(version.event == "merged" for version in later_versions):
        return "was merged with another entry later"
    if not current:
        return "was removed later" if change.old else ""
    if is_done(current) and not is_done(written):
        return "was marked done later"
    if current.since_step != written.since_step and is_revised([to_located_entry(written)], to_located_entry(current)):
        return "was revised later"
    return ""


def _find_obstacle_to_restoring(change: NetChange, latest: Version, restore_log_entries: bool) -> str:
    """Return why an entry that the run removed must not come back, or "" if it may."""
    if latest.event == "retracted" and latest != change.last:
        return "was retracted later"

    is_still_removed = change.outcome == "removed" and latest.is_end
    if is_still_removed and not restore_log_entries and latest.as_entry.marks.broad_kind == "log":
        return "was dropped, and the memory has no room for it"
    return ""


def _is_in_undoable_file(store: Store, change: NetChange) -> bool:
    return any(is_undoable(store, version.file) for version in (change.old, change.last) if version)


def _was_merged_into_another(change: NetChange) -> bool:
    return not change.new and change.last.event == "merged"


def _is_part_of_entry_that_stays(change: NetChange, plan: ReversalPlan) -> bool:
    """Return whether the run merged this entry into another one, which is not being reverted."""
    if not _was_merged_into_another(change):
        return False
    merged_into = change.last.related_id
    return all(reversal.change.last.belief_id != merged_into for reversal in plan.reversals)
