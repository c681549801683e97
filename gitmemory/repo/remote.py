"""The remote as a shared store: fetching, pushing, and a lease held as a ref."""

from __future__ import annotations

import os
import subprocess

from gitmemory.core.errors import RepositoryError
from gitmemory.core.names import SYNC_VARIABLE
from gitmemory.repo.commits import commits
from gitmemory.repo.git import WITHOUT_HOOKS, Repository, complaint
from gitmemory.repo.refs import move_ref, reflog, refs_under

LEASE_REF = "refs/gitmemory/lease"
_TIMEOUT = 120.0
_REMEMBERED_TIPS = 50  # enough for the fetches and pushes that others make in this clone between two runs


class RemoteTrouble(RepositoryError):
    """The remote cannot be reached, or refuses."""


class Remote:
    """One branch of one remote, and the local branch that follows it."""

    def __init__(self, repository: Repository, name: str, home: str, branch: str) -> None:
        self.repository, self.name, self.home, self.branch = repository, name, home, branch
        self._is_vetted = False
        self.tracking = f"refs/remotes/{name}/{branch.removeprefix('refs/heads/')}"
        self._agreed = f"refs/gitmemory/agreed/{self.tracking.removeprefix('refs/remotes/')}"

    @classmethod
    def of(cls, repository: Repository, name: str, home: str | None) -> Remote | None:
        """None where there is no such remote, or no branch.

        A branch may follow one of another name, unless that is a local branch too: then it was only started from it.
        """
        if not (home and name and repository.setting(f"remote.{name}.url")):
            return None
        section = f"branch.{home.removeprefix('refs/heads/')}"
        upstream = repository.setting(f"{section}.merge") if repository.setting(f"{section}.remote") == name else None
        is_followed = upstream and (upstream == home or not repository.find(upstream))
        return cls(repository, name, home, upstream if upstream and is_followed else home)

    def fetch(self) -> str | None:
        """The remote branch's commit, or None if it has none yet."""
        if not self.repository.find(self._agreed) and (known := self._first_known()):
            self.agree(known)
        return self._fetch(self.branch, self.tracking)

    def known_tips(self) -> set[str]:
        """Commits that the remote branch is known to have had. A reflog can be expired, so we keep one of our own."""
        repository = self.repository
        logged = [each.commit for each in reflog(repository, self.tracking, _REMEMBERED_TIPS)]
        return set(filter(None, [repository.find(self._agreed), repository.find(self.tracking), *logged]))

    def agree(self, commit: str) -> None:
        """Note that the remote has this commit, and that the local branch holds nothing that the remote has dropped."""
        move_ref(self.repository, self._agreed, commit)

    def is_private(self) -> bool:
        """Whether the remote has other branches of this clone, and has never had this one."""
        there = refs_under(self.repository, f"refs/remotes/{self.name}/")
        local = refs_under(self.repository, "refs/heads/")
        shared = {ref.replace("refs/heads/", f"refs/remotes/{self.name}/", 1) for ref in local} & there.keys()
        return bool(shared) and self.tracking not in there

    def push(self, commit: str, over: str) -> bool:
        """Push a descendant of `over`. False if the remote is no longer there, even if it only went back.

        Once the pre-push hook has passed our commits, a retry adds only a merge. Asking again would widen the race.
        """
        options = ["--porcelain", "--no-follow-tags", f"--force-with-lease={self.branch}:{over}"]
        options += [*(["--no-verify"] if self._is_vetted else []), "--end-of-options"]
        done = self._talk("push", *options, self.name, f"{commit}:{self.branch}")
        self._is_vetted |= b"[remote rejected]" in done.stdout
        return self._won(done)

    def lease(self) -> tuple[str, str] | None:
        """The commit that holds the lease, and its message."""
        held = self._fetch(LEASE_REF, f"refs/gitmemory/seen/{self.name}")
        return (held, commits(self.repository, "-1", held)[0].message) if held else None

    def swap_lease(self, old: str, new: str) -> bool:
        """Compare and swap; "" stands for no lease. False if the lease was not `old`."""
        options = (
            "--porcelain",
            "--no-verify",
            "--no-follow-tags",
            f"--force-with-lease={LEASE_REF}:{old}",
            "--end-of-options",
        )
        return self._won(self._talk("push", *options, self.name, f"{new}:{LEASE_REF}"))

    def _first_known(self) -> str | None:
        """The last commit of ours that the remote was seen to have, before any run kept track."""
        forked = self.repository.maybe("merge-base", "--fork-point", self.tracking, self.home)
        return forked or self.repository.find(self.tracking)

    def _fetch(self, theirs: str, ours: str) -> str | None:
        options = ("--quiet", "--no-tags", "--no-auto-gc", "--no-write-fetch-head", "--end-of-options")
        done = self._talk(*WITHOUT_HOOKS, "fetch", *options, self.name, f"+{theirs}:{ours}")
        if done.returncode and b"couldn't find remote ref" not in done.stderr:
            raise RemoteTrouble(f"cannot fetch from {self.name}: {complaint(done)}")
        return None if done.returncode else self.repository.find(ours)

    def _talk(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        return self.repository.attempt(*arguments, env={SYNC_VARIABLE: "1"}, timeout=_TIMEOUT)

    def _won(self, done: subprocess.CompletedProcess[bytes]) -> bool:
        said = done.stdout + done.stderr
        races = (b"[rejected]", b"cannot lock ref", b"failed to update ref", b"incorrect old value", b"already exists")
        if done.returncode and not any(race in said for race in races):
            refusal = next((line for line in os.fsdecode(said).splitlines() if ": error[" in line), None)
            raise RemoteTrouble(f"cannot push to {self.name}: {refusal or complaint(done)}")
        return not done.returncode
