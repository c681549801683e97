"""Fetch from and push to the git remote that several clones of a memory share.

The remote also stores two things besides the agent's branch:

- The lease is a lock that lets only one clone run at a time. It is a ref, which is changed by compare-and-swap.
- A rescued branch holds work that a run could not merge, and that would otherwise be deleted along with its clone.
"""

from __future__ import annotations

import subprocess

from gitmemory.core.base.errors import RepositoryError
from gitmemory.core.base.names import RESCUED_BRANCH_PREFIX, SYNC_VARIABLE
from gitmemory.core.git.commits import list_commits
from gitmemory.core.git.refs import list_refs, move_ref, read_reflog
from gitmemory.core.git.repository import WITHOUT_HOOKS, Repository, extract_error_line
from gitmemory.core.text.patterns import regex

_LEASE_REF = "refs/gitmemory/lease"
_TIMEOUT_SECONDS = 120.0
_MAX_SERVER_MESSAGE_CHARS = 500
_MAX_REFLOG_ENTRIES = 50  # enough for the fetches and pushes that others make in this clone between two runs

# What git prints when a push fails only because someone else changed the ref first.
_RACE_MESSAGES = (b"[rejected]", b"cannot lock ref", b"failed to update ref", b"incorrect old value", b"already exists")
_LISTED_COMMIT = regex(r"(?m)^([0-9a-f]+)\t")  # the id in "1a2b3c\trefs/heads/main", from `git ls-remote`
_SERVER_MESSAGE = regex(r"(?m)^remote: ?(.*)")  # "remote: This branch is protected."
_REJECTION_REASON = regex(r"\[remote rejected\] (\(.*\))")  # "[remote rejected] (pre-receive hook declined)"


class RemoteError(RepositoryError):
    """The remote cannot be reached, or it refused the request."""


