"""When a schedule fires."""

from datetime import datetime, timedelta

import pytest

from gitmemory.agent.schedules.cron import find_next_firing


@pytest.mark.parametrize(
    ("when", "expected"),
    [
        ("every 15 minutes", "01T10:15"),
        ("Every 2 hours", "01T12:00"),
        ("@daily", "02T00:00"),
        ("0 9 * * mon", "02T09:00"),
        ("every day", "02T00:00"),
    ],
)
def test_spellings(when, expected):
    assert (
        find_next_firing(when, "UTC", datetime.fromisoformat("2026-03-01T10:01Z"))
        .isoformat()
        .startswith(f"2026-03-{expected}")
    )


@pytest.mark.parametrize(
    ("when", "start", "count"), [("30 2 * * *", "03-28", 2), ("30 2 * * *", "10-24", 2), ("@hourly", "10-24", 48)]
)
def test_clock_changes_neither_skip_nor_double(when, start, count):
    moment = begin = datetime.fromisoformat(f"2026-{start}T00:00Z")
    fired = []
    while (moment := find_next_firing(when, "Europe/Paris", moment)) <= begin + timedelta(hours=48):
        fired.append(moment.timestamp())
    assert len(set(fired)) == len(fired) == count
