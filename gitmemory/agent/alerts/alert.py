"""What an alert is, and what is known when alerts are looked for."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import takewhile
from typing import TYPE_CHECKING

from gitmemory.agent.alerts.recent_audit import recent_verdicts
from gitmemory.agent.directives.directives import Directive, TracedDirective, described, in_order
from gitmemory.agent.ledger.budget import Budget, Enforcement, enforcement
from gitmemory.agent.runs.records import RunRecord, latest_records
from gitmemory.agent.runs.state import LocalState, is_running
from gitmemory.agent.schedules.pause import Pause, local_pause, remote_of, shared_pause
from gitmemory.agent.todo.items import Todo, todo
from gitmemory.agent.todo.questions import Waiting, waiting
from gitmemory.core.base.errors import ConfigError, FileError
from gitmemory.core.base.model import Finding, Level
from gitmemory.core.base.names import DISMISS_TRAILER
from gitmemory.core.base.need_kinds import DISMISSIBLE, NeedKind
from gitmemory.core.check.unreadable import faults_of_reading
from gitmemory.core.check.verdicts import Verdict
from gitmemory.core.formats.directives import DIRECTIVES
from gitmemory.core.git.commits import Commit, commit_read_by, run_of
from gitmemory.core.git.remote import Remote
from gitmemory.core.store.store import Store

if TYPE_CHECKING:
    from gitmemory.agent.schedules.schedules import Schedule

MOST_TOLD = 5  # needs of one sort that wait to be dismissed; the older ones are folded into one
_RECENT_COMMITS = 30  # a fault further back is for `audit` to find
_RECENT_RUNS = 5


@dataclass(frozen=True)
class Alert:
    """One thing that is wrong or waiting, and what to do about it."""

    rule: str  # as `doctor` names it
    text: str
    action: str = ""
    since: str = ""  # in ISO 8601, where it is known
    kind: NeedKind | None = None  # if it needs the owner
    subject: str = ""  # which tells it from others of its kind; by default, its rule and path
    covers: tuple[str, ...] = ()  # the ids of older needs that it stands for
    title: str = "Alert"  # what the report's news files it under
    path: str = ""
    level: Level = "error"
    is_lasting: bool = False  # its cause may never end, so it can be dismissed whatever its kind
    own_id: str = ""  # if what it tells of has an id already

    @property
    def id(self) -> str:
        return self.own_id or (self.kind.id_of(self.subject or f"{self.rule} {self.path}") if self.kind else "")

    @property
    def may_be_dismissed(self) -> bool:
        return self.is_lasting or self.kind in DISMISSIBLE

    @property
    def sentence(self) -> str:
        """An action that starts in lower case carries the sentence on."""
        joint = "; " if self.action[:1].islower() else ". "
        return f"{self.text}{joint}{self.action}" if self.action else self.text

    def as_finding(self) -> Finding:
        return Finding(self.rule, self.level, self.path, 1, 1, self.text, self.action)


def dismissing(need: str) -> str:
    return f"gitmemory status --dismiss {need}"


def folded(kind: NeedKind, subjects: Sequence[str], text: str) -> Iterator[Alert]:
    """One alert for those past the newest few, which keeps a long neglected list short and quick."""
    if older := subjects[MOST_TOLD:]:
        subject, ids = f"up to {older[0]}", tuple(map(kind.id_of, older))
        action = f"`gitmemory audit` lists them; `{dismissing(kind.id_of(subject))}` dismisses them all."
        yield Alert(kind, text.format(count=len(older)), action, kind=kind, subject=subject, covers=ids)


class Situation:
    """What several kinds of alert ask about a repository. Each part is read once, if it is asked for."""

    def __init__(self, store: Store, has_turn: bool = False) -> None:
        """With `has_turn` the caller holds the run lock, so no run is at work."""
        self.store, self.state, self._has_turn = store, LocalState(store.repository), has_turn
        self._found: dict[object, list[Alert]] = {}

    def found_by(self, find: Callable[[Situation], Iterable[Alert]]) -> list[Alert]:
        """Under a broken config, a finder that needs it finds nothing. Another tells of the config."""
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
        lines = self.store.journal[DISMISS_TRAILER]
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
