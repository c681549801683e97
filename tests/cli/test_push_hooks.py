"""The clone's and the server's push hooks."""

import pytest
from support import TODAY, bullets

BAD, GOOD = bullets(f"{TODAY} Revenue $900."), bullets(f"{TODAY} Revenue $900 (source: shop dashboard).")


@pytest.mark.slow
@pytest.mark.parametrize("hook", ["pre-push", "pre-receive"])
def test_pushes(repo, origin, hook):
    if hook == "pre-receive":
        assert origin.memory.init() == ["installed the pre-receive hook"]
    push = ["git", "push", *["--no-verify"] * (hook == "pre-receive"), "origin"]
    repo.save(BAD)
    for target in ("main", "main:topic"):
        refused = repo.run(*push, target)
        assert refused.returncode == 1 and "unsourced-number" in refused.stderr
    mended = repo.save(GOOD)
    assert repo.run(*push, "main", "main:topic").returncode == 0
    repo.git("reset", "-q", "--hard", "HEAD~2")
    assert "rewritten-history" in repo.run(*push, "--force", "main").stderr
    assert origin.head == mended
    assert repo.run(*push, ":topic").returncode == 0


@pytest.mark.slow
def test_the_server_takes_a_history_from_before_adoption(plain, tmp_path):
    server = type(plain).create(tmp_path / "server.git", "--bare")
    server.memory.init()
    plain.save("- 40 old faults\n")
    plain.adopt().git("push", "-q", str(server.path), "main")
    assert server.head == plain.head


@pytest.mark.slow
def test_a_new_branch_that_deletes_the_config_with_the_ledger_is_not_pushed(repo, origin):
    repo.git("switch", "-qc", "tidy")
    repo.save({".gitmemory.toml": None, "LEDGER.md": None})
    assert "Push refused" in repo.run("git", "push", "origin", "tidy").stderr
