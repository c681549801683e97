"""Every test gets its own HOME and git config, and works through real git."""

import gc
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path
from weakref import WeakSet

import forked
import pinned_clock
import pytest
from hypothesis import HealthCheck, settings
from recorded_clients import recorded
from support import ROOT, Repo

pytest.register_assert_rewrite("auto_memory", "mcp_server", "scripted_runs")

REAL_HOME = Path.home()
GIT_CONFIG = """[user]
name = Agent
email = agent@example.com
[init]
defaultBranch = main
templateDir = {template}
[gc]
auto = 0
[maintenance]
auto = false
[protocol "file"]
allow = always
"""
FOREIGN = ("GIT_", "GITHUB_", "GITMEMORY_", "PRE_COMMIT", "CLAUDE_", "XDG_", "SSH_", "PYTHONDONTWRITE")

# The same examples on every machine, and no timing. `--hypothesis-profile=thorough` tries many more.
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=1200)
settings.load_profile("seeded")


def pytest_collection_finish():
    """The thousands of collected tests never become garbage, so no sweep need look at them."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """For what one process makes once: git's template without its sample hooks, the homes, and an adopted repository."""
    folder = tmp_path_factory.mktemp("shared")
    for name in ("template/hooks", "template/info", "homes"):
        (folder / name).mkdir(parents=True)
    (folder / "template/info/exclude").touch()
    return folder


@pytest.fixture(autouse=True)
def isolated(shared, monkeypatch):
    home = Path(tempfile.mkdtemp(dir=shared / "homes"))
    (home / ".gitconfig").write_text(GIT_CONFIG.format(template=shared / "template"))
    for name in list(os.environ):
        if name.startswith(FOREIGN):
            monkeypatch.delenv(name)
    monkeypatch.delenv("CI", raising=False)  # which would make every clone a throwaway one
    monkeypatch.setenv("KF_RULE_CACHE_DIR", str(ROOT / ".pytest_cache/rules"))  # compiling them takes five seconds
    monkeypatch.setenv("HF_HOME", os.environ.get("HF_HOME", str(REAL_HOME / ".cache/huggingface")))
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_EDITOR", "true")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("TZ", "UTC")
    time.tzset()
    pinned_clock.set_variables()
    forked.start_server()


@pytest.fixture(autouse=True)
def no_earlier_repositories(monkeypatch):
    """The scan asks each open repository about each hex string. Those of earlier tests may not be collected yet."""
    monkeypatch.setattr("gitmemory.core.text.secrets.commits._open_repositories", WeakSet())


@pytest.fixture
def plain(tmp_path):
    """A repository that has never heard of gitmemory."""
    return Repo.create(tmp_path / "plain")


@pytest.fixture
def repo(shared, tmp_path):
    """A repository after `init` and its first commit."""
    if not (shared / "agent").exists():
        Repo.create(shared / "agent").adopt()
    copy = Repo(shutil.copytree(shared / "agent", tmp_path / "agent"))
    copy.git("update-index", "--refresh")
    return copy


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


@pytest.fixture
def replay(repo, tmp_path, monkeypatch):
    """Puts a stand-in for an agent client on PATH, which does `work` and then prints what the real one did."""
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    def stand_in(name, work="", **changes):
        kept, program = recorded(name) | changes, tmp_path / name.partition("-")[0]
        for part in ("output", "errors"):
            (tmp_path / part).write_text(kept[part])
        noting = f'cat > {tmp_path}/prompt; echo "$*" > {tmp_path}/arguments'
        program.write_text(
            f"#!/bin/sh\n{noting}\n{work}\ncat {tmp_path}/output; cat {tmp_path}/errors >&2; exit {kept['status']}\n"
        )
        program.chmod(0o755)
        return [program.name]

    return stand_in
