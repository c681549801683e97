"""Which commits a push answers for, and which branches may be rewritten, in the clone's hook and in the server's."""

import re

import pytest
from support import TODAY, bullets, run

NOTE = bullets(f"{TODAY} Refunds need a second approval.")


@pytest.fixture(params=["pre-push", "pre-receive"])
def push(request, repo, origin):
    """Push through one of the two hooks. Returns what was printed if that was refused, or ""."""
    options = []
    if request.param == "pre-receive":
        origin.memory.init()
        options = ["--no-verify"]

    def push(*refs):
        done = repo.run("git", "push", *options, "origin", *refs)
        return done.stderr if done.returncode else ""

    return push


def slip_past_the_hooks(repo, origin, ref):
    origin.git("fetch", "-q", str(repo.path), f"+HEAD:{ref}")
    repo.git("fetch", "-q")


@pytest.mark.slow
def test_only_the_target_and_the_default_branch_excuse_a_commit(repo, origin, push):
    repo.git("checkout", "-qb", "side")
    repo.save({"CLAUDE.md": "Undisclosed\n"})
    assert "charter-change" in push("HEAD:refs/tags/v1")
    for ref in ("refs/heads/side", "refs/tags/v0", "refs/heads/gitmemory/rescued/r1"):
        slip_past_the_hooks(repo, origin, ref)
    repo.save({"app.py": "x"})
    for target in ("HEAD:main", "HEAD:refs/heads/other", "+HEAD:refs/tags/v0"):
        assert "charter-change" in push(target)
    assert push("side") == ""
    slip_past_the_hooks(repo, origin, "refs/heads/main")
    assert push("HEAD:refs/heads/other", "HEAD:refs/tags/v1") == ""


@pytest.mark.slow
def test_the_remote_says_which_branch_is_the_default(repo, origin, push):
    repo.save(NOTE)
    assert push("main", "main:trunk") == ""
    origin.git("symbolic-ref", "HEAD", "refs/heads/trunk")
    repo.save(bullets(f"{TODAY} It rains.") + NOTE)
    assert push("main") == ""
    assert "rewritten-history" in push("+HEAD~2:trunk")
    assert push("+HEAD~:main") == ""


@pytest.mark.slow
def test_with_no_known_default_every_branch_is_protected(repo, origin, push):
    repo.save(NOTE)
    assert push("HEAD:refs/heads/topic") == ""
    origin.git("update-ref", "-d", "refs/heads/main")
    repo.git("fetch", "-q", "--prune")
    assert "rewritten-history" in push("+HEAD~:topic")


@pytest.mark.slow
def test_a_side_branch_may_be_rewritten_until_it_is_a_runs_home(repo, push):
    repo.git("checkout", "-qb", "topic")
    repo.save({"MEMORY.md": NOTE, "runs/results.md": "Not a record\n"})
    assert push("topic") == ""
    repo.git("commit", "-q", "--amend", "--no-verify", "-m", "Reworded")
    assert push("+topic") == ""
    run(repo, "true")
    assert push("HEAD:refs/heads/gitmemory/rescued/r1") == ""
    assert "rewritten-history" in push("+main:topic")
    assert push("+main:gitmemory/rescued/r1") == ""


@pytest.mark.slow
def test_only_the_printed_step_lets_a_purge_through(repo, origin, push):
    start = repo.head
    old = repo.save(NOTE)
    assert push("main") == ""
    for trailers in (f"{start} wrong tip", old, f"{old} by a run\nMemory-Run: r1"):
        repo.git("reset", "-q", "--hard", start)
        repo.save(message=f"Purge\n\nMemory-Purge: {trailers}")
        refusal = push("+main")
        assert "rewritten-history" in refusal and "Memory-Waive" not in refusal
    assert repo.run("sh", "-c", re.search("`(git commit.*?)`", refusal)[1]).returncode == 0
    assert push("+main") == "" and origin.head == repo.head
    repo.git("merge", "-q", "--no-verify", "--no-edit", old)
    assert "brings back 1 commit" in push("main")


def test_a_forced_push_over_commits_that_were_never_fetched_is_refused(repo, phone, push):
    phone.save(NOTE)
    phone.git("push", "-q")
    repo.save({"app.py": "x"})
    assert "rewritten-history" in push("+main")
