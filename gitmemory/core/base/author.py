"""Who made a change. The core knows no more of runs than this. Imports little, as every hook starts here."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gitmemory.core.base import names
from gitmemory.core.text.trailers import trailers

GET_A_VERIFIER = "install git 2.34 and OpenSSH's ssh-keygen 8.2, or newer ones."


class Author(NamedTuple):
    """Who made a change, as the environment or the commit's trailers say. Only a `Signature` proves that."""

    is_agent: bool = False  # one that works unattended, and so does not speak for the owner
    run: str = ""  # the id of the agent's run
    read: str = ""  # the commit that the agent started from
    root: str = ""  # the folder of the agent's memory, unless that is the top
    is_runner: bool = False  # the runner itself started this hook, and has already checked what it sends

    @property
    def trailers(self) -> dict[str, str]:
        """The trailers that name this author in a commit. The owner's are empty."""
        return {names.RUN_TRAILER: self.run, names.READ_TRAILER: self.read, names.ROOT_TRAILER: self.root}


OWNER = Author()
ANY_AGENT = Author(is_agent=True)  # for a change that must not get the owner's rights, whoever made it


class Signature(NamedTuple):
    """What is known of who signed a commit."""

    is_owners: bool
    obstacle: str = ""  # why it has a signature that this machine cannot check


def author_of(message: str) -> Author:
    """Return the author that a commit message names."""
    runs = trailers(message, names.RUN_TRAILER)
    if not runs:
        return OWNER
    read = next(iter(trailers(message, names.READ_TRAILER)), "")
    root = "".join(trailers(message, names.ROOT_TRAILER))
    return Author(is_agent=True, run=runs[0], read=read, root=root)


def current_author(git_dir: Path) -> Author:
    """Return the author of what this process does in a work tree. An open session comes before the variables."""
    author = author_in_environment()
    fields = _open_session(git_dir)
    if not fields:
        return author
    run, read, _, root = fields
    return author._replace(is_agent=True, run=run, read=read, root=root)


def author_in_environment() -> Author:
    """Return the author that the runner's variables name."""
    run = os.environ.get(names.RUN_VARIABLE, "")
    return Author(
        is_agent=bool(run),
        run=run,
        read=os.environ.get(names.READ_VARIABLE, ""),
        root=os.environ.get(names.ROOT_VARIABLE, ""),
        is_runner=bool(os.environ.get(names.SYNC_VARIABLE)),
    )


def _open_session(git_dir: Path) -> list[str]:
    """Return the fields of the session that this process or an ancestor has open, or none.

    A file that nobody has locked is a dead session's, whose process id could now be anyone's.
    """
    with suppress(OSError), (git_dir / names.SESSION).open("rb") as file:
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            pid, *fields = os.fsdecode(file.read()).split("\0")
            if int(pid) == os.getpid() or int(pid) in _ancestors():
                return fields
    return []


def _ancestors() -> list[int]:
    import psutil

    with suppress(psutil.Error):
        return [parent.pid for parent in psutil.Process().parents()]
    return []
