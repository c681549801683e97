"""Reading and writing run records."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from gitmemory.agent.runs.held import HeldFile
from gitmemory.agent.runs.records import (
    Outcome,
    RunRecord,
    UncountedReason,
    format_run_id_prefix,
    is_dated_in_future,
    parse_cost,
    parse_metric,
    read_latest_records,
)
from gitmemory.agent.runs.state import FailedCheck, RunEvent
from gitmemory.core.git.repository import Repository
from gitmemory.core.store.store import Store

RUN = "20260302T090000-k3x9"
NOW = datetime(2026, 3, 2, 9, 0, tzinfo=UTC)
FULL = RunRecord(
    run=RUN,
    started="2026-03-02T09:00:00.000+00:00",
    ended="2026-03-02T09:05:00.000+00:00",
    outcome="failed",
    status=3,
    read="0123456789",
    restore_seconds=1.5,
    entries_added=2,
    entries_removed=0,
    metrics={"sales": Decimal("6.50"), "mood": "fine: yes"},
    cost=Decimal("0.000025"),
    input_tokens=900,
    output_tokens=20,
    client="claude",
    denied=["Bash"],
    idle=True,
    streak=2,
    streak_since="2026-03-01T09:00:00.000+00:00",
    failed_checks=[FailedCheck("dns", "exit status 1", "2026-03-01T09:00:00.000+00:00")],
    held=[HeldFile("keys.txt", "has a secret")],
    throwaway=True,
    schedule="morning",
    conversation="chat",
    notes=["- not a list", "---"],
    events=[RunEvent("skip", RUN, "2026-03-02T08:00:00.000+00:00", "another run", "busy")],
    body="## Output\n> Done.\n\n## Errors\n> No token",
)


def test_every_field_comes_back_as_it_was_written():
    assert RunRecord.parse(FULL.as_text().encode()) == FULL


def test_an_empty_field_is_left_out_and_a_zero_is_not():
    text = RunRecord(run=RUN, status=0).as_text()
    assert [line.partition(":")[0] for line in text.splitlines() if ":" in line] == ["run", "status"]


def test_the_body_has_the_output_and_the_errors():
    assert (FULL.output, FULL.errors) == ("Done.", "No token")


@pytest.mark.parametrize("data", [None, b"", b"\xff\xfe", b"---\nrun: [\n---\n", b"---\n- a list\n---\n"])
def test_a_damaged_record_reads_as_empty(data):
    record = RunRecord.parse(data)
    assert (record.outcome, record.cost, record.events) == ("", None, [])


def test_a_field_of_the_wrong_type_or_of_a_later_release_spoils_no_other():
    fields = f"run: {RUN}\nstatus: lots\nmetrics: 7\nevents: [1]\nheld: yes\ncolour: blue\noutcome: napping"
    record = RunRecord.parse(f"---\n{fields}\n---\n".encode())
    assert (record.run, record.outcome) == (RUN, "napping")
    assert (record.status, record.metrics, record.events, record.held) == (None, {}, [], [])


def test_a_cost_may_be_among_the_metrics():
    assert RunRecord.parse(b"---\nmetrics:\n  cost: $0.42\n---\n").cost == Decimal("0.42")


@pytest.mark.parametrize("text", ["0.42", "$0.42", "0.42 USD", "0.42usd", "4.2e-01", ".42", " 0.42\n"])
def test_the_spellings_of_a_cost(text):
    assert parse_cost(text) == Decimal("0.42")


@pytest.mark.parametrize("text", ["", "-5", "NaN", "1e999", "3 EUR", "a lot", "1,000"])
def test_what_is_no_cost(text):
    assert parse_cost(text) is None


def test_a_metric_is_a_number_only_if_it_prints_as_it_was_written():
    assert [parse_metric(text) for text in ("6", "-6.50")] == [Decimal(6), Decimal("-6.50")]
    assert [parse_metric(text) for text in ("007", "1e3", "six")] == ["007", "1e3", "six"]


@pytest.mark.parametrize(
    ("fields", "why"),
    [
        ({}, ""),
        ({"client": "claude", "cost": Decimal(1), "input_tokens": 9}, ""),
        ({"client": "claude", "outcome": Outcome.FAILED}, ""),
        ({"client": "claude"}, UncountedReason.UNTOLD),
        ({"output_tokens": 9}, UncountedReason.TOKENS),
        ({"metrics": {"cost": "a lot"}}, UncountedReason.UNREADABLE),
        ({"outcome": Outcome.TIMEOUT, "cost": Decimal(1)}, UncountedReason.CUT_OFF),
    ],
)
def test_why_a_run_may_have_cost_more(fields, why):
    assert RunRecord(**{"outcome": Outcome.COMPLETE, **fields}).uncounted == why


def test_an_id_starts_with_the_time_in_utc():
    assert format_run_id_prefix(datetime.fromisoformat("2026-03-02T18:00+09:00")) == "20260302T090000"


@pytest.mark.parametrize(("minutes", "expected"), [(-60, False), (5, False), (6, True)])
def test_a_run_is_ahead_only_by_more_than_clocks_differ(minutes, expected):
    assert is_dated_in_future(f"{format_run_id_prefix(NOW + timedelta(minutes=minutes))}-k3x9", NOW) == expected


def test_the_latest_records_leave_out_other_files_and_put_one_from_the_future_last(plain):
    past, later, future = "20260301T090000-a", "20260302T080000-b", "20300101T000000-c"
    for run in (future, past, later):
        plain.write(f"runs/{run}.md", RunRecord(run=run).as_text())
    plain.write("runs/README.md", "The agent's runs.\n")
    snapshot = Store(Repository(plain.path)).current_snapshot
    assert [record.run for record in read_latest_records(snapshot, NOW, 9)] == [later, past, future]
    assert [record.run for record in read_latest_records(snapshot, NOW, 1)] == [later]
