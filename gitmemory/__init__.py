"""Keeps an AI agent's Markdown memory trustworthy in git, and shows when each belief first appeared.

The names here are the whole public API. Every module below is private, and may change in any release.
Each name is imported when it is first used, since the hooks start here too.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

_HOMES = {
    "api.memory": "Memory",
    "brief.compose": "Brief Grave",
    "check.audit": "Audit",
    "core.errors": "ConfigError FileError GitMemoryError Refused RepositoryError UsageError",
    "core.model": "Concern Finding Fixed Moment Place",
    "history.lineage": "Belief Event",
    "query.beliefs": "Knowledge",
    "query.readings": "Reading",
    "query.tracing": "Life",
    "query.schedules": "Schedule",
    "query.standing": "Todo TodoItem",
    "query.balance": "Ledger",
    "roles.unread": "UnreadRow",
    "query.directives": "Directive",
    "query.budget": "Budget",
    "status.listing": "Need",
    "status.summary": "LastRun Status",
    "query.verify": "CheckResult Doubt Verification",
    "rules.explanation": "Explanation",
    "runs.runner": "Run",
    "runs.tick": "Tick",
    "runs.verdicts": "Settled",
    "search.ranking": "Hit",
    "store.skills": "Skill",
    "store.state": "RunEvent",
    "write.compact": "Compaction",
    "write.importer": "Imported",
    "write.retract": "Related Retraction",
    "write.writer": "Written",
}

if TYPE_CHECKING:
    from gitmemory.api.memory import Memory as Memory
    from gitmemory.brief.compose import Brief as Brief
    from gitmemory.brief.compose import Grave as Grave
    from gitmemory.check.audit import Audit as Audit
    from gitmemory.core.errors import ConfigError as ConfigError
    from gitmemory.core.errors import FileError as FileError
    from gitmemory.core.errors import GitMemoryError as GitMemoryError
    from gitmemory.core.errors import Refused as Refused
    from gitmemory.core.errors import RepositoryError as RepositoryError
    from gitmemory.core.errors import UsageError as UsageError
    from gitmemory.core.model import Concern as Concern
    from gitmemory.core.model import Finding as Finding
    from gitmemory.core.model import Fixed as Fixed
    from gitmemory.core.model import Moment as Moment
    from gitmemory.core.model import Place as Place
    from gitmemory.history.lineage import Belief as Belief
    from gitmemory.history.lineage import Event as Event
    from gitmemory.query.balance import Ledger as Ledger
    from gitmemory.query.beliefs import Knowledge as Knowledge
    from gitmemory.query.budget import Budget as Budget
    from gitmemory.query.directives import Directive as Directive
    from gitmemory.query.readings import Reading as Reading
    from gitmemory.query.schedules import Schedule as Schedule
    from gitmemory.query.standing import Todo as Todo
    from gitmemory.query.standing import TodoItem as TodoItem
    from gitmemory.query.tracing import Life as Life
    from gitmemory.query.verify import CheckResult as CheckResult
    from gitmemory.query.verify import Doubt as Doubt
    from gitmemory.query.verify import Verification as Verification
    from gitmemory.roles.unread import UnreadRow as UnreadRow
    from gitmemory.rules.explanation import Explanation as Explanation
    from gitmemory.runs.runner import Run as Run
    from gitmemory.runs.tick import Tick as Tick
    from gitmemory.runs.verdicts import Settled as Settled
    from gitmemory.search.ranking import Hit as Hit
    from gitmemory.status.listing import Need as Need
    from gitmemory.status.summary import LastRun as LastRun
    from gitmemory.status.summary import Status as Status
    from gitmemory.store.skills import Skill as Skill
    from gitmemory.store.state import RunEvent as RunEvent
    from gitmemory.write.compact import Compaction as Compaction
    from gitmemory.write.importer import Imported as Imported
    from gitmemory.write.retract import Related as Related
    from gitmemory.write.retract import Retraction as Retraction
    from gitmemory.write.writer import Written as Written
else:
    __all__ = sorted(name for names in _HOMES.values() for name in names.split())

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names.split():
                return getattr(import_module(f"{__name__}.{home}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
