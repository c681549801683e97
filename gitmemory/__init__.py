"""Keep an AI agent's Markdown memory trustworthy in git, and show when each belief first appeared.

The names here are the whole public API; start with `Memory`. Every submodule is private, and may change in any release.
Each name is imported only when it is first used, because the git hooks also import this package and must start quickly.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

_PUBLIC_NAMES_BY_MODULE = {
    "gitmemory.agent.brief.compose": ["Brief", "Grave"],
    "gitmemory.agent.directives": ["Directive"],
    "gitmemory.agent.ledger.balance": ["Ledger"],
    "gitmemory.agent.ledger.budget": ["Budget"],
    "gitmemory.agent.memory.causes.conversation": ["Conversation"],
    "gitmemory.agent.memory.causes.links": ["Linked", "Unfollowed"],
    "gitmemory.agent.memory.causes.why": ["Why"],
    "gitmemory.agent.memory.compact": ["Compaction"],
    "gitmemory.agent.memory.import_file": ["Imported"],
    "gitmemory.agent.memory.lookup.dependents": ["Related"],
    "gitmemory.agent.memory.lookup.near": ["Near", "Neighbour"],
    "gitmemory.agent.memory.retract": ["Retraction"],
    "gitmemory.agent.memory.show": ["Work"],
    "gitmemory.agent.memory.undo": ["Undo"],
    "gitmemory.agent.memory.verify": ["CheckResult", "Verification"],
    "gitmemory.agent.memory.verify.doubts": ["Doubt"],
    "gitmemory.agent.memory.writing.added": ["Added"],
    "gitmemory.agent.runs.state": ["RunEvent"],
    "gitmemory.agent.schedules.schedules": ["Schedule"],
    "gitmemory.agent.search.ranking": ["Hit"],
    "gitmemory.agent.status.needs": ["Need"],
    "gitmemory.agent.status.readings": ["Reading"],
    "gitmemory.agent.status.sizes": ["MemoryFile"],
    "gitmemory.agent.status.summary": ["LastChange", "LastRun", "Status"],
    "gitmemory.agent.todo.items": ["Todo", "TodoItem"],
    "gitmemory.agent.writer": ["Written"],
    "gitmemory.api.memory": ["Memory"],
    "gitmemory.core.base.errors": [
        "ConfigError",
        "FileError",
        "GitMemoryError",
        "Refused",
        "RepositoryError",
        "Skipped",
        "UsageError",
    ],
    "gitmemory.core.base.model": ["Concern", "Finding", "Fixed", "Moment", "Place"],
    "gitmemory.core.beliefs.comparison": ["ChangedBlock"],
    "gitmemory.core.beliefs.diff": ["Diff"],
    "gitmemory.core.beliefs.finder": ["Ambiguous", "Match"],
    "gitmemory.core.beliefs.net_changes": ["Changed"],
    "gitmemory.core.beliefs.origins": ["PossibleOrigin"],
    "gitmemory.core.beliefs.queries": ["Knowledge"],
    "gitmemory.core.beliefs.tracing": ["Life"],
    "gitmemory.core.check.audit": ["Audit"],
    "gitmemory.core.formats.unread": ["UnreadRow"],
    "gitmemory.core.history.lineage": ["Belief", "Event"],
    "gitmemory.core.rules.explanation": ["Explanation"],
    "gitmemory.core.store.skills": ["Skill"],
    "gitmemory.runner.accepting": ["Settled"],
    "gitmemory.runner.run": ["Run"],
    "gitmemory.runner.session": ["Session"],
    "gitmemory.runner.tick": ["Tick"],
}

if TYPE_CHECKING:
    from gitmemory.agent.brief.compose import Brief as Brief
    from gitmemory.agent.brief.compose import Grave as Grave
    from gitmemory.agent.directives import Directive as Directive
    from gitmemory.agent.ledger.balance import Ledger as Ledger
    from gitmemory.agent.ledger.budget import Budget as Budget
    from gitmemory.agent.memory.causes.conversation import Conversation as Conversation
    from gitmemory.agent.memory.causes.links import Linked as Linked
    from gitmemory.agent.memory.causes.links import Unfollowed as Unfollowed
    from gitmemory.agent.memory.causes.why import Why as Why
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
    from gitmemory.agent.memory.writing.added import Added as Added
    from gitmemory.agent.runs.state import RunEvent as RunEvent
    from gitmemory.agent.schedules.schedules import Schedule as Schedule
    from gitmemory.agent.search.ranking import Hit as Hit
    from gitmemory.agent.status.needs import Need as Need
    from gitmemory.agent.status.readings import Reading as Reading
    from gitmemory.agent.status.sizes import MemoryFile as MemoryFile
    from gitmemory.agent.status.summary import LastChange as LastChange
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
    from gitmemory.core.beliefs.finder import Ambiguous as Ambiguous
    from gitmemory.core.beliefs.finder import Match as Match
    from gitmemory.core.beliefs.net_changes import Changed as Changed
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
    __all__ = sorted(name for names in _PUBLIC_NAMES_BY_MODULE.values() for name in names)

    def __getattr__(name: str) -> object:
        for module, names in _PUBLIC_NAMES_BY_MODULE.items():
            if name in names:
                return getattr(import_module(module), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
