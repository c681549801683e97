"""Run records: a scorecard in front matter, and what the agent said. This is their one reader and writer."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from enum import StrEnum, auto

from gitmemory.agent.runs.held import HeldFile
from gitmemory.agent.runs.state import FailedCheck, LocalState, RunEvent
from gitmemory.core.base.root import Root
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.markdown.front_matter import Page, read_damaged_page, write_page
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import shorten

CLOCK_SKEW = timedelta(minutes=5)  # two sound clocks differ by less
SCHEDULERS_DELAY = timedelta(minutes=15)  # a hosted one is often this late


Metric = Decimal | str
_COLOUR = regex(r"\x1b?\[[0-9;]{0,40}m")  # an earlier release kept these, without their first character
_ERROR = regex(r"(?i)(?:error|exception|fatal|panic)\b")
_WARNING = regex(r"(?i)^.{0,60}?warn(?:ing)?\b")
_LAST_LINES, _LONGEST = 2, 240


class Outcome(StrEnum):
    COMPLETE = auto()
    FAILED = auto()
    TIMEOUT = auto()
    INTERRUPTED = auto()
    CRASHED = auto()  # its runner died
    SKIPPED = auto()  # it never started, and has no record


class Uncounted(StrEnum):
    """Why a run may have cost more than is counted."""

    UNREADABLE = "unreadable"  # the cost that it stated
    CUT_OFF = "cut off"
    TOKENS = "only tokens"
    UNTOLD = "untold"  # by a client, which is never free


@dataclass(frozen=True)
class RunRecord:
    """The fields' names and order are those of the front matter, which other releases read."""

    run: str = ""
    started: str = ""
    ended: str = ""
    outcome: str = ""  # an Outcome, or a word of a later release
    status: int | None = None
    read: str = ""
    restore_seconds: float | None = None
    entries_added: int | None = None
    entries_removed: int | None = None
    metrics: Mapping[str, Metric] = field(default_factory=dict)
    cost: Decimal | None = None  # in USD
    input_tokens: int | None = None
    output_tokens: int | None = None
    client: str = ""
    denied: Sequence[str] = ()  # the tools that its client did not let it use
    idle: bool = False  # it changed nothing but its record, though an item was open
    streak: int = 0  # how many runs in a row have failed or been idle, ending with this one
    streak_since: str = ""
    failed_checks: Sequence[FailedCheck] = ()
    held: Sequence[HeldFile] = ()  # the files that did not pass the gate
    throwaway: bool = False  # its clone was not kept
    schedule: str = ""
    conversation: str = ""
    notes: Sequence[str] = ()
    events: Sequence[RunEvent] = ()
    body: str = ""

    @classmethod
    def parse(cls, data: bytes | None) -> RunRecord:
        """A damaged record is no reason to stop a run, so whatever cannot be read is left empty."""
        page = read_damaged_page(data)
        listed, seconds = page.fields.get("metrics"), as_metric(page.get("restore_seconds"))
        metrics = {name: as_metric(str(each)) for name, each in listed.items()} if isinstance(listed, dict) else {}
        return cls(
            run=page.get("run"),
            started=page.get("started"),
            ended=page.get("ended"),
            outcome=page.get("outcome"),
            status=_count(page.get("status")),
            read=page.get("read"),
            restore_seconds=float(seconds) if isinstance(seconds, Decimal) else None,
            entries_added=_count(page.get("entries_added")),
            entries_removed=_count(page.get("entries_removed")),
            metrics=metrics,
            cost=as_cost(page.get("cost") or str(metrics.get("cost", ""))),
            input_tokens=_count(page.get("input_tokens")),
            output_tokens=_count(page.get("output_tokens")),
            client=page.get("client"),
            denied=[str(each) for each in page.listed("denied")],
            idle=page.get("idle") == "true",
            streak=_count(page.get("streak")) or 0,
            streak_since=page.get("streak_since"),
            failed_checks=[
                FailedCheck(*(str(each.get(name, "")) for name in FailedCheck._fields))
                for each in page.listed("failed_checks")
                if isinstance(each, dict)
            ],
            held=[
                HeldFile(str(each.get("path", "")), str(each.get("why", "")))
                for each in page.listed("held")
                if isinstance(each, dict)
            ],
            throwaway=page.get("throwaway") == "true",
            schedule=page.get("schedule"),
            conversation=page.get("conversation"),
            notes=[str(note) for note in page.listed("notes")],
            events=[_event(each) for each in page.listed("events") if isinstance(each, dict)],
            body=page.body,
        )

    def as_text(self) -> str:
        fields = vars(self) | {
            "metrics": {name: str(value) for name, value in self.metrics.items()},
            "cost": None if self.cost is None else f"{self.cost:f}",
            "denied": list(self.denied),
            "idle": self.idle or None,
            "streak": self.streak or None,
            "failed_checks": [check._asdict() for check in self.failed_checks],
            "held": [file._asdict() for file in self.held],
            "throwaway": self.throwaway or None,
            "notes": list(self.notes),
            "events": [{name: value for name, value in asdict(event).items() if value} for event in self.events],
        }
        del fields["body"]
        return write_page({name: value for name, value in fields.items() if value not in ("", None, [], {})}, self.body)

    @property
    def is_complete(self) -> bool:
        return self.outcome == Outcome.COMPLETE

    @property
    def uncounted(self) -> str:
        """An `Uncounted`, or "" where its cost is known, or nothing suggests that it had one."""
        if "cost" in self.metrics and as_cost(str(self.metrics["cost"])) is None:
            return Uncounted.UNREADABLE
        if self.outcome in (Outcome.TIMEOUT, Outcome.INTERRUPTED, Outcome.CRASHED):
            return Uncounted.CUT_OFF
        if self.cost is not None:
            return ""
        if self.input_tokens or self.output_tokens:
            return Uncounted.TOKENS
        return Uncounted.UNTOLD if self.client and self.is_complete else ""

    @property
    def output(self) -> str:
        return Page({}, self.body).part("Output")

    @property
    def errors(self) -> str:
        """The end of a failed run's standard error."""
        return Page({}, self.body).part("Errors")


