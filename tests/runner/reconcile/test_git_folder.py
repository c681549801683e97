"""Mending git's own files: locks, the index, HEAD, the settings and the hooks."""

import os
import subprocess

import pytest
from scripted_runs import assert_sound, tracked
from support import mostly_slow, problems, run, told, wait_until


def test_a_link_in_place_of_the_records_folder_is_not_written_through(repo, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    result = run(repo, f"ln -s '{outside}' runs")
    assert list(outside.iterdir()) == [] and f"runs/{result.run}.md" in tracked(repo)


class TestLocks:
    @pytest.mark.parametrize(
        "name",
        mostly_slow(["index", "HEAD", "refs/heads/main", "refs/remotes/origin/main", "packed-refs", "config"]),
    )
    def test_a_stale_one_is_cleared_before_the_pull(self, repo, origin, phone, name):
        phone.memory.directive_add("Close on Sundays.")
        phone.git("push", "-q")
        repo.run("touch", "-d", "1 hour ago", f".git/{name}.lock")
        assert problems(repo) == ["lock"]
        assert "Close on Sundays." in repo.cli("run", "--", "cat").stdout
        assert origin.head == repo.head and problems(repo) == [] and "stale" in told(repo, "rescue")

    @pytest.mark.slow
    def test_a_live_one_is_left_and_the_index_catches_up_later(self, repo, origin, phone):
        repo.save({"owner.txt": "one\n"})
        repo.append("owner.txt", "two\n")
        phone.memory.directive_add("Close on Sundays.")
        phone.git("push", "-q")
        editor = "touch .git/editing; until [ -e .git/over ]; do sleep 0.05; done; false"
        owner = subprocess.Popen(["git", "commit", "-a"], cwd=repo.path, env=os.environ | {"GIT_EDITOR": editor})
        try:
            wait_until((repo.path / ".git/editing").exists)
            assert "Close on Sundays." in run(repo, "cat; echo done > work.txt").output
            assert (repo.path / ".git/index.lock").exists() and str(owner.pid) in repo.memory.doctor()[0].help
        finally:
            repo.write(".git/over", "")
            owner.wait()
        run(repo, "true")
        assert origin.git("show", "main:work.txt") == "done" and repo.status == "M owner.txt"

    def test_one_that_another_program_has_open_is_live(self, repo):
        with subprocess.Popen(["sh", "-c", "exec 3> .git/index.lock; read line"], cwd=repo.path, stdin=subprocess.PIPE):
            wait_until((repo.path / ".git/index.lock").exists)
            assert run(repo, "true").commit and (repo.path / ".git/index.lock").exists()


@pytest.mark.parametrize(
    "damage",
    mostly_slow(
        [
            "echo junk > .git/HEAD",
            "echo 'timeout = 5 minutes' >> .gitmemory.toml; git commit -qam tune --no-verify",
            "echo '[run' >> .gitmemory.toml; git commit -qam tune --no-verify; git push -q --no-verify",
            "printf -- '- caf\\351\\n' >> MEMORY.md; git commit -qam note --no-verify",
            "printf -- '- caf\\351\\n' >> TODO.md; git commit -qam note --no-verify; git push -q --no-verify",
            "echo '[' >> .git/config",
            "git config core.bare true",
            "git config core.hooksPath /nowhere",
            "git remote remove origin",
            "git remote set-url --push origin /nowhere",
            "rm -r .git/hooks",
            "printf '#!/bin/sh\\nexit 1\\n' > .git/hooks/pre-push",
            "printf '#!/bin/sh\\nexit 1\\n' > .git/hooks/reference-transaction; chmod +x .git/hooks/*",
            "git update-index --assume-unchanged MEMORY.md",
        ]
    ),
)
def test_the_next_run_starts_after_any_damage(repo, origin, damage):
    run(repo, f"gitmemory add First; {damage}")
    assert run(repo, "gitmemory add Second").outcome == "complete"
    assert all(word in origin.git("show", "main:MEMORY.md") for word in ("First", "Second"))
    assert_sound(repo, origin)
