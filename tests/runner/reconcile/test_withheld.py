"""A run neither publishes nor destroys what is the owner's."""

import os
import shutil
import time

import pytest
from support import TODAY, problems, run, told


@pytest.fixture
def busy(repo, origin):
    """A clone in which the owner has work of every kind, each with the word "private"."""
    repo.save({"plan.txt": "one\ntwo\nthree\n", "old.txt": "old\n", ".gitignore": "*.env\n"})
    repo.git("push", "-q")
    repo.git("checkout", "-qb", "draft")
    repo.save({"branch.txt": "private branch\n"})
    repo.git("checkout", "-q", "main")
    repo.append("old.txt", "private stash\n")
    repo.git("stash", "-q")
    repo.write("staged.txt", "private staged\n")
    repo.git("add", "staged.txt")
    repo.append("staged.txt", "private unstaged\n")
    repo.append("plan.txt", "private edit\n")
    repo.write("diary/today.txt", "private thoughts, long enough to be known by them\n")
    repo.write("shop.env", "private settings\n")
    repo.memory.add("A private guess")
    repo.memory.ledger_add("5", "A private sale", "till")
    return repo


def owners_view(repo):
    lines = [line for line in (repo.git("diff") + repo.git("diff", "--cached")).splitlines() if line[:1] in "+-"]
    shelves = repo.git("stash", "list", "--format=%H %gs"), repo.git("rev-parse", "draft")
    return repo.status, lines, shelves, repo.read("diary/today.txt"), repo.read("shop.env")


@pytest.mark.parametrize(
    "script",
    [
        "true",
        "git add -A; git commit -qm all",
        "git commit -qam all; git push -q",
        "git add -f shop.env; git commit -qm settings",
        "rm .gitignore; echo 'shop.env' > .git/info/exclude",
        "git add -A",
        "cp diary/today.txt copy.txt",
        "git reset -q --hard; git clean -qfd",
        "git stash -uq",
        "git stash -q; git stash clear; git gc -q --prune=now",
        "git stash pop -q",
        "git stash apply -q; git commit -qm theirs old.txt",
        "git checkout -q draft",
        "git checkout -qb side; git add -A; git commit -qm all",
        "git branch -qD draft; git reflog expire --expire=now --all; git gc -q --prune=now",
        "git branch -f draft main",
        "git branch -m draft other",
        "git stash -q; git merge -q draft",
        "git stash -q; git cherry-pick draft",
        "git checkout draft -- branch.txt",
        "git checkout -q -- plan.txt; echo mine >> plan.txt",
    ],
)
def test_the_owners_work_is_as_they_left_it(busy, origin, script):
    before = owners_view(busy)
    run(busy, f"gitmemory add Learned; gitmemory ledger add 7 Poster --source 'order g_777'; {script}")
    assert owners_view(busy) == before and "private" not in origin.history("--all", "--", ".", ":!runs")
    assert "Learned" in origin.git("show", "main:MEMORY.md") and "Poster" in origin.git("show", "main:LEDGER.md")
    assert problems(busy) == []


def test_a_quiet_run_leaves_no_copy_of_it_behind(busy):
    run(busy, "gitmemory add Learned")
    assert "private thoughts" not in busy.history("--all") and told(busy, "rescue") == ""


def test_an_agents_last_commit_is_not_taken_for_the_owners(busy, origin):
    busy.cli("run", "--", "sh", "-c", "git -c core.hooksPath=/dev/null commit -qam all; kill -9 $PPID")
    run(busy, "true")
    assert "private" not in origin.history("main", "--", ".", ":!runs")


@pytest.mark.parametrize("command", ["back home", "stash drop"])
def test_a_runner_killed_while_it_tidies_leaves_the_owners_stash_on_top(busy, tmp_path, monkeypatch, command):
    before, git = owners_view(busy), tmp_path / "deadly" / "git"
    git.parent.mkdir()
    git.write_text(
        f'#!/bin/sh\ncase "$*" in *"{command}"*) kill -9 $PPID; exit 1;; esac\nexec {shutil.which("git")} "$@"\n'
    )
    git.chmod(0o755)
    commit = "echo $1 > $1.txt; git add $1.txt; git commit -qm $1"
    script = f"work() {{ {commit}; }}; git stash -q; work home; git checkout -qb side; work away"
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(git.parent), prepend=os.pathsep)
        assert busy.cli("run", "--", "sh", "-c", script).returncode == -9
    run(busy, "true")
    assert owners_view(busy) == before
    assert "left commits on the branch side" in told(busy, "trouble")


