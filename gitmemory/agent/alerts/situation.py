"""The facts about a repository that the finders of alerts share."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from itertools import takewhile
from typing import TYPE_CHECKING

from gitmemory.agent.alerts.alert import Alert
from gitmemory.agent.directives import Directive, TracedDirective, described, in_order
from gitmemory.agent.ledger.budget import Budget, Enforcement, enforcement
from gitmemory.agent.runs.context import commit_read_by
from gitmemory.agent.runs.journal import journal
from gitmemory.agent.runs.records import RunRecord, latest_records
from gitmemory.agent.runs.remote import Remote
from gitmemory.agent.runs.state import LocalState, is_running
from gitmemory.agent.schedules.pause import Pause, local_pause, remote_of, shared_pause
from gitmemory.agent.todo.items import Todo, todo
from gitmemory.agent.todo.questions import Waiting, waiting
from gitmemory.core.base.errors import ConfigError, FileError
from gitmemory.core.base.names import DISMISS_TRAILER
from gitmemory.core.check.unreadable import faults_of_reading, open_leniently
from gitmemory.core.check.verdicts import Verdict, verdicts_on
from gitmemory.core.formats.directives import DIRECTIVES
from gitmemory.core.git.commits import Commit, commits, is_of_root, run_of
from gitmemory.core.store.store import Store

if TYPE_CHECKING:
    from gitmemory.agent.schedules.schedules import Schedule

_RECENT_COMMITS = 30  # a fault further back is for `audit` to find
_RECENT_RUNS = 5

Finder = Callable[["Situation"], Iterable[Alert]]


class Situation:
    """What several kinds of alert ask about a repository. Each part is read once, if it is asked for."""

    def __init__(self, store: Store, has_turn: bool = False) -> None:
        """With `has_turn` the caller holds the run lock, so no run is at work."""
        self.store = store
        self.state = LocalState(store.repository)
        self._has_turn = has_turn
        self._found: dict[Finder, list[Alert]] = {}

    def found_by(self, find: Finder) -> list[Alert]:
        """Run a finder once. Under a broken config, one that needs the config finds nothing."""
        if find not in self._found:
            try:
                self._found[find] = list(find(self))
            except (ConfigError, FileError):
                if not self.unreadable:
                    raise
                self._found[find] = []
        return self._found[find]

    @cached_property
    def is_running(self) -> bool:
        """Ask only when it matters: finding out takes the run lock for an instant."""
        return not self._has_turn and is_running(self.state)

    @cached_property
    def remote(self) -> Remote | None:
        return remote_of(self.store)

    @cached_property
    def pause(self) -> Pause | None:
        return local_pause(self.state) or shared_pause(self.store, self.remote)

    @cached_property
    def enforcement(self) -> Enforcement | None:
        return enforcement(self.store)

    @property
    def budget(self) -> Budget | None:
        return self.enforcement.budget if self.enforcement else None

    @cached_property
    def schedules(self) -> list[Schedule]:
        if not self.store.current.names(self.store.root.schedules):
            return []
        from gitmemory.agent.schedules.schedules import schedules

        return schedules(self.store)

    @cached_property
    def dismissed(self) -> set[str]:
        lines = journal(self.store)[DISMISS_TRAILER]
        is_owners = cache(self.store.is_owners)
        return {line.value for line in lines if is_owners(line.commit, line.run)}

    @property
    def has_runs(self) -> bool:
        """Where no runner is used, the agent's commits look like the owner's."""
        return bool(self.records or self.state.open_run())

    def is_owners(self, commit: Commit) -> bool:
        return self.store.is_owners(commit.id, run_of(commit))

    @cached_property
    def records(self) -> list[RunRecord]:
        """The records of the last few runs, newest first."""
        return latest_records(self.store.current, self.store.now, _RECENT_RUNS)

    @cached_property
    def verdicts(self) -> list[Verdict]:
        """On the last few commits, newest first."""
        return recent_verdicts(self.store, _RECENT_COMMITS)

    @cached_property
    def unseen(self) -> list[Verdict]:
        """The verdicts on the commits that no run has read yet."""
        last_read = ""
        if self.records and self.store.head.commit:
            last = self.records[0]
            last_read = commit_read_by(self.store.repository, last.run, last.read, self.store.head.commit)
        return list(takewhile(lambda verdict: verdict.commit.id != last_read, self.verdicts))

    @cached_property
    def unreadable(self) -> dict[str, str]:
        return faults_of_reading(self.store, self.store.current)

    @property
    def has_usable_tree(self) -> bool:
        return self.store.root.config not in self.unreadable and not self.store.repository.is_bare

    @cached_property
    def todo(self) -> Todo:
        return todo(self.store)

    @cached_property
    def given(self) -> list[TracedDirective]:
        return in_order(self.store, self.store.document(DIRECTIVES))

    @cached_property
    def directives(self) -> list[Directive]:
        return described(self.store, self.given)

    @cached_property
    def waiting(self) -> list[Waiting]:
        return waiting(self.store, self.given, self.directives)


def situation_of(store: Store, has_turn: bool = False) -> Situation:
    """Return the store's situation. A file that cannot be read gets an alert of its own, and hides no other."""
    readable, faults = open_leniently(store)
    situation = Situation(readable, has_turn)
    if faults:
        situation.unreadable = faults
    return situation


def recent_verdicts(store: Store, count: int) -> list[Verdict]:
    """On the last commits, newest first. It remembers findings, so it informs and never enforces."""
    tip = store.head.commit
    walk = commits(store.repository, f"--max-count={count}", tip, "--") if tip else []
    if store.head.read(store.root.config) is not None:
        walk = [
            commit
            for commit in walk
            if store.at(commit.id).entry(store.root.config)[0] and is_of_root(commit, store.root)
        ]
    return remembered_verdicts(store, walk)


def remembered_verdicts(store: Store, walk: Sequence[Commit]) -> list[Verdict]:
    """On some commits of HEAD's history, which are listed newest first."""
    return verdicts_on(store, walk[::-1], store.head.commit or "")[::-1]
