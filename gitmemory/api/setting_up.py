"""`init` and `uninstall`: the core's steps, and those for an agent client."""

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
from gitmemory.core.install.framework import require_framework
from gitmemory.core.install.scaffold import scaffold
from gitmemory.core.install.steps import Advice
from gitmemory.core.store.finding import has_memory
from gitmemory.core.store.store import Store
from gitmemory.runner.setup.agent import install_agent
from gitmemory.runner.setup.clients import install_settings, remove_settings, settings_for

_NO_MEMORY_HERE = "No memory is kept here, so nothing else was added. `gitmemory init` starts one."


class Options(NamedTuple):
    pre_commit: bool = False
    claude: bool = False
    strict: bool = False
    agent: str | None = None
    memory: str | os.PathLike[str] | None = None


def init(folder: Path, options: Options, progress: Progress | None) -> list[str]:
    """Set a repository up. Return what was done, which is nothing the second time."""
    client = clients.named(options.agent) if options.agent else None
    repository, done = setup.repository_for(folder, has_named_file=bool(options.memory))
    if repository.is_bare:
        return hooks.install_hooks(repository)
    if options.pre_commit:
        require_framework(repository)
    settings = _client_settings(repository, client, options.claude)

    store = Store(repository)
    if options == Options(claude=True) and _is_other_project(store):
        if not settings:
            return []
        return [*install_settings(repository.folder, settings), Advice(_NO_MEMORY_HERE)]

    memory_file = store.relative(options.memory, folder) if options.memory else ""
    instructions_file = client.instructions if client else ""
    done += scaffold(store, options.strict, instructions_file, memory_file)
    if settings:
        done += install_settings(repository.folder, settings)
    if client:
        done += install_agent(Store(repository), client)
    done += setup.install_checks(repository, options.pre_commit)

    store = Store(repository, progress=progress)
    if not store.author.is_agent and clear_after_new_purge(store):
        done.append("deleted the caches, copies and rescue refs from before the purge")
    setup.read_history(store)
    return done


def uninstall(repository: Repository) -> list[str]:
    """Remove the hooks and the clients' settings. The memory files and the config stay."""
    done = setup.uninstall(repository)
    if not repository.is_bare:
        done += remove_settings(repository.folder)
    return done


def _client_settings(repository: Repository, client: Client | None, with_claude: bool) -> dict[str, str]:
    """Return the new text of each settings file that must change."""
    settings: dict[str, str] = {}
    if client:
        settings |= settings_for(client, repository.folder)
    if with_claude:
        settings |= settings_for(clients.named("claude"), repository.folder)
    return settings


def _is_other_project(store: Store) -> bool:
    """Return whether the folder has files, and none is our config or a memory."""
    names = store.work_tree.names(store.root.folder)
    return bool(names) and CONFIG_PATH not in names and not has_memory(store)
