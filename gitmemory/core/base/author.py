"""The run that a process is in, as its runner told it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from gitmemory.core.base.names import (
    DELIVERY_VARIABLE,
    READ_TRAILER,
    READ_VARIABLE,
    ROOT_TRAILER,
    ROOT_VARIABLE,
    RUN_TRAILER,
    RUN_VARIABLE,
    SESSION,
)

_VARIABLES = (RUN_VARIABLE, READ_VARIABLE, DELIVERY_VARIABLE, ROOT_VARIABLE)  # in the order of the fields


class RunContext(NamedTuple):
    """Every field is empty outside a run."""

    run: str = ""
    read: str = ""  # the commit that the run started from
    delivery: str = ""
    root: str = ""  # its folder, unless that is the top

    @classmethod
    def inherited(cls, git_dir: Path) -> RunContext:
        """From a session that this process or an ancestor has open in that work tree, or else from the variables."""
        return _of_session(git_dir) or cls(*(os.environ.get(name, "") for name in _VARIABLES))

    @property
    def is_in_run(self) -> bool:
        return bool(self.run)

    @property
    def environment(self) -> dict[str, str]:
        """What passes it on to another process."""
        return dict(zip(_VARIABLES, self, strict=True))

    @property
    def trailers(self) -> dict[str, str]:
        """What a commit must say of the run that made it."""
        return {RUN_TRAILER: self.run, READ_TRAILER: self.read, ROOT_TRAILER: self.root}


@contextmanager
def shared_with_children(context: RunContext, git_dir: Path) -> Iterator[None]:
    """Put this process and its children in a run. Variables will not do: one program may serve several memories."""
    import fcntl

    with (git_dir / SESSION).open("wb") as file:
        file.write(os.fsencode("\0".join([str(os.getpid()), *context])))
        file.flush()
        fcntl.flock(file, fcntl.LOCK_EX)
        try:
            yield
        finally:
            fcntl.flock(file, fcntl.LOCK_UN)  # a forked child may still have the file open


def _of_session(git_dir: Path) -> RunContext | None:
    """A file that nobody has locked is a dead session's, whose process id could now be anyone's."""
    with suppress(OSError), (git_dir / SESSION).open("rb") as file:
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            pid, *fields = os.fsdecode(file.read()).split("\0")
            if int(pid) == os.getpid() or int(pid) in _ancestors():
                return RunContext(*fields)
    return None


def _ancestors() -> list[int]:
    import psutil

    with suppress(psutil.Error):
        return [parent.pid for parent in psutil.Process().parents()]
    return []
