"""Running what is due. The system's own scheduler calls this every minute or so; there is no daemon."""

from datetime import UTC, timedelta

import pytest
from support import mostly_slow, run

from gitmemory.core.base import clock


@pytest.mark.parametrize("ahead", mostly_slow([timedelta(minutes=50), timedelta(hours=20), timedelta(days=20_000)]))
def test_a_record_from_a_clock_that_was_ahead_neither_silences_a_schedule_nor_fires_it_twice(repo, ahead):
    repo.configure('[run]\ncommand = "true"\nkeep_records = 1')
    repo.save({"schedules/taxes.md": "---\ncron: '@yearly'\ncreated: 2020-01-01\n---\nFile the taxes.\n"})
    assert len(repo.at_time((clock.now().astimezone(UTC) + ahead).isoformat()).tick().runs) == 1
    assert len(repo.memory.tick().runs) == 1
    run(repo, "echo The last word")
    assert (
        repo.memory.tick().runs == [] and "The last word" in repo.memory.brief().text.partition("## Last runs")[2][:80]
    )


def test_a_schedule_created_by_a_clock_that_was_ahead_fires(repo):
    repo.configure('[run]\ncommand = "true"')
    repo.at_time("2090-01-01T00:00Z").schedule_add("mail", "@daily", "Answer the mail.")
    assert [len(repo.memory.tick().runs) for _ in range(2)] == [1, 0]
