"""Find the default branch of this repository, or of one of its remotes."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from gitmemory.core.git.repository import Repository
from gitmemory.core.text.patterns import regex

COMMON_DEFAULT_BRANCHES = ("refs/heads/main", "refs/heads/master")

_BRANCH_PREFIX = "refs/heads/"
_REMOTE_TIMEOUT_SECONDS = 20.0
_NO_PROMPTS_ENV = {"SSH_ASKPASS": "false", "SSH_ASKPASS_REQUIRE": "force", "GCM_INTERACTIVE": "never"}

# Matches "ref: refs/heads/main\tHEAD\n9fceb02...\tHEAD" in the output of `git ls-remote --symref`.
_REMOTE_HEAD = regex(r"(?m)^ref: (\S+)\tHEAD\n(\w+)\tHEAD$")


class Branch(NamedTuple):
    ref: str  # its name in the repository that it belongs to, such as "refs/heads/main"
    tip: str  # its last commit, or "" if this repository does not have that commit


def find_server_default_branch(repository: Repository) -> Branch | None:
    """Return a server repository's default branch: the one that HEAD names or, if that is empty, main or master."""
    ref = repository.branch()
    if ref:
        tip = repository.find_commit(ref)
        if tip:
            return Branch(ref, tip)
    return find_main_or_master(repository, _BRANCH_PREFIX)


def find_remote_default_branch(repository: Repository, remote: str, may_contact_remote: bool = True) -> Branch | None:
    """Return a remote's default branch.

    Use refs/remotes/REMOTE/HEAD if this clone has it. Otherwise contact the remote, if that is allowed. As a last
    resort, use main or master.
    """
    tracking_prefix = f"refs/remotes/{remote}/"
    tracking_ref = repository.git_or_none("symbolic-ref", "--quiet", f"{tracking_prefix}HEAD")
    if tracking_ref:
        tip = repository.find_commit(tracking_ref)
        if tip:
            branch_name = tracking_ref.removeprefix(tracking_prefix)
            return Branch(_BRANCH_PREFIX + branch_name, tip)

    if may_contact_remote:
        remote_head = _REMOTE_HEAD.search(_ls_remote(repository, remote, "HEAD") or "")
        if remote_head:
            ref, remote_tip = remote_head.groups()
            tip = repository.find_commit(remote_tip) or read_tracking_tip(repository, remote, ref)
            return Branch(ref, tip)

    return find_main_or_master(repository, tracking_prefix)


def find_main_or_master(repository: Repository, prefix: str) -> Branch | None:
    """Return main or else master, looking under a prefix such as "refs/heads/" or "refs/remotes/origin/"."""
    for ref in COMMON_DEFAULT_BRANCHES:
        branch_name = ref.removeprefix(_BRANCH_PREFIX)
        tip = repository.find_commit(prefix + branch_name)
        if tip:
            return Branch(ref, tip)
    return None


def read_tracking_tip(repository: Repository, remote: str, ref: str) -> str:
    """Return the commit that a remote's branch was at when this clone last fetched or pushed it, or ""."""
    branch_name = ref.removeprefix(_BRANCH_PREFIX)
    return repository.find_commit(f"refs/remotes/{remote}/{branch_name}") or ""


def query_remote_tip(repository: Repository, remote: str, ref: str) -> str | None:
    """Ask a remote for the commit of a ref. Return "" if it has no such ref, and None if it does not answer."""
    output = _ls_remote(repository, remote, ref)
    if output is None:
        return None
    row = re.search(rf"(?m)^(\w+)\t{re.escape(ref)}$", output)  # "COMMIT<tab>REF"
    return row[1] if row else ""


def _ls_remote(repository: Repository, remote: str, ref: str) -> str | None:
    arguments = ("ls-remote", "--symref", "--end-of-options", remote, ref)
    result = repository.run_git(*arguments, env=_NO_PROMPTS_ENV, timeout=_REMOTE_TIMEOUT_SECONDS)
    if result.returncode != 0:
        return None
    return os.fsdecode(result.stdout)
