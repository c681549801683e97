"""Assess a finished run: whether it made progress, what it cost, and whether the owner should review it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from gitmemory.agent.alerts.review import collect_changed_paths, declares_charter_change, find_changed_charter_files
from gitmemory.agent.memory.verify import failing_checks
from gitmemory.agent.need_kinds import NeedKind
from gitmemory.agent.runs.records import RunRecord, parse_cost, read_latest_records
from gitmemory.core.base.errors import ConfigError, FileError
from gitmemory.core.base.model import Finding
from gitmemory.core.check import changes
from gitmemory.core.formats.todo import TODO, next_item, read_items
from gitmemory.core.git.commits import Commit
from gitmemory.core.git.disk import write_atomically
from gitmemory.core.rules import RULES, check_change, has_trait
from gitmemory.core.rules.rule import Trait
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import format_count
from gitmemory.runner.workspace import Workspace, list_run_commits


class RunSummary:
    """The changes that a run made, both in its own commits and in the files that it left uncommitted."""

    def __init__(
        self, workspace: Workspace, store: Store, uncommitted_paths: Sequence[str], findings: Sequence[Finding]
    ) -> None:
        """`findings` are what the rules found in the `uncommitted_paths`."""
        self._store = store
        self._run_id = workspace.context.run
        self._findings = findings
        self._commits = list_run_commits(workspace, [workspace.head])
        self._changed_paths = {*uncommitted_paths, *collect_changed_paths(store, self._commits)}

    @property
    def has_changed_nothing(self) -> bool:
        """Whether the run changed no files, apart from run records."""
        return all(self._store.root.is_run_record(path) for path in self._changed_paths)

    def complete_record(self, record: RunRecord) -> RunRecord:
        """Return the record with its idle flag, failed checks, cost and streak filled in.

        A run is idle if it changed nothing although a to-do item was open. The streak is the number of runs in a row
        that failed or were idle.
        """
        store = self._store
        is_idle = self.has_changed_nothing and _has_open_todo_item(store)
        record = replace(record, idle=is_idle, failed_checks=failing_checks(store))
        record = _apply_stated_cost(record)
        if record.is_complete and not is_idle:
            return record

        previous = _previous_record(store, record.run)
        return replace(record, streak=previous.streak + 1, streak_since=previous.streak_since or record.started)

    def reasons_for_review(self) -> list[NeedKind]:
        """Return why the owner should look at the run: it changed the agent's instructions, or it lost content."""
        reasons = []
        if self._has_changed_charter():
            reasons.append(NeedKind.CHARTER)
        if self._has_lost_content():
            reasons.append(NeedKind.LOSS)
        return reasons

    def _has_changed_charter(self) -> bool:
        if any(declares_charter_change(commit) for commit in self._commits):
            return True
        return any(find_changed_charter_files(self._store, self._run_id, self._changed_paths))

    def _has_lost_content(self) -> bool:
        if any(has_trait(finding, Trait.LOSS) for finding in self._findings):
            return True
        return any(self._commit_loses_content(commit) for commit in self._commits)

    def _commit_loses_content(self, commit: Commit) -> bool:
        loss_rules = [rule for rule in RULES.values() if Trait.LOSS in rule.traits]
        history = changes.history_before(self._store, commit, may_wait=False)
        try:
            change = changes.of_commit(self._store, commit, history)
            return bool(check_change(change, loss_rules))
        except (ConfigError, FileError):
            return True  # flag the commit, so that `gitmemory status` checks as much of it as it can


def pause_if_due(store: Store, record: RunRecord) -> None:
    """Write the pause file if `pause_after` runs in a row have failed or changed nothing.

    The file is committed with the record, so it pauses every clone. After `gitmemory resume`, the same number of runs
    is tried again.
    """
    limit = store.committed_config.run.pause_after
    if limit and record.streak and record.streak % limit == 0:
        reason = (
            f"{format_count(record.streak, 'run')} in a row failed or changed nothing, and pause_after is {limit}\n"
        )
        write_atomically(store.work_tree.disk_path(store.root.pause_path), reason.encode(), mode=0o644)


def _apply_stated_cost(record: RunRecord) -> RunRecord:
    """Return the record with the higher of two costs: the one in the agent's metrics, and the one from its client.

    They are not added up, because the agent's figure may well include the client's.
    """
    stated_text = str(record.metrics.get("cost", ""))
    stated_cost = parse_cost(stated_text)
    known_costs = [cost for cost in (stated_cost, record.cost) if cost is not None]
    record = replace(record, cost=max(known_costs, default=None))

    if stated_text and stated_cost is None:
        note = (
            f'The reported cost "{stated_text}" is not a dollar amount, so the budget does not count it. '
            "Write it as cost=0.42."
        )
        record = replace(record, notes=[*record.notes, note])
    return record


def _previous_record(store: Store, run_id: str) -> RunRecord:
    """Return the record of the run before this one, or an empty record if there was none."""
    # One of the two latest records may be this run's own.
    for record in read_latest_records(store.current_snapshot, store.now, count=2):
        if record.run != run_id:
            return record
    return RunRecord()


def _has_open_todo_item(store: Store) -> bool:
    path = store.layout_of(store.head).primary_path(TODO)
    if not path:
        return False
    items = read_items(store.read(path, TODO, store.head))
    return bool(next_item(items, store.today))
