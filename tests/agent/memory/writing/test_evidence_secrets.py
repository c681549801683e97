"""Evidence brings no secret into git."""

import pytest
from made_up_secrets import HEX
from support import RARE_TOKEN, Repo, mostly_slow


@pytest.mark.parametrize("name", mostly_slow(["local.txt", "link", "private/a.txt", ".git/config", "../.netrc"]))
def test_evidence_is_no_file_that_is_kept_out_of_git(repo, name):
    repo.save({".gitignore": "local.txt\nprivate/\n"})
    for each in ("local.txt", "private/a.txt", "../.netrc"):
        repo.write(each, "PORT=8080\n")
    (repo.path / "link").symlink_to("local.txt")
    done = repo.cli("add", "The port is open", "--evidence", name)
    assert done.returncode == 2 and "--evidence -" in done.stderr and repo.status == "?? link"


@pytest.mark.slow
def test_evidence_is_masked_by_the_scan_of_a_run(tmp_path, monkeypatch):
    repo = Repo.create(tmp_path / "agent").adopt()
    monkeypatch.setenv("SHOP_TOKEN", HEX)
    repo.memory.add("It answers", evidence=f"GET /{HEX} with {RARE_TOKEN}".encode())
    (stored,) = repo.path.glob("evidence/*")
    assert stored.read_text() == "GET /[REDACTED] with [REDACTED]\n"
