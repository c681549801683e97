"""Find the hooks that git would run: files in the hooks folder and, since git 2.54, commands in git's config."""

from __future__ import annotations

import os

from gitmemory.core.git.repository import Repository, split_nul


def configured_events(repository: Repository) -> set[str]:
    """Return the events, such as "pre-commit", for which git's config defines a hook."""
    output = repository.git_or_none("config", "-z", "--get-regexp", r"^hook\..*\.event$") or ""
    return {row.partition("\n")[2] for row in split_nul(output)}  # each row is "KEY\nVALUE"


def configured_hooks(repository: Repository, event: str) -> dict[str, str]:
    """Return the command of each hook that git's config defines for an event, by the hook's name.

    The result is empty before git 2.54, which neither lists nor runs such hooks.
    """
    if event not in configured_events(repository):
        return {}

    hook_names = split_nul(repository.git_or_none("hook", "list", "-z", event) or "")
    commands = {}
    for name in hook_names:
        command = repository.get_config(f"hook.{name}.command")
        if command:
            commands[name] = command
    return commands


def hook_command(repository: Repository, event: str) -> list[str]:
    """Return a command that runs all the hooks for an event, or [] if the event has none."""
    if configured_hooks(repository, event):
        return ["git", "hook", "run", event]

    hook_file = repository.hooks_dir / event
    if repository.are_hooks_off or not hook_file.is_file() or not os.access(hook_file, os.X_OK):
        return []
    # Go through the shell so that a script without a #! line works, as it does when git runs it.
    return ["/bin/sh", "-c", '"$0"', str(hook_file)]
