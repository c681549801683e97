"""A fault around a run either does no harm, or shows in `doctor` with the command that mends it."""

import os
import subprocess
from datetime import UTC, timedelta

import pytest
from support import AWS_KEY, TODAY, bullets, problems, run, told, wait_until

from gitmemory.core.base import clock


def serve_with(origin, hook):
    origin.write("hooks/update", f"#!/bin/sh\n{hook}\n")
    (origin.path / "hooks/update").chmod(0o755)


def follow_advice(repo):
    return repo.run("sh", "-c", repo.memory.doctor()[-1].help.split("`")[1])


class TestLocks:
    @pytest.mark.parametrize(
        "name", ["index", "HEAD", "refs/heads/main", "refs/remotes/origin/main", "packed-refs", "config"]
    )
    def test_a_stale_one_is_cleared_before_the_pull(self, repo, origin, phone, name):
        phone.memory.directive_add("Close on Sundays.")
        phone.git("push", "-q")
        repo.run("touch", "-d", "1 hour ago", f".git/{name}.lock")
        assert problems(repo) == ["lock"]
        assert "Close on Sundays." in repo.cli("run", "--", "cat").stdout
        assert origin.head == repo.head and problems(repo) == [] and "stale" in told(repo, "rescue")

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


class TestTheRemote:
    def test_doctor_fails_while_pushes_do(self, repo, origin):
        serve_with(origin, '[ "$1" != refs/heads/main ]')
        run(repo, "touch work.txt")
        assert repo.cli("doctor").returncode == 1 and problems(repo) == ["unpushed"]
        assert "cannot push" in repo.memory.brief().alerts[0]
        serve_with(origin, "true")
        assert follow_advice(repo).returncode == 0 and problems(repo) == []

    def test_a_remote_that_is_away_is_one_event_however_many_ticks_meet_it(self, repo, origin):
        away = origin.path.rename(origin.path.with_name("away"))
        for _ in range(3):
            repo.memory.tick()
        assert problems(repo) == ["pull"] and len(repo.memory.runs()) == 1
        away.rename(origin.path)
        repo.memory.tick()
        assert problems(repo) == []

    def test_a_lease_that_cannot_be_deleted_is_made_to_expire(self, repo, origin, phone):
        serve_with(origin, "case $3 in *[!0]*) exit 0;; esac; exit 1")
        assert [run(each, "true").outcome for each in (repo, phone, repo)] == ["complete"] * 3

    def test_a_lease_that_cannot_be_given_up_shows(self, repo, origin):
        serve_with(origin, "case $1$2 in refs/gitmemory/*[1-9]*) exit 1;; esac")
        run(repo, "true")
        assert problems(repo) == ["lease"] and "could not be given up" in told(repo, "trouble")
        serve_with(origin, "true")
        assert follow_advice(repo).returncode == 0 and origin.git("for-each-ref", "refs/gitmemory") == ""
        assert problems(repo) == []

    def test_a_lease_that_cannot_be_taken_shows_and_stops_no_run(self, repo, origin):
        serve_with(origin, '[ "$1" = refs/heads/main ]')
        assert run(repo, "true").commit == origin.head and problems(repo) == ["lease"]
        repo.configure('[run]\noverlap = "merge"')
        run(repo, "true")
        assert problems(repo) == []

    def test_a_lease_from_a_clock_that_was_ahead_is_taken_over(self, repo, origin, phone):
        serve_with(origin, "case $1$2 in refs/gitmemory/*[1-9]*) exit 1;; esac")
        phone.at_time("2090-01-01T00:00Z").run(["true"])
        serve_with(origin, "true")
        assert run(repo, "true").outcome == "complete" and "clock" in told(repo, "rescue")

    @pytest.mark.parametrize(("name", "content"), [(".gitmemory.toml", b"[run\n"), ("LEDGER.md", b"caf\xe9\n")])
    def test_a_broken_file_that_is_pulled_is_set_aside(self, repo, origin, phone, name, content):
        sound = repo.read(name)
        phone.save({name: sound.encode() + content})
        phone.git("push", "-q")
        result = run(repo, "gitmemory add Learned")
        assert result.outcome == "complete" and repo.read(name) == sound and origin.head == repo.head
        assert (repo.path / f"quarantine/{result.run}/{name}").read_bytes().endswith(content) and problems(repo) == []

    def test_a_config_for_a_later_release_is_not(self, repo, origin, phone):
        phone.save({".gitmemory.toml": "format = 99\n"})
        phone.git("push", "-q")
        done = repo.cli("run", "--", "true")
        assert done.returncode == 2 and "upgrade gitmemory" in done.stderr and origin.head == phone.head
        assert "unsaved" in problems(repo)

    def test_a_run_that_starts_on_no_branch_is_kept_and_shows(self, repo, origin):
        repo.git("checkout", "-q", "--detach")
        run(repo, "gitmemory add Learned")
        assert problems(repo) == ["detached"]
        repo.git("checkout", "-q", "main")
        assert "Learned" in repo.history("--all")


