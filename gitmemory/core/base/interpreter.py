"""Starting our own Python, so that variables which were set for another Python do not break it."""

from __future__ import annotations

import sys


def python_command(module: str) -> list[str]:
    """Return the command that runs an installed module, whatever the current folder and PYTHON* variables are."""
    return [sys.executable, "-E", "-P", "-m", module]


def second_process_command(module: str) -> list[str]:
    """Return the command that runs a module with the same imports as this process has."""
    if sys.flags.ignore_environment:
        return python_command(module)
    return [sys.executable, "-P", "-m", module]
