"""Keeps an AI agent's Markdown memory trustworthy in git, and shows when each belief first appeared.

The names here are the whole public API. Every module below is private, and may change in any release.
Each name is imported when it is first used, since the hooks start here too.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

_HOMES = {
    "api.memory": "Memory",
    "core.base.errors": "ConfigError FileError GitMemoryError Refused RepositoryError Skipped UsageError",
    "core.base.model": "Concern Finding Fixed Moment Place",
    "agent.memory.add": "Added",
    "agent.memory.lookup.near": "Near Neighbour",
    "core.beliefs.origins": "PossibleOrigin",
    "agent.memory.compact": "Compaction",
    "core.beliefs.queries": "Knowledge",
    "agent.memory.lookup.dependents": "Related",
    "core.beliefs.comparison": "ChangedBlock",
    "core.beliefs.diff": "Diff",
    "core.beliefs.net": "Changed",
    "agent.memory.undo": "Undo",
    "agent.memory.show": "Work",
    "agent.memory.retract": "Retraction",
    "agent.search.ranking": "Hit",
    "core.beliefs.tracing": "Life",
    "agent.memory.verify.doubts": "Doubt",
    "agent.memory.verify": "CheckResult Verification",
    "core.check.audit": "Audit",
    "agent.writer": "Written",
    "core.formats.unread": "UnreadRow",
    "core.history.lineage": "Belief Event",
    "agent.ledger.balance": "Ledger",
    "agent.ledger.budget": "Budget",
    "core.rules.explanation": "Explanation",
    "agent.runs.state": "RunEvent",
    "runner.accepting": "Settled",
    "runner.run": "Run",
    "runner.session": "Session",
    "runner.tick": "Tick",
    "agent.brief.compose": "Brief Grave",
    "agent.status.needs": "Need",
    "agent.status.readings": "Reading",
    "agent.status.summary": "LastRun Status",
    "agent.directives": "Directive",
    "agent.memory.import_file": "Imported",
    "agent.schedules.schedules": "Schedule",
    "agent.todo.items": "Todo TodoItem",
    "core.store.skills": "Skill",
}

if TYPE_CHECKING:
    from gitmemory.agent.brief.compose import Brief as Brief
    from gitmemory.agent.brief.compose import Grave as Grave
    from gitmemory.agent.directives import Directive as Directive
    from gitmemory.agent.ledger.balance import Ledger as Ledger
    from gitmemory.agent.ledger.budget import Budget as Budget
    from gitmemory.agent.memory.add import Added as Added
    from gitmemory.agent.memory.compact import Compaction as Compaction
    from gitmemory.agent.memory.import_file import Imported as Imported
    from gitmemory.agent.memory.lookup.dependents import Related as Related
    from gitmemory.agent.memory.lookup.near import Near as Near
    from gitmemory.agent.memory.lookup.near import Neighbour as Neighbour
    from gitmemory.agent.memory.retract import Retraction as Retraction
    from gitmemory.agent.memory.show import Work as Work
    from gitmemory.agent.memory.undo import Undo as Undo
    from gitmemory.agent.memory.verify import CheckResult as CheckResult
    from gitmemory.agent.memory.verify import Verification as Verification
    from gitmemory.agent.memory.verify.doubts import Doubt as Doubt
    from gitmemory.agent.runs.state import RunEvent as RunEvent
    from gitmemory.agent.schedules.schedules import Schedule as Schedule
    from gitmemory.agent.search.ranking import Hit as Hit
    from gitmemory.agent.status.needs import Need as Need
    from gitmemory.agent.status.readings import Reading as Reading
    from gitmemory.agent.status.summary import LastRun as LastRun
    from gitmemory.agent.status.summary import Status as Status
    from gitmemory.agent.todo.items import Todo as Todo
    from gitmemory.agent.todo.items import TodoItem as TodoItem
    from gitmemory.agent.writer import Written as Written
    from gitmemory.api.memory import Memory as Memory
    from gitmemory.core.base.errors import ConfigError as ConfigError
    from gitmemory.core.base.errors import FileError as FileError
    from gitmemory.core.base.errors import GitMemoryError as GitMemoryError
    from gitmemory.core.base.errors import Refused as Refused
    from gitmemory.core.base.errors import RepositoryError as RepositoryError
    from gitmemory.core.base.errors import Skipped as Skipped
    from gitmemory.core.base.errors import UsageError as UsageError
    from gitmemory.core.base.model import Concern as Concern
    from gitmemory.core.base.model import Finding as Finding
    from gitmemory.core.base.model import Fixed as Fixed
    from gitmemory.core.base.model import Moment as Moment
    from gitmemory.core.base.model import Place as Place
    from gitmemory.core.beliefs.comparison import ChangedBlock as ChangedBlock
    from gitmemory.core.beliefs.diff import Diff as Diff
    from gitmemory.core.beliefs.net import Changed as Changed
    from gitmemory.core.beliefs.origins import PossibleOrigin as PossibleOrigin
    from gitmemory.core.beliefs.queries import Knowledge as Knowledge
    from gitmemory.core.beliefs.tracing import Life as Life
    from gitmemory.core.check.audit import Audit as Audit
    from gitmemory.core.formats.unread import UnreadRow as UnreadRow
    from gitmemory.core.history.lineage import Belief as Belief
    from gitmemory.core.history.lineage import Event as Event
    from gitmemory.core.rules.explanation import Explanation as Explanation
    from gitmemory.core.store.skills import Skill as Skill
    from gitmemory.runner.accepting import Settled as Settled
    from gitmemory.runner.run import Run as Run
    from gitmemory.runner.session import Session as Session
    from gitmemory.runner.tick import Tick as Tick
else:
    __all__ = sorted(name for names in _HOMES.values() for name in names.split())

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names.split():
                return getattr(import_module(f"{__name__}.{home}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
