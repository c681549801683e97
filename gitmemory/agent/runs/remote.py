"""The remote as a shared store: fetching, pushing, and a lease held as a ref."""

from __future__ import annotations

import re
import subprocess

from gitmemory.core.base.errors import RepositoryError
from gitmemory.core.base.names import RESCUED_BRANCHES, SYNC_VARIABLE
from gitmemory.core.git.commits import commits
from gitmemory.core.git.refs import move_ref, reflog, refs_under
from gitmemory.core.git.repository import WITHOUT_HOOKS, Repository, complaint

_LEASE = "refs/gitmemory/lease"
_TIMEOUT = 120.0
_REASON_CHARS = 500
_REMEMBERED_TIPS = 50  # enough for the fetches and pushes that others make in this clone between two runs


class RemoteTrouble(RepositoryError):
    """The remote cannot be reached, or refuses."""


class Remote:
    """One branch of one remote, and the local branch that follows it."""

    def __init__(self, repository: Repository, name: str, home: str, branch: str) -> None:
        self.repository, self.name, self.home, self.branch = repository, name, home, branch
        self._is_vetted = False
        self.tracking = f"refs/remotes/{name}/{branch.removeprefix('refs/heads/')}"
        self.rescued = f"refs/remotes/{name}/{RESCUED_BRANCHES}/"
        self.lease_ref = _LEASE + (
            f"-{repository.root.folder.encode(errors='replace').hex()}" * bool(repository.root.folder)
        )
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
        """The remote branch's commit, or None if it has none yet. The rescued branches come with it."""
        if not self.repository.find(self._agreed) and (known := self._first_known()):
            self.agree(known)
        return self._fetch(self.branch, self.tracking, f"+refs/heads/{RESCUED_BRANCHES}/*:{self.rescued}*")

    def known_tips(self) -> set[str]:
        """Commits that the remote branch is known to have had. A reflog can be expired, so we keep one of our own."""
        repository = self.repository
        logged = [logged.commit for logged in reflog(repository, self.tracking, _REMEMBERED_TIPS)]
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

    def push_rescued(self, commit: str, run: str) -> None:
        options = ("--porcelain", "--no-follow-tags", "--force", "--end-of-options")
        done = self._talk("push", *options, self.name, f"{commit}:refs/heads/{RESCUED_BRANCHES}/{run}")
        if done.returncode:
            raise RemoteTrouble(f"cannot push to {self.name}: {_reason(done)}")
        move_ref(self.repository, self.rescued + run, commit)

    def lease(self) -> tuple[str, str] | None:
        """The commit that holds the lease, and its message."""
        held = self._fetch(self.lease_ref, f"refs/gitmemory/seen/{self.name}")
        return (held, commits(self.repository, "-1", held)[0].message) if held else None

    def swap_lease(self, old: str, new: str) -> bool:
        """Compare and swap; "" stands for no lease. False if the lease was not `old`."""
        options = (
            "--porcelain",
            "--no-verify",
            "--no-follow-tags",
            f"--force-with-lease={self.lease_ref}:{old}",
            "--end-of-options",
        )
        return self._won(self._talk("push", *options, self.name, f"{new}:{self.lease_ref}"))

    def _first_known(self) -> str | None:
        """The last commit of ours that the remote was seen to have, before any run kept track."""
        forked = self.repository.maybe("merge-base", "--fork-point", self.tracking, self.home)
        return forked or self.repository.find(self.tracking)

    def _fetch(self, theirs: str, ours: str, *patterns: str) -> str | None:
        options = ["--quiet", "--no-tags", "--no-auto-gc", "--no-write-fetch-head"]
        options += ["--prune"] if patterns else []
        done = self._talk(
            *WITHOUT_HOOKS, "fetch", *options, "--end-of-options", self.name, f"+{theirs}:{ours}", *patterns
        )
        if done.returncode and b"couldn't find remote ref" not in done.stderr:
            raise RemoteTrouble(f"cannot fetch from {self.name}: {complaint(done)}")
        return None if done.returncode else self.repository.find(ours)

    def _talk(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        return self.repository.attempt(*arguments, env={SYNC_VARIABLE: "1"}, timeout=_TIMEOUT)

    def _won(self, done: subprocess.CompletedProcess[bytes]) -> bool:
        said = done.stdout + done.stderr
        races = (b"[rejected]", b"cannot lock ref", b"failed to update ref", b"incorrect old value", b"already exists")
        is_declined = b"declined" in done.stdout  # by a hook or a rule of the server's, whatever words that used
        if done.returncode and (is_declined or not any(race in said for race in races)):
            raise RemoteTrouble(f"cannot push to {self.name}: {_reason(done)}")
        return not done.returncode


def branch_tips(repository: Repository, name: str) -> list[str]:
    """The tips that the remote now lists; none if it cannot be reached."""
    done = repository.attempt("ls-remote", "--heads", "--end-of-options", name, timeout=_TIMEOUT)
    return re.findall(r"(?m)^([0-9a-f]+)\t", done.stdout.decode(errors="replace"))


def _reason(done: subprocess.CompletedProcess[bytes]) -> str:
    """Why a push failed, in the server's own words where it has any."""
    said = (done.stdout + done.stderr).decode(errors="replace")
    if finding := next((line for line in said.splitlines() if ": error[" in line), None):
        return finding.strip()
    servers = " ".join(" ".join(re.findall(r"(?m)^remote: ?(.*)", said)).split())[:_REASON_CHARS]
    verdict = "".join(re.findall(r"\[remote rejected\] (\(.*\))", said)[:1])
    if servers or verdict:
        return f"{servers} {verdict}".strip()
    if complaint(done).startswith("failed to push some refs"):  # what such a hook prints may be the secret it found
        return "a pre-push hook of this clone refused it"
    return complaint(done)