def as_metric(text: str) -> Metric:
    """A number, if it is one that prints as it was written."""
    is_number = re.fullmatch(r"-?[0-9]+(?:\.[0-9]+)?", text) and str(Decimal(text)) == text
    return Decimal(text) if is_number else text


def as_cost(text: str) -> Decimal | None:
    """A sum of dollars, as a program prints it: 0.42, $0.42, 0.42 USD or 4.2e-05."""
    found = re.fullmatch(
        r"(?i)\$?([0-9]{1,9}(?:\.[0-9]{0,30})?(?:e-[0-9]{1,2})?|\.[0-9]{1,30}) ?(?:USD)?", text.strip()
    )
    return Decimal(found[1]) if found else None


def id_prefix(moment: datetime) -> str:
    """How the id of a run that starts then begins."""
    return f"{moment.astimezone(UTC):%Y%m%dT%H%M%S}"


def record_path(root: Root, run: str) -> str:
    return f"{root.runs}/{run}.md"


def is_ahead(run: str, now: datetime) -> bool:
    """Whether a run's id, or the name of its record, has a time that has not come: a clock was wrong."""
    return run[:1].isdigit() and run[:15] > id_prefix(now + CLOCK_SKEW)


def record_paths(snapshot: Snapshot, now: datetime) -> list[str]:
    """Oldest first, as a run's id starts with its time. One from the future counts as the oldest."""
    root = snapshot.root
    names = sorted(name for name in snapshot.names(root.runs) if root.is_record(f"{root.runs}/{name}"))
    sound = bisect_left(names, True, key=lambda name: is_ahead(name, now))
    return [f"{root.runs}/{name}" for name in names[sound:] + names[:sound]]


def latest_records(snapshot: Snapshot, now: datetime, count: int) -> list[RunRecord]:
    """Newest first."""
    return [RunRecord.parse(snapshot.read(path)) for path in record_paths(snapshot, now)[: -count - 1 : -1]]


def events_in(records: Sequence[RunRecord], state: LocalState) -> list[RunEvent]:
    """The records' events and those still waiting for one, oldest first."""
    return in_order([event for record in records for event in record.events], state)


def in_order(recorded: list[RunEvent], state: LocalState) -> list[RunEvent]:
    """As `events_in`, given the records' events."""
    return sorted(dict.fromkeys(recorded + state.waiting()), key=lambda event: event.time)


def _count(text: str) -> int | None:
    return int(text) if re.fullmatch(r"[0-9]{1,18}", text) else None


def _event(fields: Mapping[str, object]) -> RunEvent:
    return RunEvent(*(str(fields.get(name, "")) for name in ("event", "run", "time", "detail", "cause")))


def without_colours(text: str) -> str:
    return _COLOUR.sub("", text)


def last_words(record: RunRecord) -> str:
    """The last line that names an error or, with none, the end of each stream. A stack's frames are indented."""
    streams = [
        [line for line in without_colours(text).splitlines() if line[:1].strip() and any(map(str.isalnum, line))]
        for text in (record.output, record.errors)
    ]
    named = [line for lines in streams for line in lines if _ERROR.search(line) and not _WARNING.match(line)]
    telling = ([line for line in lines if not _WARNING.match(line)] or lines for lines in streams if lines)
    ends = (" ".join(shorten(line, _LONGEST) for line in lines[-_LAST_LINES:]) for lines in telling)
    return shorten(named[-1], 2 * _LONGEST) if named else " … ".join(ends)
