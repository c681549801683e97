"""What a run came to, for the owner: whether it got anywhere, and whether it calls for a look."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from gitmemory.agent.alerts.review import charter_files, is_disclosed, paths_changed
from gitmemory.agent.memory.verify import failing_checks
from gitmemory.agent.need_kinds import NeedKind
from gitmemory.agent.runs.records import RunRecord, as_cost, latest_records
from gitmemory.core.base.errors import ConfigError, FileError
from gitmemory.core.base.model import Finding
from gitmemory.core.check import changes
from gitmemory.core.formats.todo import TODO, next_item, read_items
from gitmemory.core.git.commits import Commit, run_of
from gitmemory.core.git.disk import write_whole
from gitmemory.core.rules import RULES, has_trait, judge
from gitmemory.core.rules.rule import Trait
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import counted
from gitmemory.runner.workspace import Workspace, commits_between


class RunSummary:
    """Sums up a run whose work is fit to commit. `edits` and `findings` are of the part that is not committed yet."""

    def __init__(self, workspace: Workspace, store: Store, edits: Sequence[str], findings: Sequence[Finding]) -> None:
        self._store = store
        self._run = workspace.context.run
        self._findings = findings
        self._made = [
            commit
            for commit in commits_between(workspace, [workspace.head], [workspace.context.read])
            if run_of(commit) == self._run
        ]
        self._changed = {*edits, *paths_changed(store, self._made)}

    @property
    def has_changed_nothing(self) -> bool:
        return all(self._store.root.is_record(path) for path in self._changed)

    def scored(self, record: RunRecord) -> RunRecord:
        """The record, with its cost and its place in a streak."""
        store = self._store
        is_idle = self.has_changed_nothing and _has_open_item(store)
        record = replace(record, idle=is_idle, failed_checks=failing_checks(store))
        own_cost = as_cost(stated := str(record.metrics.get("cost", "")))
        # Its own figure may well include its client's, so the two are not added.
        record = replace(
            record, cost=max((value for value in (own_cost, record.cost) if value is not None), default=None)
        )
        if stated and own_cost is None:
            note = f'Its cost "{stated}" is no sum of dollars, so the budget does not count it. Write it as cost=0.42.'
            record = replace(record, notes=[*record.notes, note])
        if record.is_complete and not is_idle:
            return record
        earlier = [each for each in latest_records(store.current, store.now, 2) if each.run != record.run]
        last = earlier[0] if earlier else RunRecord()
        return replace(record, streak=last.streak + 1, streak_since=last.streak_since or record.started)

    def review(self) -> list[NeedKind]:
        """The kinds of need that it raises."""
        is_charter = any(map(is_disclosed, self._made)) or any(charter_files(self._store, self._run, self._changed))
        is_loss = any(has_trait(finding, Trait.LOSS) for finding in self._findings) or any(map(self._loses, self._made))
        return [NeedKind.CHARTER] * is_charter + [NeedKind.LOSS] * is_loss

    def _loses(self, commit: Commit) -> bool:
        store, rules = self._store, [rule for rule in RULES.values() if Trait.LOSS in rule.traits]
        past = changes.history_before(store, commit, may_wait=False)
        try:
            return bool(judge(changes.of_commit(store, commit, past), rules))
        except (ConfigError, FileError):  # `status` judges what it can of such a commit
            return True


def pause_if_due(store: Store, record: RunRecord) -> None:
    """It is committed with the record, and so reaches every clone. After `resume`, as many runs are tried again."""
    most = store.committed_config.run.pause_after
    if most and record.streak and not record.streak % most:
        reason = f"{counted(record.streak, 'run')} in a row failed or changed nothing, and pause_after is {most}\n"
        write_whole(store.work_tree.place(store.root.pause), reason.encode(), 0o644)


def _has_open_item(store: Store) -> bool:
    path = store.layout_of(store.head).primary(TODO)
    return bool(path and next_item(read_items(store.read(path, TODO, store.head)), store.today))
