"""The Alert class, and helpers for the alerts that the owner can dismiss.

A need is an alert that only the owner can resolve. It has a kind, and an id that is the same in every clone.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta

from gitmemory.agent.need_kinds import DISMISSIBLE_KINDS, NeedKind
from gitmemory.core.base.model import Finding, Level

MAX_LISTED_NEEDS = 5  # of one sort; any older ones are summarized in a single alert
CRASH_REMINDER_PERIOD = timedelta(days=7)  # after this, one failed run is still shown, but is no longer a need


@dataclass(frozen=True)
class Alert:
    """One thing that is wrong or waiting, and what to do about it.

    A need's id is a hash of `kind` and `subject`, so rewording a subject brings back needs that were dismissed.
    `text` and `action` are not hashed.
    """

    rule: str  # the name that `doctor` prints
    text: str  # what happened
    action: str = ""  # what to do about it
    since: str = ""  # when it began, in ISO 8601, or "" if that is unknown
    kind: NeedKind | None = None  # set only if the alert is a need
    subject: str = ""  # distinguishes needs of the same kind; the default is the rule and the path
    covered_ids: tuple[str, ...] = ()  # the ids of the older needs that this alert summarizes
    title: str = "Alert"  # its label in the report's news section
    path: str = ""
    level: Level = "error"
    is_lasting: bool = False  # the cause may never go away, so the need can be dismissed whatever its kind
    explicit_id: str = ""  # used in place of the hash when the topic, such as a proposal, already has an id

    @property
    def id(self) -> str:
        """The id that the owner uses to answer or dismiss the need, or "" if the alert is not a need."""
        if self.explicit_id:
            return self.explicit_id
        if not self.kind:
            return ""
        return self.kind.id_of(self.subject or f"{self.rule} {self.path}")

    @property
    def is_dismissible(self) -> bool:
        return self.is_lasting or self.kind in DISMISSIBLE_KINDS

    @property
    def sentence(self) -> str:
        """The text followed by the action. An action that starts in lower case continues the same sentence."""
        if not self.action:
            return self.text
        separator = "; " if self.action[0].islower() else ". "
        return f"{self.text}{separator}{self.action}"

    def as_finding(self) -> Finding:
        return Finding(self.rule, self.level, self.path, 1, 1, self.text, self.action)


def format_dismiss_command(kind: NeedKind, subject: str) -> str:
    """Return the command line that dismisses the need with this kind and subject."""
    return f"gitmemory status --dismiss {kind.id_of(subject)}"


def summarize_older_needs(kind: NeedKind, subjects: Sequence[str], description: str) -> Iterator[Alert]:
    """Yield one alert that covers all but the newest few needs. `subjects` identifies the needs, newest first.

    This keeps a list that has long been neglected short, and quick to compute.
    """
    older_subjects = subjects[MAX_LISTED_NEEDS:]
    if not older_subjects:
        return

    subject = f"up to {older_subjects[0]}"
    yield Alert(
        kind,
        f"{description}: {len(older_subjects)}",
        f"`gitmemory audit` lists them; `{format_dismiss_command(kind, subject)}` dismisses them all.",
        kind=kind,
        subject=subject,
        covered_ids=tuple(kind.id_of(older_subject) for older_subject in older_subjects),
    )
