"""Scratch folders and repositories, cut off from the user's own settings."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

COMMIT = ["git", "commit", "-q", "-a", "-m", "run"]
CACHE = ".git/gitmemory/cache"
_GIT_CONFIG = """[user]
name = agent
email = agent@example.com
[init]
defaultBranch = main
[gc]
auto = 0
"""


@contextmanager
def scratch():
    """Yield an empty folder. Meanwhile HOME and git's config are new, and this Python's programs are first on PATH."""
    before = dict(os.environ)
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as folder:
        config = Path(home, ".gitconfig")
        config.write_text(_GIT_CONFIG)
        # The user's cache stays: the rules for secrets take five seconds to compile, and the model is a download.
        os.environ.setdefault("XDG_CACHE_HOME", str(Path.home() / ".cache"))
        os.environ.update(HOME=home, GIT_CONFIG_GLOBAL=str(config), GIT_CONFIG_NOSYSTEM="1")
        os.environ["PATH"] = path_with(Path(sys.executable).parent)
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ.pop("CI", None)  # which would make every clone a throwaway one
        try:
            yield Path(folder).resolve()
        finally:
            os.environ.clear()
            os.environ.update(before)


def path_with(programs):
    """Return a value for PATH that has this folder first."""
    return f"{programs}{os.pathsep}{os.environ['PATH']}"


def sh(folder, *command, stdin=None, env=None):
    """Run a command that must succeed, and return its output."""
    done = subprocess.run(
        command, cwd=folder, input=stdin, env=env, check=True, capture_output=True, text=True, errors="replace"
    )
    return done.stdout


def new_repository(repo):
    """Make an empty repository at this path, and return the path."""
    sh(repo.parent, "git", "init", "-q", repo.name)
    return repo


def adopt(repo, env=None):
    """Run `gitmemory init`, commit what it wrote, and return the repository."""
    sh(repo, "gitmemory", "init", env=env)
    sh(repo, "git", "add", "-A", env=env)
    sh(repo, "git", "commit", "-q", "-m", "Adopt gitmemory", env=env)
    return repo


def add_remote(repo):
    """Give a repository a bare copy of itself as its origin."""
    remote = f"{repo}.git"
    sh(repo, "git", "clone", "-q", "--bare", ".", remote)
    sh(repo, "git", "remote", "add", "origin", remote)


def shared_store(folder, overlap):
    """Make the bare remote `store.git`, with a memory in it. Return a clone of it."""
    clone = folder / "seed"
    sh(folder, "git", "init", "-q", "--bare", "store.git")
    sh(folder, "git", "clone", "-q", "store.git", clone.name)
    caps = "[caps.memory]\nlines = 9999\nbytes = 999999\n"
    config = f'format = 2\n{caps}[run]\noverlap = "{overlap}"\n[rules]\nentry-order = "off"\n'
    (clone / ".gitmemory.toml").write_text(config)
    adopt(clone)
    sh(clone, "git", "push", "-q", "origin", "HEAD")
    return clone


def drop_cache(repo):
    shutil.rmtree(repo / CACHE, ignore_errors=True)