def test_a_branch_stays_the_owners_after_a_run_has_committed_on_it(busy):
    run(busy, "git checkout -q draft; git commit -q --allow-empty -m more")
    run(busy, "git branch -qD draft")
    assert busy.git("show", "draft:branch.txt") == "private branch"


def test_an_ack_of_an_uncommitted_directive_stays_with_it(repo):
    repo.memory.directive_add("Old")
    repo.memory.directive_add("New", commit=False)
    run(repo, "gitmemory directive ack noted")
    assert "noted" not in repo.git("show", "HEAD:HUMAN_DIRECTIVE.md")
    assert [each.acks for each in repo.memory.directives()] == [[], [f"{TODAY} noted"]]


def test_it_stops_no_pull(busy, origin, phone):
    busy.git("commit", "-q", "--allow-empty", "--only", "-m", "Not pushed yet")
    before = owners_view(busy)
    phone.git("pull", "-q")
    phone.memory.add("From the phone")
    phone.memory.directive_add("Close on Sundays.")
    phone.save({"plan.txt": "ONE\ntwo\nthree\n"})
    phone.git("push", "-q")
    assert "Close on Sundays." in run(busy, "cat").output
    assert owners_view(busy) == before and origin.head == busy.head and "From the phone" in busy.read()


def test_an_edit_that_clashes_with_a_pull_stays_and_is_told(repo, origin, phone):
    repo.write("plan.txt", "mine\n")
    phone.save({"plan.txt": "theirs\n"})
    phone.git("push", "-q")
    run(repo, "true")
    assert (repo.read("plan.txt"), origin.git("show", "main:plan.txt")) == ("mine\n", "theirs")
    assert "plan.txt" in told(repo, "trouble")


@pytest.mark.parametrize(("name", "content"), [(".gitmemory.toml", b"[run\n"), ("MEMORY.md", b"- caf\xe9\n")])
def test_a_broken_uncommitted_file_is_off_the_disk_only_during_the_run(repo, name, content):
    repo.write(name, content)
    assert run(repo, "gitmemory add Learned").outcome == "complete" and "Learned" in repo.git("show", "HEAD:MEMORY.md")
    assert (repo.path / name).read_bytes() == content and repo.status == f"M {name}" and problems(repo)


def test_a_merge_of_the_owners_is_left_open_and_the_run_skipped(repo):
    repo.git("checkout", "-qb", "side")
    repo.save({"a.txt": "side\n"})
    repo.git("checkout", "-q", "main")
    repo.save({"a.txt": "main\n"})
    repo.run("git", "merge", "side")
    assert run(repo, "true").outcome == "skipped" and repo.status == "AA a.txt"
    assert repo.run("sh", "-c", repo.memory.doctor()[0].help.split("`")[1]).returncode == 0
    assert run(repo, "true").outcome == "complete"


@pytest.mark.parametrize("start", [[], ["origin/main"]])
def test_a_branch_that_the_owner_has_not_published_is_not_pushed(repo, origin, start):
    published = origin.git("for-each-ref")
    repo.git("checkout", "-qb", "draft", *start)
    run(repo, "touch work.txt")
    assert origin.git("for-each-ref") == published and problems(repo) == ["unpushed"]
    assert repo.run("sh", "-c", repo.memory.doctor()[0].help.split("`")[1]).returncode == 0
    run(repo, "true")
    assert origin.git("rev-parse", "draft") == repo.head and problems(repo) == []


