"""The kinds of need. A need is a problem or a question that only the owner can resolve; `status` lists them."""

from __future__ import annotations

import hashlib
from enum import StrEnum, auto

_ID_LENGTH = 8


class NeedKind(StrEnum):
    """The members are in display order, which starts with the problems that keep the agent from working."""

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
    DAMAGE = auto()
    DIRECTIVE = auto()

    def id_of(self, subject: str) -> str:
        """Return the id of the need of this kind about `subject`.

        The id must be the same in every clone and every release, because commits and directives cite it.
        """
        return hashlib.sha256(f"{self} {subject}".encode(errors="replace")).hexdigest()[:_ID_LENGTH]


# The needs that `gitmemory status --dismiss` accepts.
DISMISSIBLE_KINDS = (NeedKind.LEAK, NeedKind.HELD, NeedKind.CHARTER, NeedKind.LOSS, NeedKind.DAMAGE, NeedKind.DIRECTIVE)

# The needs that result from the agent's work. All others are setup problems, for which `doctor` exits with 1.
KINDS_CAUSED_BY_AGENT = (
    *DISMISSIBLE_KINDS,
    NeedKind.QUESTION,
    NeedKind.BLOCKED,
    NeedKind.BUDGET,
    NeedKind.FAILING,
    NeedKind.STUCK,
)
