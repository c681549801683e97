"""What a run cannot save, or should not have published, is reported."""

import subprocess

import pytest
from scripted_runs import follow_advice
from support import AWS_KEY, TODAY, mostly_slow, needs, problems, run, told


def test_a_secret_that_the_agent_pushes_past_the_hooks_is_a_need(repo, origin):
    run(
        repo,
        f"git checkout -qb fix; echo {AWS_KEY} > k; git add k; git commit -qnm K; git push -q --no-verify origin fix",
    )
    (need,) = needs(repo, "leak")
    assert "with a secret in k. Revoke that secret." in told(repo, "trouble") and need.action.count("`") == 4
    repo.memory.dismiss(need.id)
    assert needs(repo, "leak") == []


def test_a_run_that_starts_on_no_branch_is_kept_and_shows(repo, origin):
    repo.git("checkout", "-q", "--detach")
    run(repo, "gitmemory add Learned")
    assert problems(repo) == ["detached"]
    repo.git("checkout", "-q", "main")
    assert "Learned" in repo.history("--all")


@pytest.mark.slow
@pytest.mark.skipif(subprocess.run(["unshare", "-rm", "true"]).returncode, reason="it mounts a small disk of its own")
def test_a_full_disk_shows_and_the_work_is_saved_once_there_is_room(repo, tmp_path):
    (tmp_path / "disk").mkdir()
    script = """mount -t tmpfs -o size=16m tmpfs ../disk && cp -a . ../disk/agent && cd ../disk/agent || exit
    gitmemory run -- sh -c 'gitmemory add Learned; head -c 17000000 /dev/zero > ../ballast'; echo "run $?"
    gitmemory doctor; echo "doctor $?"; gitmemory run -- true; rm ../ballast
    gitmemory run -- true; gitmemory doctor; git status --short; git show HEAD:MEMORY.md | grep Learned; git fsck --no-dangling"""
    done = repo.run("unshare", "-rm", "sh", "-c", script)
    assert all(part in done.stdout for part in ("run 2", "error[disk]", "doctor 1")), done.stdout
    assert done.stdout.endswith(f"The set-up has no problems.\n- {TODAY} Learned\n") and "a bug" not in done.stderr


@pytest.mark.parametrize("ignored", mostly_slow(["MEMORY.md", "runs/"]))
def test_a_file_that_git_ignores_shows(plain, ignored):
    plain.write(".gitignore", ignored)
    plain.adopt()
    for _ in range(2):
        run(plain, "gitmemory add Learned")
    assert problems(plain) == ["ignored"] and ignored in told(plain, "trouble")
    assert ".gitignore:1" in follow_advice(plain).stdout and "Learned" in plain.read()


def test_a_ref_that_a_killed_run_made_is_named(repo):
    ref = "refs/gitmemory/rescued/$GITMEMORY_RUN/0a1b2c3d"
    repo.run("gitmemory", "run", "--", "sh", "-c", f"git update-ref {ref} HEAD; kill -9 $PPID")
    run(repo, "true")
    assert "/0a1b2c3d" in told(repo, "rescue")
