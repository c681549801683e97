"""Work out who made a change: the repository's owner, or an agent during an unattended run.

This is all that the core knows about runs. Every git hook imports this module, so it imports little.
"""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gitmemory.core.base import names
from gitmemory.core.text.trailers import read_trailer_values

# The advice for a machine that cannot verify SSH signatures.
INSTALL_VERIFIER_ADVICE = "install git 2.34 and OpenSSH's ssh-keygen 8.2, or newer ones."


class Author(NamedTuple):
    """Who made a change, according to the environment or the commit's trailers. Only a signature can prove it."""

    is_agent: bool = False  # true for an unattended agent, which does not have the owner's rights
    run: str = ""  # the id of the agent's run
    start_commit: str = ""  # the commit that the agent started from
    root: str = ""  # the folder of the agent's memory; "" for the top of the repository
    is_runner: bool = False  # true in a hook that the runner started, having already checked what it sends

    @property
    def trailers(self) -> dict[str, str]:
        """The commit trailers that identify this author. For the owner, all the values are empty."""
        return {names.RUN_TRAILER: self.run, names.READ_TRAILER: self.start_commit, names.ROOT_TRAILER: self.root}


OWNER = Author()
ANY_AGENT = Author(is_agent=True)  # for a change that must not get the owner's rights, whoever made it


class Signature(NamedTuple):
    """The result of checking a commit's signature against the owner's keys."""

    is_by_owner: bool
    verification_error: str = ""  # set if the commit is signed but this machine cannot verify signatures, and says why


def author_from_message(message: str) -> Author:
    """Return the author that the trailers of a commit message identify."""
    runs = read_trailer_values(message, names.RUN_TRAILER)
    if not runs:
        return OWNER

    start_commits = read_trailer_values(message, names.READ_TRAILER)
    start_commit = start_commits[0] if start_commits else ""
    root = "".join(read_trailer_values(message, names.ROOT_TRAILER))
    return Author(is_agent=True, run=runs[0], start_commit=start_commit, root=root)


def current_author(git_dir: Path) -> Author:
    """Return the author of the changes that this process makes. An open session overrides the environment."""
    author = author_in_environment()
    session_fields = _read_open_session(git_dir)
    if not session_fields:
        return author

    run, start_commit, _, root = session_fields
    return Author(is_agent=True, run=run, start_commit=start_commit, root=root, is_runner=author.is_runner)


def author_in_environment() -> Author:
    """Return the author that the runner's environment variables identify."""
    run = os.environ.get(names.RUN_VARIABLE, "")
    return Author(
        is_agent=bool(run),
        run=run,
        start_commit=os.environ.get(names.READ_VARIABLE, ""),
        root=os.environ.get(names.ROOT_VARIABLE, ""),
        is_runner=bool(os.environ.get(names.SYNC_VARIABLE)),
    )


def _read_open_session(git_dir: Path) -> list[str]:
    """Return the fields of the session file, if this process or an ancestor opened the session. Otherwise return [].

    A live session holds a lock on the file. An unlocked file is left over from a dead session, and is ignored because
    its process id may have been reused.
    """
    with suppress(OSError), (git_dir / names.SESSION_FILE).open("rb") as file:
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            pid, *fields = os.fsdecode(file.read()).split("\0")
            if int(pid) == os.getpid() or int(pid) in _ancestor_pids():
                return fields
    return []


def _ancestor_pids() -> list[int]:
    import psutil

    try:
        return [parent.pid for parent in psutil.Process().parents()]
    except psutil.Error:
        return []
