"""Every test gets its own HOME and git config, and works through real git."""

import os
import sys
from pathlib import Path

import pytest
from support import ROOT, Repo

REAL_HOME = Path.home()


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text(
        "[user]\nname = Agent\nemail = agent@example.com\n[init]\ndefaultBranch = main\n"
        '[gc]\nauto = 0\n[maintenance]\nauto = false\n[protocol "file"]\nallow = always\n'
    )
    for name in list(os.environ):
        if name.startswith(
            ("GIT_", "GITHUB_", "GITMEMORY_", "PRE_COMMIT", "CLAUDE_", "XDG_", "SSH_", "PYTHONDONTWRITE")
        ):
            monkeypatch.delenv(name)
    monkeypatch.delenv("CI", raising=False)  # which would make every clone a throwaway one
    monkeypatch.setenv("KF_RULE_CACHE_DIR", str(ROOT / ".pytest_cache/rules"))  # compiling them takes five seconds
    monkeypatch.setenv("HF_HOME", os.environ.get("HF_HOME", str(REAL_HOME / ".cache/huggingface")))
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_EDITOR", "true")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def plain(tmp_path):
    """A repository that has never heard of gitmemory."""
    return Repo.create(tmp_path / "plain")


@pytest.fixture
def repo(tmp_path):
    """A repository after `init` and its first commit."""
    return Repo.create(tmp_path / "agent").adopt()


@pytest.fixture
def origin(repo, tmp_path):
    """A bare remote of `repo`."""
    bare = Repo.create(tmp_path / "origin.git", "--bare")
    repo.git("remote", "add", "origin", str(bare.path))
    repo.git("push", "-q", "--no-verify", "-u", "origin", "main")
    return bare


@pytest.fixture
def phone(origin, tmp_path):
    """The owner's second clone, which has no hooks."""
    return origin.clone(tmp_path / "phone")
