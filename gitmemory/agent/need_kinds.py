"""The kinds of thing that can need the owner, and the id of one."""

from __future__ import annotations

import hashlib
from enum import StrEnum, auto


class NeedKind(StrEnum):
    """In the order that they are shown: first what keeps the agent from working."""

    SETUP = auto()
    PAUSED = auto()
    OVERDUE = auto()
    FAILING = auto()
    SYNC = auto()
    RESCUED = auto()
    BUDGET = auto()
    STUCK = auto()
    CHECK = auto()
    DELIVERY = auto()
    LEAK = auto()
    HELD = auto()
    CHARTER = auto()
    QUESTION = auto()
    BLOCKED = auto()
    LOSS = auto()
    DIRECTIVE = auto()

    def id_of(self, subject: str) -> str:
        """The same in every clone and every release, since commits and directives cite it."""
        return hashlib.sha256(f"{self} {subject}".encode(errors="replace")).hexdigest()[:8]


DISMISSIBLE = (NeedKind.LEAK, NeedKind.HELD, NeedKind.CHARTER, NeedKind.LOSS, NeedKind.DIRECTIVE)
# These come of what the agent did. The others are faults of the set-up, for which `doctor` exits with 1.
WAITING = (*DISMISSIBLE, NeedKind.QUESTION, NeedKind.BLOCKED, NeedKind.BUDGET, NeedKind.FAILING, NeedKind.STUCK)
