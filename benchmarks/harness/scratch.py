"""Scratch folders and repositories, isolated from the user's own settings."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

GIT_COMMIT = ["git", "commit", "-q", "-a", "-m", "run"]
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
def scratch_folder():
    """Yield an empty temporary folder.

    Inside the block, HOME and git's config are temporary too, and this Python's `bin` folder is first on PATH.
    """
    original_environment = dict(os.environ)
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as folder:
        config = Path(home, ".gitconfig")
        config.write_text(_GIT_CONFIG)

        # Keep the user's cache: the secret rules take five seconds to compile, and the search model is a download.
        os.environ.setdefault("XDG_CACHE_HOME", str(Path.home() / ".cache"))
        os.environ.update(HOME=home, GIT_CONFIG_GLOBAL=str(config), GIT_CONFIG_NOSYSTEM="1")
        os.environ["PATH"] = prepend_to_path(Path(sys.executable).parent)
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ.pop("CI", None)  # with CI set, the runner treats every clone as about to be deleted

        try:
            yield Path(folder).resolve()
        finally:
            os.environ.clear()
            os.environ.update(original_environment)


def prepend_to_path(folder):
    """Return a value for PATH that has this folder first."""
    return f"{folder}{os.pathsep}{os.environ['PATH']}"


def sh(folder, *command, stdin=None, env=None):
    """Run a command that must succeed, and return its output."""
    process = subprocess.run(
        command, cwd=folder, input=stdin, env=env, check=True, capture_output=True, text=True, errors="replace"
    )
    return process.stdout


def make_empty_repository(repo):
    """Make an empty repository at this path, and return the path."""
    sh(repo.parent, "git", "init", "-q", repo.name)
    return repo


def init_gitmemory(repo, env=None):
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


def make_shared_store(folder, overlap):
    """Make a bare remote, `store.git`, that contains a memory. Return the path of a clone of it.

    `overlap` is the policy for runs that overlap, such as "lock" or "merge".
    """
    clone = folder / "seed"
    sh(folder, "git", "init", "-q", "--bare", "store.git")
    sh(folder, "git", "clone", "-q", "store.git", clone.name)

    caps = "[caps.memory]\nlines = 9999\nbytes = 999999\n"
    config = f'format = 2\n{caps}[run]\noverlap = "{overlap}"\n[rules]\nentry-order = "off"\n'
    (clone / ".gitmemory.toml").write_text(config)
    init_gitmemory(clone)
    sh(clone, "git", "push", "-q", "origin", "HEAD")
    return clone


def drop_cache(repo):
    shutil.rmtree(repo / CACHE, ignore_errors=True)
