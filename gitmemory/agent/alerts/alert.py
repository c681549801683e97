"""What an alert is."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gitmemory.agent.need_kinds import DISMISSIBLE, NeedKind
from gitmemory.core.base.model import Finding, Level

MOST_TOLD = 5  # needs of one sort that wait to be dismissed; the older ones are folded into one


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
