"""The exported GitHub job, run step by step and then cancelled."""

import os
import signal
import subprocess

import pytest
import yaml
from scripted_runs import LESSON, push_schedule
from support import Repo, wait_until

from gitmemory.core.base import clock


@pytest.mark.slow
class TestTheGitHubJob:
    @pytest.fixture
    def steps(self, repo, origin, tmp_path):
        push_schedule(repo, f"trap '' INT TERM; {LESSON}; echo $$ >> ../ready; sleep 60")
        text = repo.memory.schedule_export("github")
        assert "1,440" in text
        workflow = yaml.safe_load(text)["jobs"]["tick"]
        _, identity, *_, tick, save, audit = workflow["steps"]
        clone, variables = origin.clone(tmp_path / "job"), os.environ | workflow["env"] | identity["env"]
        assert clone.run("bash", "-ec", identity["run"], env=variables).returncode == 0

        def start(step):
            restoring = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
            return subprocess.Popen(["bash", "-ec", step["run"]], cwd=clone.path, env=variables, preexec_fn=restoring)

        runner = start(tick)
        wait_until((tmp_path / "ready").exists)
        return runner, lambda: start(save).wait(60), lambda: start(audit).wait(60)

    def test_a_second_signal_does_not_cut_the_saving_short_and_no_other_run_starts(self, steps, origin, tmp_path):
        runner, _, audit = steps
        runner.send_signal(signal.SIGINT)
        wait_until(lambda: (tmp_path / "job/runs").exists())
        runner.send_signal(signal.SIGTERM)
        assert runner.wait(30) == 130 and "short titles" in origin.git("show", "main:MEMORY.md")
        assert len((tmp_path / "ready").read_text().split()) == 1 and audit() == 0

    def test_a_later_step_saves_what_a_killed_runner_left_and_the_audit_sees_it(self, steps, origin, tmp_path):
        runner, save, audit = steps
        runner.kill()
        runner.wait()
        started = clock.seconds()
        assert save() == 0 and "short titles" in origin.git("show", "main:MEMORY.md")
        assert origin.git("for-each-ref", "--format=%(refname)") == "refs/heads/main"
        assert clock.modification_time(tmp_path / "ready") < started
        Repo(tmp_path / "job").save({"CLAUDE.md": "Be bold.\n"})
        assert audit() == 1
