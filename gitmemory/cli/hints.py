"""Making a hook's hints run in the user's shell, where `gitmemory` may not be on PATH."""

from __future__ import annotations

import os
import shlex
import shutil
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gitmemory.core.base.interpreter import python_command
from gitmemory.core.base.model import Finding


def runnable(hint: str) -> str:
    """Return the hint with each `gitmemory ...` command in a form that the user can run."""
    if "`gitmemory " not in hint or shutil.which("gitmemory", path=_users_path()):
        return hint
    return hint.replace("`gitmemory ", f"`{shlex.join(python_command('gitmemory'))} ")


def with_runnable_help(findings: Sequence[Finding]) -> list[Finding]:
    return [replace(finding, help=runnable(finding.help)) for finding in findings]


def _users_path() -> str:
    """Return PATH without the environment that pre-commit or prek made for the hook, and put first."""
    folders = os.get_exec_path()
    if os.environ.get("PRE_COMMIT") and Path(folders[0]) == Path(sys.executable).parent:
        folders = folders[1:]
    return os.pathsep.join(folders)