@pytest.mark.skipif(subprocess.run(["unshare", "-rm", "true"]).returncode, reason="it mounts a small disk of its own")
def test_a_full_disk_shows_and_the_work_is_saved_once_there_is_room(repo, tmp_path):
    (tmp_path / "disk").mkdir()
    script = """mount -t tmpfs -o size=16m tmpfs ../disk && cp -a . ../disk/agent && cd ../disk/agent || exit
    gitmemory run -- sh -c 'gitmemory add Learned; head -c 17000000 /dev/zero > ../ballast'; echo "run $?"
    gitmemory doctor; echo "doctor $?"; gitmemory run -- true; rm ../ballast
    gitmemory run -- true; gitmemory doctor; git status --short; git show HEAD:MEMORY.md | grep Learned; git fsck --no-dangling"""
    done = repo.run("unshare", "-rm", "sh", "-c", script)
    assert all(part in done.stdout for part in ("run 2", "error[disk]", "doctor 1")), done.stdout
    assert done.stdout.endswith(f"The set-up is sound.\n- {TODAY} Learned\n") and "a bug" not in done.stderr


@pytest.mark.parametrize("ignored", ["MEMORY.md", "runs/"])
def test_a_file_that_git_ignores_shows(plain, ignored):
    plain.write(".gitignore", ignored)
    plain.adopt()
    for _ in range(2):
        run(plain, "gitmemory add Learned")
    assert problems(plain) == ["ignored"] and ignored in told(plain, "trouble")
    assert ".gitignore:1" in follow_advice(plain).stdout and "Learned" in plain.read()


@pytest.mark.parametrize("ahead", [timedelta(minutes=50), timedelta(hours=20), timedelta(days=20_000)])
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


@pytest.mark.parametrize("who", ["author", "committer", "author|committer"])
@pytest.mark.parametrize(
    "when", ["1700000000000 +0000", "0 +0000", "1700000000 +9999", "253402300799 -1200", "-1 +0000"]
)
def test_an_odd_commit_date_stops_nothing(repo, who, when):
    repo.memory.add("Learned")
    repo.save()
    redate = f"git cat-file commit HEAD | sed -E 's/^(({who}) .*>) .*/\\1 {when}/' | git hash-object -t commit -w --literally --stdin"
    repo.git("update-ref", "HEAD", repo.run("sh", "-c", redate).stdout.strip())
    memory = repo.memory
    assert len(memory.blame()) == len(memory.log(since="1900-01-01")) == len(memory.search("Learned")) == 1
    assert memory.audit().commits == 2 and memory.report() and run(repo, "true").outcome == "complete"


@pytest.mark.parametrize("name", ["Agent's notes.md", 'say "hi".md', "a #1 [x] *.md", "-é/记忆 $HOME.md"])
def test_a_memory_file_may_have_any_name(plain, tmp_path, name):
    quoted = name.replace('"', '\\"')
    plain.write(".gitmemory.toml", f'# The agent\'s settings\n[files]\nmemory = "{quoted}"\n')
    plain.adopt().append(name, "- An entry with no date\n")
    assert "undated-entry" in plain.commit().stderr
    plain.git("reset", "-q", "--hard")
    run(plain, "gitmemory add Learned; git stash")
    assert "Learned" in plain.git("show", f"HEAD:{name}")
    assert plain.git("check-attr", "merge", "--", name).endswith("gitmemory")


@pytest.mark.parametrize("name", ["x" * 255, "new\nline", ":(glob)*", "trailing ", "é" * 127])
def test_a_file_of_the_agents_may_too(repo, name):
    repo.memory.run(["sh", "-c", f'echo plain > "$1"; mkdir keys; echo {AWS_KEY} > "keys/$1"', "sh", name])
    assert repo.git("show", f"HEAD:./{name}") == "plain" and AWS_KEY not in repo.objects
    assert repo.status == "?? keys/" and repo.memory.publish(f"keys/{name}") and repo.memory.audit() == []


class TestARefusedWrite:
    @pytest.mark.parametrize(
        ("command", "words"),
        [
            ("add 'The courier refuses parcels on Mondays' --kind fact", "The courier refuses parcels on Mondays"),
            ("ledger add 12 'Poster sale'", "12 Poster sale"),
            ("ledger add '1,234 EUR' Poster --source 'order 7'", "1,234 EUR Poster (source: order 7)"),
            ("todo add 'Open a shop (blocked)'", "Open a shop (blocked)"),
        ],
    )
    def test_it_is_kept_and_the_next_brief_raises_it(self, repo, command, words):
        repo.save(bullets(*(f"{TODAY} Supplier {name * 2} ships by post" for name in "abc")))
        repo.configure("[caps.memory]\nlines = 3")
        result = run(repo, f"gitmemory {command} 2> /dev/null; git stash")
        assert words in repo.git("show", f"HEAD:runs/{result.run}.md") and words in run(repo, "cat").output

    def test_one_that_was_mended_or_a_mistyped_name_is_not_raised(self, repo):
        script = "gitmemory add 'Revenue $900'; gitmemory add 'Revenue $900' --source shop; gitmemory todo done 9; true"
        assert run(repo, script).notes == []

    def test_its_secret_is_masked(self, repo):
        run(repo, f"gitmemory add 'The key is {AWS_KEY}'; true")
        assert "The key is [REDACTED]" in repo.memory.brief().alerts[0] and AWS_KEY not in repo.history("--all")


def test_a_ref_that_a_killed_run_made_is_named(repo):
    ref = "refs/gitmemory/rescued/$GITMEMORY_RUN/0a1b2c3d"
    repo.run("gitmemory", "run", "--", "sh", "-c", f"git update-ref {ref} HEAD; kill -9 $PPID")
    run(repo, "true")
    assert "/0a1b2c3d" in told(repo, "rescue")
