"""Decide which of an agent's changes need the owner's approval.

An agent must not loosen its own limits. So it may not, on its own, change the gitmemory config, a client's
permissions, git's hooks, a script that the config runs, or a CI workflow that runs gitmemory. Some changes to
schedules need approval too.
"""

from __future__ import annotations

import os
from collections.abc import Collection
from pathlib import PurePosixPath

from gitmemory.agent import clients
from gitmemory.agent.clients.client import Client
from gitmemory.agent.schedules.editing import find_reason_for_approval
from gitmemory.core.base.globs import matches_glob
from gitmemory.core.base.root import roots_from_config_paths
from gitmemory.core.git.snapshots import CommitSnapshot, Snapshot
from gitmemory.core.store.store import Store

_HOOK_CONFIG_GLOBS = (".pre-commit-config.yaml", ".pre-commit-config.yml", "prek.toml", "lefthook.yml", ".husky/*")
_WORKFLOW_GLOBS = (".github/workflows/*", ".gitlab-ci.yml")
_INTERPRETERS = ("sh", "bash", "python", "python3", "node")


def find_changes_needing_approval(
    store: Store, before: CommitSnapshot, after: Snapshot, changed_paths: Collection[str]
) -> dict[str, str]:
    """Return the changed paths that need approval, each with a reason such as "it is part of git's hooks".

    Nothing needs approval until the config has been committed.
    """
    root = store.root
    if not before.is_file(root.config_path):
        return {}
    layout = store.layout_of(before)

    reasons = {}
    for path in changed_paths:
        if path.startswith(f"{root.schedules_folder}/") and (reason := find_reason_for_approval(before, after, path)):
            reasons[path] = reason

    project_paths = [path for path in changed_paths if not root.is_managed_path(path) and not layout.role_of(path)]
    if not project_paths:
        return reasons

    scripts = _files_used_by_commands(store, before)
    hook_folders = _hook_folders(store)
    for path in project_paths:
        if roots_from_config_paths(
            [path]
        ):  # any config counts, since a new one would take its folder out of this memory
            reasons[path] = "it sets the agent's limits"
        elif client := _client_configured_by(store, path):
            reasons[path] = f"it says what {client.title} may do"
        elif path in scripts:
            reasons[path] = "a command in the config uses it"
        elif path.startswith(hook_folders) or _is_existing_hook_config(path, before):
            reasons[path] = "it is part of git's hooks"
        elif _is_gitmemory_workflow(path, before, after):
            reasons[path] = "it is a workflow that runs gitmemory"
    return reasons


def _client_configured_by(store: Store, path: str) -> Client | None:
    """Return the agent client that reads its settings from this file, if there is one."""
    # A client looks for its settings in the memory's folder, and also in the folders above it.
    path_in_memory_folder = store.root.relative_path(path)
    for client in clients.CLIENTS.values():
        if client.is_settings_file(path) or client.is_settings_file(path_in_memory_folder):
            return client
    return None


def _files_used_by_commands(store: Store, snapshot: CommitSnapshot) -> set[str]:
    """Return the committed files that the config's commands run, or that they pass to an agent client."""
    config = store.last_valid_config(snapshot)
    commands = [*config.checks.values(), *config.deliveries.values()]
    if config.summarizer:
        commands.append(config.summarizer)
    command_lines = [config.run.command] + [command.command for command in commands]

    paths = set()
    for command_line in command_lines:
        for word in _words_that_may_name_files(command_line):
            name = word.rpartition("=")[2]  # "--settings=agent.json" names agent.json
            path = os.path.normpath(PurePosixPath(store.root.folder, name))
            if not path.startswith("/") and snapshot.is_file(path):
                paths.add(path)
    return paths


def _words_that_may_name_files(command_line: str) -> list[str]:
    words = clients.split_command(command_line)
    program = PurePosixPath(clients.get_program(command_line)).name
    if clients.find_client_started_by(command_line):
        return words  # any option of an agent client may name a settings file
    if program in _INTERPRETERS:
        return words[:2]  # the interpreter and its script
    return words[:1]


def _hook_folders(store: Store) -> tuple[str, ...]:
    """Return the core.hooksPath folders that are inside the work tree, each with a trailing slash."""
    repository_root = store.repository.top
    settings = store.repository.git_or_none("config", "--type=path", "--get-all", "core.hooksPath") or ""
    folders = []
    for setting in settings.splitlines():
        folder = (repository_root / setting).resolve()
        if folder.is_relative_to(repository_root):
            folders.append(folder.relative_to(repository_root).as_posix() + "/")
    return tuple(folders)


def _is_existing_hook_config(path: str, before: CommitSnapshot) -> bool:
    return before.is_file(path) and any(matches_glob(path, glob) for glob in _HOOK_CONFIG_GLOBS)


def _is_gitmemory_workflow(path: str, before: Snapshot, after: Snapshot) -> bool:
    """Return whether the file is a CI workflow that mentions gitmemory, before or after the change."""
    if not any(matches_glob(path, glob) for glob in _WORKFLOW_GLOBS):
        return False
    for snapshot in (before, after):
        if snapshot.is_file(path) and b"gitmemory" in (snapshot.read(path) or b"").lower():
            return True
    return False
