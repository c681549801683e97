"""Implement `Memory.init` and `Memory.uninstall`: the files, the git hooks, and the settings of an agent client.

A client is a program that runs the agent, such as Claude Code.
"""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from gitmemory.agent import clients
from gitmemory.agent.clients.client import Client
from gitmemory.agent.runs.purging import clear_after_new_purge
from gitmemory.core.base.model import Progress
from gitmemory.core.base.names import CONFIG_PATH
from gitmemory.core.git.repository import Repository
from gitmemory.core.install import hooks, setup
from gitmemory.core.install.advice import advise_after_init
from gitmemory.core.install.framework import require_framework
from gitmemory.core.install.scaffold import create_memory_files
from gitmemory.core.install.steps import Advice
from gitmemory.core.store.preconditions import has_memory
from gitmemory.core.store.store import Store
from gitmemory.runner.setup.agent import install_agent
from gitmemory.runner.setup.clients import install_settings, plan_settings, remove_settings

_NO_MEMORY_HERE = "No memory is kept in this project, so nothing else was added. `gitmemory init` starts one."


class InitOptions(NamedTuple):
    """The arguments of `Memory.init`, which describes them."""

    pre_commit: bool = False
    claude: bool = False
    strict: bool = False
    agent: str | None = None
    memory: str | os.PathLike[str] | None = None


def init(folder: Path, options: InitOptions, progress: Progress | None) -> list[str]:
    """Set up a repository, and return a description of each step taken. A second call has nothing to do."""
    client = clients.get_client(options.agent) if options.agent else None
    repository, steps = setup.find_or_create_repository(folder, has_named_file=bool(options.memory))
    if repository.is_bare:
        return hooks.install_hooks(repository)
    if options.pre_commit:
        require_framework(repository)
    settings = _plan_client_settings(repository, client, options.claude)

    store = Store(repository)
    has_only_claude_option = options == InitOptions(claude=True)
    if has_only_claude_option and _is_project_without_memory(store):
        if not settings:
            return []
        return [*install_settings(repository.folder, settings), Advice(_NO_MEMORY_HERE)]

    hooks.require_hooks_folder(repository)  # before any file is created
    memory_file = store.to_repository_path(options.memory, folder) if options.memory else ""
    instructions_file = client.instruction_file if client else ""
    steps += create_memory_files(store, options.strict, instructions_file, memory_file)
    if settings:
        steps += install_settings(repository.folder, settings)
    if client:
        steps += install_agent(Store(repository), client)
    steps += setup.install_checks(repository, options.pre_commit)

    store = Store(repository, progress=progress)  # a new store, so that it sees the files that were just written
    if not store.author.is_agent and clear_after_new_purge(store):
        steps.append("deleted the caches, copies and rescue refs from before the history was rewritten (purged)")
    steps += list(advise_after_init(store, steps))
    setup.warm_history_cache(store)
    return steps


def uninstall(repository: Repository) -> list[str]:
    """Remove the hooks and the clients' settings, and return the steps taken. The memory and the config are kept."""
    steps = setup.uninstall(repository)
    if not repository.is_bare:
        steps += remove_settings(repository.folder)
    return steps


def _plan_client_settings(repository: Repository, client: Client | None, with_claude: bool) -> dict[str, str]:
    """Return the new text of each settings file that must change, by path."""
    settings: dict[str, str] = {}
    if client:
        settings |= plan_settings(client, repository.folder)
    if with_claude:
        settings |= plan_settings(clients.get_client("claude"), repository.folder)
    return settings


def _is_project_without_memory(store: Store) -> bool:
    """Return whether the folder has files, but neither gitmemory's config nor a memory."""
    names = store.work_tree.list_folder(store.root.folder)
    return bool(names) and CONFIG_PATH not in names and not has_memory(store)
