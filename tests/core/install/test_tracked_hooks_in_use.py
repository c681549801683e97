"""A hooks folder that the team commits, through `init`, runs and `uninstall`."""

import sys

import pytest
from scripted_runs import write_hook
from support import Repo, problems, run, told


class TestTrackedHooks:
    @pytest.fixture
    def team(self, plain):
        for name in ("commit-msg", "pre-commit"):
            write_hook(plain, f".githooks/{name}", '#!/bin/sh\necho "the team\'s ${0##*/}" >&2\n')
        plain.git("config", "core.hooksPath", ".githooks")
        plain.save()
        return plain

    def assert_both_run(self, repo):
        repo.append("MEMORY.md", "- Undated\n")
        said = repo.commit().stderr
        assert [said.count(each) for each in ("team's pre-commit", "team's commit-msg", "error[undated")] == [1, 1, 1]
        repo.git("reset", "-q", "--hard")

    def test_init_leaves_them_as_they_are_and_uninstall_leaves_no_trace(self, team, tmp_path):
        config, folder = team.read(".git/config"), team.git("rev-parse", "HEAD:.githooks")
        team.adopt()
        assert team.git("rev-parse", "HEAD:.githooks") == folder and team.memory.init() == team.memory.doctor() == []
        team.git("config", "core.hooksPath", ".githooks")  # as the team's set-up script does again and again
        team.git("worktree", "add", "-q", str(tmp_path / "linked"))
        self.assert_both_run(team)
        self.assert_both_run(Repo(tmp_path / "linked"))
        team.memory.uninstall()
        assert team.read(".git/config").replace('[merge "gitmemory"]\n', "") == config and team.status == ""

    @pytest.mark.slow
    def test_a_run_in_a_new_clone_changes_none_of_them(self, team, tmp_path):
        clone = team.adopt().clone(tmp_path / "it's [a] clone")
        clone.git("config", "core.hooksPath", ".githooks")
        clone.git("remote", "remove", "origin")
        run(clone, "echo x > parser.py; git add -A; git commit -qm Parser")
        assert clone.git("show", "--format=%s", "--name-only", "HEAD~").split() == ["Parser", "parser.py"]
        assert told(clone, "rescue") == clone.status == ""
        self.assert_both_run(clone)

    def test_they_still_run_after_a_move_and_ours_are_put_back(self, team, tmp_path):
        moved = Repo(team.adopt().path.rename(tmp_path / "moved"))
        moved.write("a.txt", "a")
        assert "team's commit-msg" in moved.commit().stderr and "hooks" in problems(moved)
        moved.memory.init()
        self.assert_both_run(moved)

    @pytest.mark.slow
    @pytest.mark.parametrize("is_committed", [True, False])
    def test_a_hook_that_an_earlier_release_put_there_is_not_run_twice(self, team, repo, is_committed):
        team.adopt().memory.uninstall()
        (team.path / ".githooks/commit-msg").rename(team.path / ".githooks/commit-msg.before-gitmemory")
        write_hook(
            team, ".githooks/commit-msg", repo.read(".git/hooks/commit-msg").replace(sys.executable, "/gone/python")
        )
        if is_committed:
            team.save()
        run(team, "true")
        assert team.status == ""
        self.assert_both_run(team)
