"""An agent that worked regularly and has stopped needs its owner."""

from datetime import UTC, datetime, timedelta

import pytest
from support import bullets, days_ago, needs, problems

from gitmemory.agent.alerts.silence import find_rhythm

MONDAY = datetime(2026, 3, 2, 9, tzinfo=UTC)
WORKING_HOURS = [24 * day + hour for day in range(12) if day % 7 < 5 for hour in (0, 3.5)]
BUSY_FORTNIGHT = [0, 29.3, 50.6, 80.9, 97.2, 131.5, 147.8, 177.1, 192.4, 226.7]


@pytest.mark.parametrize(
    ("hours", "description", "longest_pause"),
    [
        ([0, 6, 12.2, 18, 24], "about every 6 hours", 6.2),
        ([0, 24, 24.01, 48, 72, 96], "about every day", 24),
        ([0, 168, 336, 504, 672], "about every 7 days", 168),
        (WORKING_HOURS, "on 10 of 14 days", 68.5),
    ],
)
def test_a_rhythm(hours, description, longest_pause):
    rhythm = find_rhythm([MONDAY + timedelta(hours=hour) for hour in hours], must_follow_clock=True)
    assert rhythm == (description, timedelta(hours=longest_pause))


@pytest.mark.parametrize("hours", [[], [0, 24, 48], [0, 0.01, 0.02, 0.03, 0.04], [0, 1, 30, 35, 200], BUSY_FORTNIGHT])
def test_no_rhythm(hours):
    assert find_rhythm([MONDAY + timedelta(hours=hour) for hour in hours], must_follow_clock=True) is None


def test_runs_on_most_days_need_not_follow_the_clock():
    assert find_rhythm([MONDAY + timedelta(hours=hour) for hour in BUSY_FORTNIGHT], must_follow_clock=False)


def test_commits_from_someone_elses_cron_job(plain):
    for day in range(10, 5, -1):
        plain.save(bullets(f"Shelf {day} is full"), day=days_ago(day))
    plain.save({"README.md": "The owner's own commit hides nothing.\n"})
    assert plain.at_time(f"{days_ago(5)}T18:00Z").status().needs == []

    (need,) = needs(plain, "overdue")
    assert f"updated about every day until {days_ago(6)} 12:00 UTC" in need.text and "silent" in problems(plain)

    plain.append("MEMORY.md", bullets("It still writes, but does not commit"))
    assert not needs(plain, "overdue")
    plain.git("checkout", "MEMORY.md")
    plain.memory.dismiss(need.id)
    assert not needs(plain, "overdue") and "silent" not in problems(plain)


def test_recorded_runs_unless_they_are_paused(repo):
    run_ids = [f"{days_ago(day):%Y%m%d}T090000-000abcd" for day in range(5, 10)]
    repo.save({f"runs/{run}.md": f"---\nrun: {run}\noutcome: complete\n---\n" for run in run_ids})
    assert "the agent ran about every day" in needs(repo, "overdue")[0].text
    repo.memory.pause()
    assert not needs(repo, "overdue")


def test_a_weekly_rhythm_is_read_from_beyond_the_recent_days(plain):
    for age in range(50, 21, -7):
        plain.save({"MEMORY.md": bullets(f"The report is {age} days old")}, day=days_ago(age))
    (need,) = needs(plain, "overdue")
    assert "about every 7 days" in need.text
