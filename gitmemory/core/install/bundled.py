"""The templates and hook shims that ship with the package, and the command by which a hook calls it."""

from __future__ import annotations

import shlex
from pathlib import Path

from gitmemory.core.base.interpreter import python_command

PACKAGE = Path(__file__).resolve().parents[2]
HOOK_MODULE = "gitmemory.cli.hook"


def bundled(name: str) -> str:
    """A wheel holds these inside the package; a checkout, beside it."""
    inside = PACKAGE / name
    return (inside if inside.exists() else PACKAGE.parent / name).read_text(encoding="utf-8")


def hook_command(name: str) -> str:
    """The command names the interpreter by its path, since another package on PATH is also called git-memory."""
    return shlex.join([*python_command(HOOK_MODULE), name])