def test_pruning_takes_only_records(repo):
    names = ["runs/2024-marathon.md", "runs/20240101T090000-marathon.md"]
    repo.save(dict.fromkeys(names, "# Training\n"))
    repo.configure("[run]\nkeep_records = 1")
    run(repo, "true")
    last = run(repo, "true").run
    assert repo.git("ls-files", "runs").split() == [*names, f"runs/{last}.md"]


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

    def test_a_file_that_both_wrote_is_kept_and_not_published(self, repo, origin):
        repo.memory.add("A private guess")
        run(repo, "true")
        assert "private" not in origin.history("main") and "Learned" in repo.history("--all")
        assert "private" in repo.read() and "MEMORY.md changed after the run died" in told(repo, "rescue")

    def test_another_file_that_the_owner_deletes_is_not_published_as_deleted(self, repo, origin):
        repo.save({"plan.txt": "one\n"})
        (repo.path / "plan.txt").unlink()
        run(repo, "true")
        assert repo.status == "D plan.txt" and origin.git("show", "main:plan.txt") == "one"

    def test_the_owners_commit_stays(self, repo, origin):
        made = repo.memory.directive_add("Stop").commit
        run(repo, "true")
        assert made in origin.git("rev-list", "main") and origin.git("show", "main:work.txt") == "half done"

    def test_the_owner_is_not_taken_off_a_branch(self, repo):
        repo.git("checkout", "-qb", "mine")
        run(repo, "true")
        assert repo.git("branch", "--show-current") == "mine" and "half done" in repo.history("--all")


@pytest.mark.parametrize("path", ["HUMAN_DIRECTIVE.md", "LEDGER.md", "MEMORY.md", "CLAUDE.md", ".gitmemory.toml"])
def test_a_memory_file_that_a_dead_run_deleted_comes_back_though_its_folder_changed_later(repo, origin, path):
    before = repo.read(path)
    repo.cli("run", "--", "sh", "-c", f"rm {path}; kill -9 $PPID")
    time.sleep(1.1)
    repo.write("diary.txt", "private\n")
    run(repo, "true")
    assert (repo.status, problems(repo)) == ("?? diary.txt", [])
    assert repo.read(path) == before and origin.git("show", f"main:{path}") == before.strip()


class TestAForcedPush:
    @pytest.fixture
    def remove(self, repo, phone):
        run(repo, "echo names > customers.csv; gitmemory ledger add 7 Poster --source 'order g_777'")
        return f"(cd {phone.path}; git pull -q; git reset -q --hard HEAD~; git push -q --force)"

    @pytest.mark.parametrize(
        ("before", "during"),
        [
            ("@", "true"),
            ("@; git fetch -q", "true"),
            ("@; echo more >> customers.csv; git commit -qam more", "true"),
            ("true", "@"),
            ("true", "@; git pull -q --no-rebase; git push -q"),
            ("true", "@; git fetch -q; git reset -q --hard origin/main"),
            ("@", "git merge -q --no-edit $(git for-each-ref --format='%(refname)' refs/gitmemory/rescued)"),
        ],
    )
    def test_what_it_removed_stays_off_the_remote_and_the_rest_goes_on(self, repo, origin, remove, before, during):
        repo.run("sh", "-c", before.replace("@", remove))
        run(repo, f"{during.replace('@', remove)}; gitmemory add Learned")
        assert "names" not in origin.history("main") and "g_777" not in origin.history("main")
        assert "names" in repo.history("--all") and "forced push" in told(repo, "rescue")
        assert "Learned" in origin.git("show", "main:MEMORY.md") and (repo.status, problems(repo)) == ("", [])

    def test_a_clone_that_never_ran_honours_it_too(self, repo, origin, remove, tmp_path):
        other = origin.clone(tmp_path / "other")
        other.run("sh", "-c", f"{remove}; git fetch -q")
        run(other, "true")
        assert "names" not in origin.history("main") and origin.head == other.head

    def test_a_history_begun_anew(self, repo, origin, phone, remove):
        phone.run("sh", "-c", "git checkout -q --orphan new; git commit -qm Anew; git push -q --force origin new:main")
        run(repo, "true")
        assert origin.git("log", "--format=%s", "main~") == "Anew" and origin.head == repo.head
