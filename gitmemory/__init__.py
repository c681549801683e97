"""Keeps an AI agent's Markdown memory trustworthy in git, and shows when each belief first appeared.

The names here are the whole public API. Every module below is private, and may change in any release.
Each name is imported when it is first used, since the hooks start here too.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

_HOMES = {
    "api.memory": "Memory",
    "base.errors": "ConfigError FileError GitMemoryError Refused RepositoryError Skipped UsageError",
    "base.model": "Concern Finding Fixed Moment Place",
    "beliefs.add": "Added",
    "beliefs.near": "Near Neighbour",
    "beliefs.origins": "PossibleOrigin",
    "beliefs.compact": "Compaction",
    "beliefs.queries": "Knowledge",
    "beliefs.dependents": "Related",
    "beliefs.comparison": "ChangedBlock",
    "beliefs.diff": "Diff",
    "beliefs.net": "Changed",
    "beliefs.undo": "Undo",
    "beliefs.work": "Work",
    "beliefs.retract": "Retraction",
    "beliefs.search.ranking": "Hit",
    "beliefs.tracing": "Life",
    "beliefs.doubts": "Doubt",
    "beliefs.verify": "CheckResult Verification",
    "check.audit": "Audit",
    "check.writer": "Written",
    "formats.unread": "UnreadRow",
    "history.lineage": "Belief Event",
    "ledger.balance": "Ledger",
    "ledger.budget": "Budget",
    "rules.explanation": "Explanation",
    "runlog.state": "RunEvent",
    "runner.accepting": "Settled",
    "runner.run": "Run",
    "runner.session": "Session",
    "runner.tick": "Tick",
    "status.brief.compose": "Brief Grave",
    "status.needs": "Need",
    "status.readings": "Reading",
    "status.summary": "LastRun Status",
    "steering.directives": "Directive",
    "steering.importer": "Imported",
    "steering.schedules": "Schedule",
    "steering.todo": "Todo TodoItem",
    "store.skills": "Skill",
}

if TYPE_CHECKING:
    from gitmemory.api.memory import Memory as Memory
    from gitmemory.base.errors import ConfigError as ConfigError
    from gitmemory.base.errors import FileError as FileError
    from gitmemory.base.errors import GitMemoryError as GitMemoryError
    from gitmemory.base.errors import Refused as Refused
    from gitmemory.base.errors import RepositoryError as RepositoryError
    from gitmemory.base.errors import Skipped as Skipped
    from gitmemory.base.errors import UsageError as UsageError
    from gitmemory.base.model import Concern as Concern
    from gitmemory.base.model import Finding as Finding
    from gitmemory.base.model import Fixed as Fixed
    from gitmemory.base.model import Moment as Moment
    from gitmemory.base.model import Place as Place
    from gitmemory.beliefs.add import Added as Added
    from gitmemory.beliefs.compact import Compaction as Compaction
    from gitmemory.beliefs.comparison import ChangedBlock as ChangedBlock
    from gitmemory.beliefs.dependents import Related as Related
    from gitmemory.beliefs.diff import Diff as Diff
    from gitmemory.beliefs.doubts import Doubt as Doubt
    from gitmemory.beliefs.near import Near as Near
    from gitmemory.beliefs.near import Neighbour as Neighbour
    from gitmemory.beliefs.net import Changed as Changed
    from gitmemory.beliefs.origins import PossibleOrigin as PossibleOrigin
    from gitmemory.beliefs.queries import Knowledge as Knowledge
    from gitmemory.beliefs.retract import Retraction as Retraction
    from gitmemory.beliefs.search.ranking import Hit as Hit
    from gitmemory.beliefs.tracing import Life as Life
    from gitmemory.beliefs.undo import Undo as Undo
    from gitmemory.beliefs.verify import CheckResult as CheckResult
    from gitmemory.beliefs.verify import Verification as Verification
    from gitmemory.beliefs.work import Work as Work
    from gitmemory.check.audit import Audit as Audit
    from gitmemory.check.writer import Written as Written
    from gitmemory.formats.unread import UnreadRow as UnreadRow
    from gitmemory.history.lineage import Belief as Belief
    from gitmemory.history.lineage import Event as Event
    from gitmemory.ledger.balance import Ledger as Ledger
    from gitmemory.ledger.budget import Budget as Budget
    from gitmemory.rules.explanation import Explanation as Explanation
    from gitmemory.runlog.state import RunEvent as RunEvent
    from gitmemory.runner.accepting import Settled as Settled
    from gitmemory.runner.run import Run as Run
    from gitmemory.runner.session import Session as Session
    from gitmemory.runner.tick import Tick as Tick
    from gitmemory.status.brief.compose import Brief as Brief
    from gitmemory.status.brief.compose import Grave as Grave
    from gitmemory.status.needs import Need as Need
    from gitmemory.status.readings import Reading as Reading
    from gitmemory.status.summary import LastRun as LastRun
    from gitmemory.status.summary import Status as Status
    from gitmemory.steering.directives import Directive as Directive
    from gitmemory.steering.importer import Imported as Imported
    from gitmemory.steering.schedules import Schedule as Schedule
    from gitmemory.steering.todo import Todo as Todo
    from gitmemory.steering.todo import TodoItem as TodoItem
    from gitmemory.store.skills import Skill as Skill
else:
    __all__ = sorted(name for names in _HOMES.values() for name in names.split())

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names.split():
                return getattr(import_module(f"{__name__}.{home}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
