"""Locate the folder in which Claude Code keeps its settings, transcripts and auto memories."""

from __future__ import annotations

import os
from pathlib import Path

HISTORIES_FOLDER = "gitmemory"  # in Claude Code's home folder; our plugin keeps the auto memories' histories there
PROJECTS_FOLDER = "projects"  # in Claude Code's home folder; it has each project's transcripts and auto memory


def get_claude_home() -> Path:
    folder = os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude"
    return Path(folder).expanduser().resolve()
