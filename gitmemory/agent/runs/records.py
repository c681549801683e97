"""Read and write run records.

A run record is the Markdown file in runs/ that describes one run of the agent. Its front matter has the outcome, the
cost and other figures, and its body has the agent's output. No other module reads or writes this format.
"""

from __future__ import annotations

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
from gitmemory.core.markdown.front_matter import Page, format_page, read_page_leniently
from gitmemory.core.text.patterns import regex

CLOCK_SKEW = timedelta(minutes=5)  # two working clocks differ by less than this
SCHEDULER_DELAY = timedelta(minutes=15)  # a hosted scheduler often starts a job this late

Metric = Decimal | str  # a value that the agent reported about its run

_ID_PREFIX_LENGTH = len("20260302T090000")
_EVENT_KEYS = ("event", "run", "time", "detail", "cause")

_COUNT = regex(r"[0-9]{1,18}")  # "42"
_NUMBER = regex(r"-?[0-9]+(?:\.[0-9]+)?")  # "-3.50"
# "0.42", "$0.42", ".42 USD" or "4.2e-05". The group is the number.
_DOLLAR_AMOUNT = regex(r"(?i)\$?([0-9]{1,9}(?:\.[0-9]{0,30})?(?:e-[0-9]{1,2})?|\.[0-9]{1,30}) ?(?:USD)?")
# "\x1b[31m". The escape character is optional, because an earlier release stored colour codes without it.
_COLOUR_CODE = regex(r"\x1b?\[[0-9;]{0,40}m")


class Outcome(StrEnum):
    """How a run ended."""

    COMPLETE = auto()
    FAILED = auto()
    TIMEOUT = auto()
    INTERRUPTED = auto()
    CRASHED = auto()  # the gitmemory process that supervised it died
    SKIPPED = auto()  # it never started, so it has no record


class UncountedReason(StrEnum):
    """Why a run may have cost more than its record says."""

    UNREADABLE = "unreadable"  # it reported a cost that is not a dollar amount
    CUT_OFF = "cut off"  # it was stopped before it could report its full cost
    TOKENS = "only tokens"  # its client reported token counts, but no cost
    UNTOLD = "untold"  # its client reported nothing, although no client is free to use


@dataclass(frozen=True)
class RunRecord:
    """The record of one run.

    The fields have the same names and order as in the front matter. Other releases read that, so neither may change.
    """

    run: str = ""  # the run's id
    started: str = ""
    ended: str = ""
    outcome: str = ""  # an Outcome, or a value that only a later release knows
    status: int | None = None  # the agent's exit status
    read: str = ""  # the commit that the run started from
    restore_seconds: float | None = None  # the time taken to prepare the agent's prompt
    entries_added: int | None = None
    entries_removed: int | None = None
    metrics: Mapping[str, Metric] = field(default_factory=dict)
    cost: Decimal | None = None  # in USD
    input_tokens: int | None = None
    output_tokens: int | None = None
    client: str = ""  # such as "claude"
    denied: Sequence[str] = ()  # the tools that the client did not let the agent use
    idle: bool = False  # the run changed nothing but its record, although a to-do item was open
    streak: int = 0  # how many runs in a row have failed or been idle, ending with this one
    streak_since: str = ""  # when the first of those runs started
    failed_checks: Sequence[FailedCheck] = ()
    held: Sequence[HeldFile] = ()  # the files that the run refused to commit
    throwaway: bool = False  # the run's clone was deleted afterwards
    schedule: str = ""  # the name of the schedule that started the run
    conversation: str = ""  # the conversation that the run was part of
    notes: Sequence[str] = ()  # messages for the next run and for the owner
    events: Sequence[RunEvent] = ()
    body: str = ""

    @classmethod
    def parse(cls, data: bytes | None) -> RunRecord:
        """Parse a record's file. A damaged record must not stop a run, so any unreadable field is left empty."""
        page = read_page_leniently(data)
        metrics = _read_metrics(page)
        restore_seconds = parse_metric(page.get("restore_seconds"))
        return cls(
            run=page.get("run"),
            started=page.get("started"),
            ended=page.get("ended"),
            outcome=page.get("outcome"),
            status=_parse_count(page.get("status")),
            read=page.get("read"),
            restore_seconds=float(restore_seconds) if isinstance(restore_seconds, Decimal) else None,
            entries_added=_parse_count(page.get("entries_added")),
            entries_removed=_parse_count(page.get("entries_removed")),
            metrics=metrics,
            cost=parse_cost(page.get("cost") or str(metrics.get("cost", ""))),
            input_tokens=_parse_count(page.get("input_tokens")),
            output_tokens=_parse_count(page.get("output_tokens")),
            client=page.get("client"),
            denied=[str(tool) for tool in page.get_list("denied")],
            idle=page.get("idle") == "true",
            streak=_parse_count(page.get("streak")) or 0,
            streak_since=page.get("streak_since"),
            failed_checks=[FailedCheck(*row) for row in _read_rows(page, "failed_checks", FailedCheck._fields)],
            held=[HeldFile(*row) for row in _read_rows(page, "held", HeldFile._fields)],
            throwaway=page.get("throwaway") == "true",
            schedule=page.get("schedule"),
            conversation=page.get("conversation"),
            notes=[str(note) for note in page.get_list("notes")],
            events=[RunEvent(*row) for row in _read_rows(page, "events", _EVENT_KEYS)],
            body=page.body,
        )

    def as_text(self) -> str:
        """Return the text of the record's file. Empty fields are left out."""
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
            "events": [_serialize_event(event) for event in self.events],
        }
        del fields["body"]
        front_matter = {name: value for name, value in fields.items() if value not in ("", None, [], {})}
        return format_page(front_matter, self.body)

    @property
    def is_complete(self) -> bool:
        return self.outcome == Outcome.COMPLETE

    @property
    def uncounted(self) -> str:
        """Why `cost` may be too low, as an Uncounted value. It is "" if the cost is known or the run seems free."""
        if "cost" in self.metrics and parse_cost(str(self.metrics["cost"])) is None:
            return UncountedReason.UNREADABLE
        if self.outcome in (Outcome.TIMEOUT, Outcome.INTERRUPTED, Outcome.CRASHED):
            return UncountedReason.CUT_OFF
        if self.cost is not None:
            return ""
        if self.input_tokens or self.output_tokens:
            return UncountedReason.TOKENS
        if self.client and self.is_complete:
            return UncountedReason.UNTOLD
        return ""

    @property
    def task(self) -> str:
        """What the run was asked to do, or "" if it was given no task."""
        return Page(fields={}, body=self.body).quoted_section("Task")

    @property
    def output(self) -> str:
        """The text that the agent printed."""
        return Page(fields={}, body=self.body).quoted_section("Output")

    @property
    def errors(self) -> str:
        """The end of a failed run's standard error."""
        return Page(fields={}, body=self.body).quoted_section("Errors")


