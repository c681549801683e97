"""The one clock. No other module reads the date, and ruff holds them to that.

The tests pin the date by setting an offset. It is a variable, so that it reaches hooks and agents too.
"""

from __future__ import annotations

import os
import time
from datetime import UTC, date, datetime
from pathlib import Path

OFFSET_VARIABLE = "GITMEMORY_CLOCK_OFFSET"  # whole seconds that are added to the machine's time


def seconds() -> float:
    """Return the time, in seconds since 1970."""
    return from_machine(time.time())


def nanoseconds() -> int:
    """Return a number that puts the files named after it in order."""
    return time.time_ns()


def now() -> datetime:
    """Return the time in the local zone."""
    return datetime.fromtimestamp(seconds(), UTC).astimezone()


def today() -> date:
    return now().date()


def modified(file: Path) -> float:
    """Return when a file was last written, in seconds since 1970."""
    return from_machine(file.stat().st_mtime)


def changed(status: os.stat_result) -> float:
    """Return when a file last changed in any way, in seconds since 1970. No tool can set this time."""
    return from_machine(status.st_ctime)


def from_machine(machine_seconds: float) -> float:
    """Convert a time that the operating system gave to this clock."""
    offset = os.environ.get(OFFSET_VARIABLE, "")
    if not offset.removeprefix("-").isdecimal():
        return machine_seconds
    return machine_seconds + int(offset)