class Remote:
    """One branch of one remote, and the local branch that syncs with it."""

    def __init__(self, repository: Repository, name: str, home: str, branch: str) -> None:
        self.repository = repository
        self.name = name  # such as "origin"
        self.home = home  # the local branch, such as "refs/heads/main"
        self.branch = branch  # the branch on the remote, in the same form

        short_name = f"{name}/{branch.removeprefix('refs/heads/')}"
        self.tracking_ref = f"refs/remotes/{short_name}"
        self.rescued_prefix = f"refs/remotes/{name}/{RESCUED_BRANCH_PREFIX}/"  # the prefix of the rescued branches
        self._last_synced_ref = f"refs/gitmemory/agreed/{short_name}"
        self._has_passed_pre_push_hook = False

        # If a repository contains several memories, each has its own lease.
        self.lease_ref = _LEASE_REF
        if repository.root.folder:
            self.lease_ref += "-" + repository.root.folder.encode(errors="replace").hex()

    @classmethod
    def for_branch(cls, repository: Repository, name: str, home: str | None) -> Remote | None:
        """Return the Remote for the local branch `home`, or None if there is no such remote or no branch."""
        if not (home and name and repository.get_config(f"remote.{name}.url")):
            return None

        section = f"branch.{home.removeprefix('refs/heads/')}"
        upstream = None
        if repository.get_config(f"{section}.remote") == name:
            upstream = repository.get_config(f"{section}.merge")

        # A branch may sync with an upstream of another name. But if a local branch has that name too, then this
        # branch was only started from it.
        if upstream and upstream != home and not repository.find_commit(upstream):
            return cls(repository, name, home, branch=upstream)
        return cls(repository, name, home, branch=home)

    def fetch(self) -> str | None:
        """Fetch the branch and the rescued branches. Return the branch's tip, or None if the remote lacks it."""
        if not self.repository.find_commit(self._last_synced_ref):
            last_synced = self._guess_last_synced_commit()
            if last_synced:
                self.mark_synced(last_synced)

        rescued_refspec = f"+refs/heads/{RESCUED_BRANCH_PREFIX}/*:{self.rescued_prefix}*"
        return self._fetch_ref(self.branch, self.tracking_ref, rescued_refspec)

    def list_known_tips(self) -> set[str]:
        """Return commits that the remote branch is known to have pointed to."""
        tips = [entry.commit for entry in read_reflog(self.repository, self.tracking_ref, _MAX_REFLOG_ENTRIES)]
        # The reflog can expire, which is why gitmemory also keeps a ref of its own.
        refs = [self.repository.find_commit(self._last_synced_ref), self.repository.find_commit(self.tracking_ref)]
        return {commit for commit in (*refs, *tips) if commit}

    def mark_synced(self, commit: str) -> None:
        """Record that the remote has this commit, and that the local branch has nothing that the remote dropped."""
        move_ref(self.repository, self._last_synced_ref, commit)

    def is_branch_local_only(self) -> bool:
        """Return whether the branch seems to be local on purpose: other local branches were pushed, but it was not."""
        prefix = f"refs/remotes/{self.name}/"
        tracking_refs = list_refs(self.repository, prefix)
        local_names = [ref.removeprefix("refs/heads/") for ref in list_refs(self.repository, "refs/heads/")]
        is_any_branch_pushed = any(prefix + name in tracking_refs for name in local_names)
        return is_any_branch_pushed and self.tracking_ref not in tracking_refs

    def push(self, commit: str, expected_tip: str) -> bool:
        """Push a descendant of `expected_tip`. Return False if the remote branch has moved, even backwards."""
        options = ["--porcelain", "--no-follow-tags", f"--force-with-lease={self.branch}:{expected_tip}"]
        if self._has_passed_pre_push_hook:
            # A retry adds only a merge commit. Running the hook again would give others more time to push first.
            options.append("--no-verify")

        result = self._run_git("push", *options, "--end-of-options", self.name, f"{commit}:{self.branch}")
        if b"[remote rejected]" in result.stdout:
            self._has_passed_pre_push_hook = True  # the push got as far as the server
        return self._check_push(result)

    def push_rescued(self, commit: str, run: str) -> None:
        """Push a commit to the rescued branch of a run."""
        options = ("--porcelain", "--no-follow-tags", "--force", "--end-of-options")
        result = self._run_git("push", *options, self.name, f"{commit}:refs/heads/{RESCUED_BRANCH_PREFIX}/{run}")
        if result.returncode:
            raise RemoteError(f"cannot push to {self.name}: {_explain_failed_push(result)}")
        move_ref(self.repository, self.rescued_prefix + run, commit)

    def fetch_lease(self) -> tuple[str, str] | None:
        """Fetch the lease, and return the id and the message of its commit. Return None if nobody holds it."""
        commit_id = self._fetch_ref(self.lease_ref, f"refs/gitmemory/seen/{self.name}")
        if not commit_id:
            return None
        return commit_id, list_commits(self.repository, "-1", commit_id)[0].message

    def swap_lease(self, old: str, new: str) -> bool:
        """Change the lease from commit `old` to `new`, where "" means no lease. Return False if it was not `old`."""
        options = (
            "--porcelain",
            "--no-verify",
            "--no-follow-tags",
            f"--force-with-lease={self.lease_ref}:{old}",
            "--end-of-options",
        )
        result = self._run_git("push", *options, self.name, f"{new}:{self.lease_ref}")
        return self._check_push(result)

    def _guess_last_synced_commit(self) -> str | None:
        """Return the last local commit that the remote was seen to have, for when no run has recorded one yet."""
        fork_point = self.repository.git_or_none("merge-base", "--fork-point", self.tracking_ref, self.home)
        return fork_point or self.repository.find_commit(self.tracking_ref)

    def _fetch_ref(self, remote_ref: str, local_ref: str, *extra_refspecs: str) -> str | None:
        """Fetch `remote_ref` into `local_ref`, and return its commit. Return None if the remote does not have it."""
        options = ["--quiet", "--no-tags", "--no-auto-gc", "--no-write-fetch-head"]
        if extra_refspecs:
            options.append("--prune")

        refspecs = (f"+{remote_ref}:{local_ref}", *extra_refspecs)
        result = self._run_git(*WITHOUT_HOOKS, "fetch", *options, "--end-of-options", self.name, *refspecs)
        if result.returncode == 0:
            return self.repository.find_commit(local_ref)
        if b"couldn't find remote ref" in result.stderr:
            return None
        raise RemoteError(f"cannot fetch from {self.name}: {extract_error_line(result)}")

    def _run_git(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        return self.repository.run_git(*arguments, env={SYNC_VARIABLE: "1"}, timeout=_TIMEOUT_SECONDS)

    def _check_push(self, result: subprocess.CompletedProcess[bytes]) -> bool:
        """Return True if a push succeeded, and False if someone else pushed first. Raise for any other failure."""
        if result.returncode == 0:
            return True

        # A server's hook or rule may decline a push with any words at all, including those of a race.
        is_declined = b"declined" in result.stdout
        output = result.stdout + result.stderr
        if not is_declined and any(message in output for message in _RACE_MESSAGES):
            return False
        raise RemoteError(f"cannot push to {self.name}: {_explain_failed_push(result)}")


def list_remote_branch_tips(repository: Repository, name: str) -> list[str]:
    """Ask a remote for the tips of all its branches. Return an empty list if it cannot be reached."""
    result = repository.run_git("ls-remote", "--heads", "--end-of-options", name, timeout=_TIMEOUT_SECONDS)
    return _LISTED_COMMIT.findall(result.stdout.decode(errors="replace"))


def _explain_failed_push(result: subprocess.CompletedProcess[bytes]) -> str:
    """Return why a push failed, preferring the message of a gitmemory hook or of the server."""
    output = (result.stdout + result.stderr).decode(errors="replace")
    for line in output.splitlines():
        if ": error[" in line:  # a finding from a gitmemory hook
            return line.strip()

    server_words = " ".join(_SERVER_MESSAGE.findall(output)).split()
    explanation = " ".join(server_words)[:_MAX_SERVER_MESSAGE_CHARS]
    if rejection := _REJECTION_REASON.search(output):
        explanation += f" {rejection[1]}"
    if explanation:
        return explanation.strip()

    git_error = extract_error_line(result)
    if git_error.startswith("failed to push some refs"):
        # Do not quote the hook. It may be a secret scanner that prints the secret it found.
        return "a pre-push hook of this clone refused it"
    return git_error