def parse_metric(text: str) -> Metric:
    """Convert text to a Decimal if that prints the same way. So "0.50" is converted, but "007" stays a string."""
    if _NUMBER.fullmatch(text) and str(Decimal(text)) == text:
        return Decimal(text)
    return text


def parse_cost(text: str) -> Decimal | None:
    """Parse a dollar amount such as "0.42", "$0.42", "0.42 USD" or "4.2e-05". Return None for any other text."""
    match = _DOLLAR_AMOUNT.fullmatch(text.strip())
    return Decimal(match[1]) if match else None


def format_run_id_prefix(moment: datetime) -> str:
    """Return the start of the id of a run that begins at this time, such as "20260302T090000"."""
    return f"{moment.astimezone(UTC):%Y%m%dT%H%M%S}"


def get_record_path(root: Root, run: str) -> str:
    return f"{root.runs_folder}/{run}.md"


def is_dated_in_future(run: str, now: datetime) -> bool:
    """Return whether a run's id, or its record's file name, is dated in the future. If so, some clock was wrong."""
    return run[:1].isdigit() and run[:_ID_PREFIX_LENGTH] > format_run_id_prefix(now + CLOCK_SKEW)


def list_record_paths(snapshot: Snapshot, now: datetime) -> list[str]:
    """Return the paths of all the records, oldest first. Any that are dated in the future count as the oldest."""
    root = snapshot.root
    # A run's id starts with its time, so sorting by name sorts by time.
    names = sorted(
        name for name in snapshot.list_folder(root.runs_folder) if root.is_run_record(f"{root.runs_folder}/{name}")
    )
    first_future_index = bisect_left(names, True, key=lambda name: is_dated_in_future(name, now))
    past_names = names[:first_future_index]
    future_names = names[first_future_index:]
    return [f"{root.runs_folder}/{name}" for name in future_names + past_names]


def read_latest_records(snapshot: Snapshot, now: datetime, count: int) -> list[RunRecord]:
    """Return the records of the last `count` runs, newest first."""
    newest_first = list_record_paths(snapshot, now)[::-1]
    return [RunRecord.parse(snapshot.read(path)) for path in newest_first[:count]]


def collect_events(records: Sequence[RunRecord], state: LocalState) -> list[RunEvent]:
    """Return the events in these records, plus the events that are not in any record yet, oldest first."""
    recorded_events: list[RunEvent] = []
    for record in records:
        recorded_events += record.events
    return add_pending_events(recorded_events, state)


def add_pending_events(recorded_events: list[RunEvent], state: LocalState) -> list[RunEvent]:
    """Return these events plus those that are not in any record yet, oldest first and without duplicates."""
    unique_events = dict.fromkeys(recorded_events + state.load_pending_events())
    return sorted(unique_events, key=lambda event: event.time)


def strip_colour_codes(text: str) -> str:
    """Remove terminal colour codes."""
    return _COLOUR_CODE.sub("", text)


def _parse_count(text: str) -> int | None:
    return int(text) if _COUNT.fullmatch(text) else None


def _read_metrics(page: Page) -> dict[str, Metric]:
    metrics = page.fields.get("metrics")
    if not isinstance(metrics, dict):
        return {}
    return {name: parse_metric(str(value)) for name, value in metrics.items()}


def _read_rows(page: Page, name: str, keys: Sequence[str]) -> list[list[str]]:
    """Read a front matter field that is a list of mappings. Return each mapping's values for `keys`, as strings."""
    rows = []
    for mapping in page.get_list(name):
        if isinstance(mapping, dict):
            rows.append([str(mapping.get(key, "")) for key in keys])
    return rows


def _serialize_event(event: RunEvent) -> dict[str, str]:
    return {name: value for name, value in asdict(event).items() if value}
