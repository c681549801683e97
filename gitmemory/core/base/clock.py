"""The current date and time. Every other module must get them from here, which a ruff rule enforces.

Tests pin the date by setting an offset. The offset is an environment variable, so that hooks and agents inherit it.
"""

from __future__ import annotations

import os
import time
from datetime import UTC, date, datetime
from pathlib import Path

OFFSET_VARIABLE = "GITMEMORY_CLOCK_OFFSET"  # whole seconds that are added to the system time


def seconds() -> float:
    """Return the current time, in seconds since 1970."""
    return apply_offset(time.time())


def nanoseconds() -> int:
    """Return the system time in nanoseconds, without the offset. It is used in file names that must sort by age."""
    return time.time_ns()


def now() -> datetime:
    """Return the current time in the local time zone."""
    return datetime.fromtimestamp(seconds(), UTC).astimezone()


def today() -> date:
    return now().date()


def modification_time(file: Path) -> float:
    """Return when a file was last written (its mtime), in seconds since 1970."""
    return apply_offset(file.stat().st_mtime)


def change_time(status: os.stat_result) -> float:
    """Return when a file last changed in any way (its ctime), in seconds since 1970. No tool can set this time."""
    return apply_offset(status.st_ctime)


def apply_offset(system_seconds: float) -> float:
    """Add the tests' offset, if one is set, to a time that came from the operating system."""
    offset = os.environ.get(OFFSET_VARIABLE, "")
    if not offset.removeprefix("-").isdecimal():
        return system_seconds
    return system_seconds + int(offset)
