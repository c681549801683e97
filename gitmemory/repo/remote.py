"""The remote as a shared store: fetching, merging, pushing, and a lease held as a ref."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Mapping

from gitmemory.core.errors import RepositoryError
from gitmemory.repo.commits import commits
from gitmemory.repo.git import Repository, complaint
from gitmemory.repo.writing import identity

LEASE_REF = "refs/gitmemory/lease"
_TIMEOUT = 120.0


class RemoteTrouble(RepositoryError):
    """The remote cannot be reached, or refuses."""


class Remote:
    """One branch of one remote."""

    def __init__(self, repository: Repository, name: str, branch: str) -> None:
        self.repository, self.name, self.branch = repository, name, branch
        self._is_vetted = False
        self._tracking = f"refs/remotes/{name}/{branch.removeprefix('refs/heads/')}"

    @classmethod
    def of(cls, repository: Repository, name: str) -> Remote | None:
        """None where there is no such remote, or HEAD is on no branch."""
        branch = repository.branch() if name and repository.setting(f"remote.{name}.url") else None
        if not branch:
            return None
        section = f"branch.{branch.removeprefix('refs/heads/')}"
        upstream = repository.setting(f"{section}.merge") if repository.setting(f"{section}.remote") == name else None
        return cls(repository, name, upstream or branch)

    def fetch(self) -> str | None:
        """The remote branch's commit, or None if it has none yet."""
        return self._fetch(self.branch, self._tracking)

    def push(self) -> bool:
        """False if someone else pushed first.

        Once the pre-push hook has passed our commits, a retry adds only a merge. Asking again would widen the race.
        """
        options = ["--porcelain", *(["--no-verify"] if self._is_vetted else []), "--end-of-options"]
        done = self._talk("push", *options, self.name, f"HEAD:{self.branch}")
        self._is_vetted |= b"(fetch first)" in done.stdout or b"[remote rejected]" in done.stdout
        return self._won(done)

    def lease(self) -> tuple[str, str] | None:
        """The commit that holds the lease, and its message."""
        held = self._fetch(LEASE_REF, f"refs/gitmemory/seen/{self.name}")
        return (held, commits(self.repository, "-1", held)[0].message) if held else None

    def swap_lease(self, old: str, new: str) -> bool:
        """Compare and swap; "" stands for no lease. False if the lease was not `old`."""
        options = ("--porcelain", "--no-verify", f"--force-with-lease={LEASE_REF}:{old}", "--end-of-options")
        return self._won(self._talk("push", *options, self.name, f"{new}:{LEASE_REF}"))

    def _fetch(self, theirs: str, ours: str) -> str | None:
        options = ("--quiet", "--no-tags", "--no-auto-gc", "--no-write-fetch-head", "--end-of-options")
        done = self._talk("fetch", *options, self.name, f"+{theirs}:{ours}")
        if done.returncode and b"couldn't find remote ref" not in done.stderr:
            raise RemoteTrouble(f"cannot fetch from {self.name}: {complaint(done)}")
        return None if done.returncode else self.repository.find(ours)

    def _talk(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        return self.repository.attempt(*arguments, timeout=_TIMEOUT)

    def _won(self, done: subprocess.CompletedProcess[bytes]) -> bool:
        said = done.stdout + done.stderr
        races = (b"[rejected]", b"cannot lock ref", b"failed to update ref", b"incorrect old value", b"already exists")
        if done.returncode and not any(race in said for race in races):
            refusal = next((line for line in os.fsdecode(said).splitlines() if ": error[" in line), None)
            raise RemoteTrouble(f"cannot push to {self.name}: {refusal or complaint(done)}")
        return not done.returncode


def start_merge(repository: Repository, theirs: str, env: Mapping[str, str]) -> dict[str, dict[int, str]]:
    """Fast-forward, or merge without committing. Returns each unmerged path's blobs: 2 is ours, and 3 theirs."""
    options = ("--quiet", "--ff", "--no-commit", "--no-autostash", "--no-verify-signatures", "--no-squash")
    done = repository.attempt("merge", *options, theirs, env={**identity(repository), **env})
    if done.returncode and not repository.merge_heads():
        raise RemoteTrouble(f"cannot merge what the remote has: {complaint(done)}")
    unmerged: dict[str, dict[int, str]] = {}
    for row in filter(None, repository.git("ls-files", "--unmerged", "-z").split("\0") if done.returncode else ()):
        fields, path = row.split("\t", 1)
        unmerged.setdefault(path, {})[int(fields.split()[2])] = fields.split()[1]
    return unmerged


def end_merge(repository: Repository, abort: bool = False) -> None:
    repository.attempt("merge", "--abort" if abort else "--quit")
