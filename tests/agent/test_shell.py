"""When the owner's commands are run, and when they are not."""

import pytest

from gitmemory import UsageError


def test_what_cannot_work_on_windows_says_so(repo, monkeypatch):
    monkeypatch.setattr("gitmemory.agent.shell._HAS_PROCESS_GROUPS", False)
    with pytest.raises(UsageError, match="Windows"):
        repo.memory.run(["true"])


@pytest.mark.slow
def test_no_hook_runs_a_configured_command_and_no_command_runs_an_entry(repo, origin):
    repo.configure('summarizer = "touch ran"\n[checks.dns]\ncommand = "touch checked"\n[run]\ncommand = "true"')
    repo.memory.add("It works: $(touch ran) `touch ran` (check: dns) (check: touch ran)")
    repo.memory.schedule_add("daily", "@daily", "$(touch ran)")
    assert repo.commit().returncode == repo.run("git", "push", "-q").returncode == 0 and repo.status == ""
    repo.cli("verify")
    repo.cli("run", "--task", "$(touch ran)")
    assert (repo.path / "checked").exists() and not (repo.path / "ran").exists()
