"""Schedules fire once, on time, and name no command."""

import pytest

from gitmemory import ConfigError

CONFIG = '[run]\ncommand = "tail -1"\n[deliveries]\nfile = "cat >> .git/delivered"'


@pytest.mark.parametrize(
    ("when", "zone", "cause"),
    [
        ("61 * * * *", "UTC", "minute"),
        ("every 7 minutes", "UTC", "evenly"),
        ("soon", "UTC", "five fields"),
        ("@daily", "Mars/Base", "time zone"),
    ],
)
def test_a_senseless_schedule_is_refused(repo, when, zone, cause):
    with pytest.raises(ConfigError, match=cause):
        repo.memory.schedule_add("x", when, "Work", timezone=zone)
    assert repo.status == ""


@pytest.mark.slow
def test_tick_runs_what_is_due_once_across_downtime_and_machines(repo, origin, tmp_path):
    repo.configure(CONFIG.replace("[run]", "[run]\nkeep_records = 1"))
    repo.at_time("2026-03-01T08:00Z").schedule_add(
        "morning", "0 9 * * *", "Say good morning", timezone="Europe/Lisbon", deliver="file"
    )
    repo.save()
    other = origin.clone(tmp_path / "other")
    ticks = [
        (repo, "01T08:59"),
        (repo, "01T09:00"),
        (repo, "01T09:00"),
        (other, "01T09:01"),
        (other, "09T20:00"),
        (repo, "09T20:01"),
    ]
    assert [len(clone.at_time(f"2026-03-{moment}Z").tick().runs) for clone, moment in ticks] == [0, 1, 0, 0, 1, 0]
    assert repo.read(".git/delivered") == other.read(".git/delivered") == "Say good morning\n"
    repo.at_time("2026-03-09T21:00Z").run()
    assert repo.at_time("2026-03-09T22:00Z").tick().runs == []


def test_a_schedule_names_no_command_and_a_broken_one_stops_no_other(repo):
    repo.configure(CONFIG)
    files = {
        "schedules/a.md": "---\ncron: * * * * *\ncommand: touch pwned\n---\nx\n",
        "schedules/b.md": "---\ncron: */5 * * * *\n---\n$(touch pwned)\n",
    }
    repo.save(files, day="2026-01-01")
    done = repo.cli("tick")
    assert (done.returncode, done.stdout) == (2, "$(touch pwned)\n") and "cannot name a command" in done.stderr
    assert not (repo.path / "pwned").exists()


def test_the_agent_manages_only_its_own_and_they_inherit_the_delivery(repo):
    repo.configure(CONFIG)
    repo.cli("schedule", "add", "owners", "@daily", "Report")
    repo.save()
    script = "gitmemory schedule add mine @hourly Look; gitmemory schedule add brief @hourly Look; gitmemory schedule remove brief; gitmemory schedule remove owners"
    result = repo.memory.run(["sh", "-c", script], deliver="file")
    assert result.status == 2 and "only the owner" in result.errors
    listed = repo.json("schedule", "list")["schedules"]
    assert [(each["name"], each["by"], each["deliver"]) for each in listed] == [
        ("mine", "agent", "file"),
        ("owners", "owner", None),
    ]
