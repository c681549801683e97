"""Telling a dead run's work from what the owner has done here since it died."""

import time

import pytest
from scripted_runs import SALE, assert_sound, balance
from support import problems, run, told


def test_a_dead_run_is_reconciled_by_the_next(repo, origin):
    repo.cli("run", "--", "sh", "-c", f"{SALE}; git checkout -qb side; echo half-built > risky.txt; kill -9 $PPID")
    assert problems(repo) == ["unclosed-run"]
    run(repo, "true")
    assert balance(repo) == "7.00" and "half-built" in repo.history("--glob=refs/gitmemory/rescued")
    assert_sound(repo, origin)


def test_a_run_that_was_left_open_with_no_baseline_is_closed_and_loses_nothing(repo):
    repo.write("work.txt", "the run's")
    fields = '"run": "20260101T000000-000abcd", "started": "2026-01-01T00:00:00.000+00:00", "phase": "agent"'
    repo.write(".git/gitmemory/state/run.json", f'{{{fields}, "deadline": 9e9, "left_alone": {{"draft.txt": "0"}}}}')
    run(repo, "true")
    assert repo.status == "?? work.txt" and "crashed" in repo.read("runs/20260101T000000-000abcd.md")


@pytest.mark.slow
def test_an_agents_last_commit_is_not_taken_for_the_owners(busy, origin):
    busy.cli("run", "--", "sh", "-c", "git -c core.hooksPath=/dev/null commit -qam all; kill -9 $PPID")
    run(busy, "true")
    assert "private" not in origin.history("main", "--", ".", ":!runs")


def test_a_merge_of_the_owners_is_left_open_and_the_run_skipped(repo):
    repo.git("checkout", "-qb", "side")
    repo.save({"a.txt": "side\n"})
    repo.git("checkout", "-q", "main")
    repo.save({"a.txt": "main\n"})
    repo.run("git", "merge", "side")
    assert run(repo, "true").outcome == "skipped" and repo.status == "AA a.txt"
    assert repo.run("sh", "-c", repo.memory.doctor()[0].help.split("`")[1]).returncode == 0
    assert run(repo, "true").outcome == "complete"


class TestAfterARunDied:
    @pytest.fixture(autouse=True)
    def dead(self, repo, origin):
        repo.cli("run", "--", "sh", "-c", "echo half done > work.txt; gitmemory add Learned; kill -9 $PPID")
        time.sleep(1.1)  # reflogs count in seconds

    def test_what_the_owner_writes_is_not_the_runs(self, repo, origin):
        repo.write("diary.txt", "private\n")
        repo.git("add", "diary.txt")
        run(repo, "true")
        assert repo.status == "A  diary.txt" and origin.git("show", "main:work.txt") == "half done"

    @pytest.mark.slow
    def test_a_file_that_both_wrote_is_kept_and_not_published(self, repo, origin):
        repo.memory.add("A private guess")
        run(repo, "true")
        assert "private" not in origin.history("main") and "Learned" in repo.history("--all")
        assert "private" in repo.read() and "MEMORY.md changed after the run died" in told(repo, "rescue")

    @pytest.mark.slow
    def test_another_file_that_the_owner_deletes_is_not_published_as_deleted(self, repo, origin):
        repo.save({"plan.txt": "one\n"})
        (repo.path / "plan.txt").unlink()
        run(repo, "true")
        assert repo.status == "D plan.txt" and origin.git("show", "main:plan.txt") == "one"

    @pytest.mark.slow
    def test_the_owners_commit_stays(self, repo, origin):
        made = repo.memory.directive_add("Stop").commit
        run(repo, "true")
        assert made in origin.git("rev-list", "main") and origin.git("show", "main:work.txt") == "half done"

    @pytest.mark.slow
    def test_the_owner_is_not_taken_off_a_branch(self, repo):
        repo.git("checkout", "-qb", "mine")
        run(repo, "true")
        assert repo.git("branch", "--show-current") == "mine" and "half done" in repo.history("--all")


@pytest.mark.slow
@pytest.mark.parametrize("path", ["HUMAN_DIRECTIVE.md", "LEDGER.md", "MEMORY.md", "CLAUDE.md", ".gitmemory.toml"])
def test_a_memory_file_that_a_dead_run_deleted_comes_back_though_its_folder_changed_later(repo, origin, path):
    before = repo.read(path)
    repo.cli("run", "--", "sh", "-c", f"rm {path}; kill -9 $PPID")
    time.sleep(1.1)
    repo.write("diary.txt", "private\n")
    run(repo, "true")
    assert (repo.status, problems(repo)) == ("?? diary.txt", [])
    assert repo.read(path) == before and origin.git("show", f"main:{path}") == before.strip()
