"""What a need is, and what is known when needs are looked for."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from gitmemory.check.recent import recent_verdicts
from gitmemory.check.unreadable import faults_of_reading
from gitmemory.check.verdicts import Verdict
from gitmemory.core.model import Finding, Level
from gitmemory.core.names import CONFIG_PATH
from gitmemory.query import standing
from gitmemory.query.standing import Directive, Todo
from gitmemory.store.records import RunRecord, latest_records
from gitmemory.store.state import State
from gitmemory.store.store import Store

_RECENT_COMMITS = 30  # a fault further back is for `audit` to find
_RECENT_RUNS = 5


@dataclass(frozen=True)
class Need:
    """One thing that is wrong or waiting, and what to do about it."""

    kind: str
    text: str
    action: str = ""
    since: str = ""  # in ISO 8601, where it is known
    title: str = "Alert"  # what the report files it under
    path: str = ""
    level: Level = "error"

    @property
    def sentence(self) -> str:
        """An action that starts in lower case carries the sentence on."""
        joint = "; " if self.action[:1].islower() else ". "
        return f"{self.text}{joint}{self.action}" if self.action else self.text

    def as_finding(self) -> Finding:
        return Finding(self.kind, self.level, self.path, 1, 1, self.text, self.action)


class Situation:
    """What several kinds of need ask about a repository. Each part is read once, if it is asked for."""

    def __init__(self, store: Store) -> None:
        self.store, self.state = store, State(store.repository)

    @cached_property
    def records(self) -> list[RunRecord]:
        """Of the last few runs, newest first."""
        return latest_records(self.store.current, self.store.now, _RECENT_RUNS)

    @cached_property
    def verdicts(self) -> list[Verdict]:
        """On the last few commits, newest first."""
        return recent_verdicts(self.store, _RECENT_COMMITS)

    @cached_property
    def unseen(self) -> list[Verdict]:
        """Those on the commits that no run has read yet."""
        last_read = self.records[0].read if self.records else None
        return list(takewhile(lambda verdict: verdict.commit.id != last_read, self.verdicts))

    @cached_property
    def unreadable(self) -> dict[str, str]:
        return faults_of_reading(self.store, self.store.current)

    @property
    def has_usable_tree(self) -> bool:
        return CONFIG_PATH not in self.unreadable and not self.store.repository.is_bare

    @cached_property
    def todo(self) -> Todo:
        return standing.todo(self.store)

    @cached_property
    def directives(self) -> list[Directive]:
        return standing.directives(self.store)
