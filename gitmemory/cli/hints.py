"""Rewrite the commands that a hook suggests, so that they work even if `gitmemory` is not on the user's PATH."""

from __future__ import annotations

import os
import shlex
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gitmemory.core.base.interpreter import python_command
from gitmemory.core.base.model import Finding


def make_runnable(hint: str) -> str:
    """Return the hint with each `gitmemory ...` command run through Python, if `gitmemory` is not on PATH."""
    import shutil  # imported late, since most commits get no hint

    if "`gitmemory " not in hint or shutil.which("gitmemory", path=_get_user_path()):
        return hint
    command = shlex.join(python_command("gitmemory"))
    return hint.replace("`gitmemory ", f"`{command} ")


def with_runnable_help(findings: Sequence[Finding]) -> list[Finding]:
    """Return the findings with `make_runnable` applied to the help text of each."""
    return [replace(finding, help=make_runnable(finding.help)) for finding in findings]


def _get_user_path() -> str:
    """Return PATH as it is in the user's shell. pre-commit and prek put the hook's own environment in front of it."""
    folders = os.get_exec_path()
    if os.environ.get("PRE_COMMIT") and Path(folders[0]) == Path(sys.executable).parent:
        folders = folders[1:]
    return os.pathsep.join(folders)
