"""List the processes that started this one."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Process(NamedTuple):
    name: str
    command_line: list[str]


def iter_ancestors() -> Iterator[Process]:
    """Yield the parent process, then its parent, and so on, for as long as they can be read."""
    if sys.platform == "linux":
        return _read_from_proc()  # importing psutil would take a tenth of the commit hook's time
    return _read_with_psutil()


def _read_from_proc() -> Iterator[Process]:
    pid = os.getppid()
    with suppress(OSError):
        while pid:
            status = os.fsdecode(Path(f"/proc/{pid}/stat").read_bytes())  # "PID (NAME) STATE PARENT ..."
            pid_and_name, _, later_fields = status.rpartition(")")
            arguments = os.fsdecode(Path(f"/proc/{pid}/cmdline").read_bytes())
            yield Process(pid_and_name.partition("(")[2], arguments.removesuffix("\0").split("\0"))
            pid = int(later_fields.split()[1])


def _read_with_psutil() -> Iterator[Process]:
    import psutil

    with suppress(psutil.Error):
        process = psutil.Process().parent()
        while process:
            command_line = []
            with suppress(psutil.AccessDenied):  # it belongs to another user, but its parent may not
                command_line = process.cmdline()
            yield Process(process.name(), command_line)
            process = process.parent()
