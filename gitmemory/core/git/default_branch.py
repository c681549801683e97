"""Which branch is the default one: of this repository, or of one of its remotes."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from gitmemory.core.git.repository import Repository

USUAL_DEFAULTS = ("refs/heads/main", "refs/heads/master")
_HEADS = "refs/heads/"
_TIMEOUT = 20.0
_WITHOUT_PROMPTS = {"SSH_ASKPASS": "false", "SSH_ASKPASS_REQUIRE": "force", "GCM_INTERACTIVE": "never"}


class Branch(NamedTuple):
    ref: str  # as its own repository names it
    tip: str  # "" if this repository lacks the commit


def servers_default(repository: Repository) -> Branch | None:
    """Return the branch that HEAD names or, if that has no commit, main or master."""
    ref = repository.branch()
    if ref and (tip := repository.find(ref)):
        return Branch(ref, tip)
    return usual_default(repository, _HEADS)


def remotes_default(repository: Repository, remote: str, may_ask: bool = True) -> Branch | None:
    """Return a remote's default branch: as this clone has noted it, else as the remote says, else main or master."""
    prefix = f"refs/remotes/{remote}/"
    noted = repository.maybe("symbolic-ref", "--quiet", f"{prefix}HEAD")
    if noted and (tip := repository.find(noted)):
        return Branch(_HEADS + noted.removeprefix(prefix), tip)
    listing = _ask(repository, remote, "HEAD") if may_ask else None
    if found := re.search(r"(?m)^ref: (\S+)\tHEAD\n(\w+)\tHEAD$", listing or ""):
        ref, listed_tip = found.groups()
        return Branch(ref, repository.find(listed_tip) or last_seen(repository, remote, ref))
    return usual_default(repository, prefix)


def usual_default(repository: Repository, prefix: str) -> Branch | None:
    """Return main or master, among the branches under this prefix."""
    for ref in USUAL_DEFAULTS:
        if tip := repository.find(prefix + ref.removeprefix(_HEADS)):
            return Branch(ref, tip)
    return None


def last_seen(repository: Repository, remote: str, ref: str) -> str:
    """Return the commit at which this clone last saw a remote's branch, or ""."""
    return repository.find(f"refs/remotes/{remote}/{ref.removeprefix(_HEADS)}") or ""


def current_tip(repository: Repository, remote: str, ref: str) -> str | None:
    """Ask a remote for a ref's commit. Return "" if it has no such ref, and None if it does not answer."""
    listing = _ask(repository, remote, ref)
    if listing is None:
        return None
    return "".join(re.findall(rf"(?m)^(\w+)\t{re.escape(ref)}$", listing))


def _ask(repository: Repository, remote: str, ref: str) -> str | None:
    arguments = ("ls-remote", "--symref", "--end-of-options", remote, ref)
    done = repository.attempt(*arguments, env=_WITHOUT_PROMPTS, timeout=_TIMEOUT)
    return None if done.returncode else os.fsdecode(done.stdout)
