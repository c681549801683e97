"""The hooks that git would run here: files in the hooks folder and, from git 2.54, commands in its config."""

from __future__ import annotations

import os

from gitmemory.core.git.repository import Repository


def configured_events(repository: Repository) -> set[str]:
    rows = repository.maybe("config", "-z", "--get-regexp", r"^hook\..*\.event$") or ""
    return {row.partition("\n")[2] for row in rows.split("\0") if row}


def configured_hooks(repository: Repository, event: str) -> dict[str, str]:
    """The commands that the config has for an event, by name. An older git runs none, and lists none."""
    if event not in configured_events(repository):
        return {}
    names = (repository.maybe("hook", "list", "-z", event) or "").split("\0")
    commands = {name: repository.setting(f"hook.{name}.command") for name in names if name}
    return {name: command for name, command in commands.items() if command}


def hook_command(repository: Repository, event: str) -> list[str]:
    """What runs all of an event's hooks; empty if it has none."""
    if configured_hooks(repository, event):
        return ["git", "hook", "run", event]
    file = repository.hooks_dir / event
    if repository.are_hooks_off or not file.is_file() or not os.access(file, os.X_OK):
        return []
    return ["/bin/sh", "-c", '"$0"', str(file)]  # as git does, this takes a script that has no #! line too
