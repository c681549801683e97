"""Add gitmemory's hooks and MCP server to an agent client's settings files, and remove them again.

Everything else in those files is left as it is.
"""

from __future__ import annotations

import re
import shutil
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from gitmemory.agent.clients import CLIENTS
from gitmemory.agent.clients.client import MCP_SERVER_NAME, Client
from gitmemory.core.install.bundled import HOOK_MODULE
from gitmemory.core.install.steps import Advice, Created
from gitmemory.runner.setup.settings import Settings, SettingsEdit, plan_edits, write_files

# A hook command such as "gitmemory hook claude". Repositories in format 1 call the hook's module instead.
_GITMEMORY_HOOK_COMMAND = re.compile(rf"\bgitmemory hook \w+|{re.escape(HOOK_MODULE)}")

_KeyPath = tuple[str, ...]  # the keys that lead to a nested setting, such as ("hooks", "Stop")


def plan_settings(client: Client, root: Path) -> dict[str, str]:
    """Return the new text of each file that must change to set up the client. Nothing is written."""
    edits: list[tuple[str, SettingsEdit]] = [
        (client.hook_file, partial(_add_hooks, client)),
        (client.server_file, partial(_add_server, client)),
    ]
    new_texts = plan_edits(root, edits)
    for name, text in client.required_files.items():
        if not (root / name).exists():
            new_texts[name] = text
    return new_texts


def install_settings(root: Path, texts: dict[str, str]) -> Iterator[str]:
    """Write the planned settings files, and yield a message for each. Also yield advice on anything still missing."""
    for name in write_files(root, texts):
        yield Created(f"added gitmemory to {name}")
    if not find_spec("mcp"):
        yield Advice(
            "Optional: the agent can use gitmemory's commands without the MCP server. "
            "That server needs the mcp extra: pip install '.[mcp]' in a clone of gitmemory."
        )
    if not shutil.which("gitmemory"):
        yield Advice(
            "The client's hooks call `gitmemory`, which is not on PATH. "
            "Add it to PATH, so that the hooks work outside a run."
        )


def remove_settings(root: Path) -> list[str]:
    """Remove the hooks and the MCP server from every client's settings, and return a message for each changed file.

    The extra files that a client's [run] command needs are kept, because that command is kept too.
    """
    edits: list[tuple[str, SettingsEdit]] = []
    for client in CLIENTS.values():
        if _mentions_gitmemory(root / client.hook_file):
            edits.append((client.hook_file, partial(_remove_hooks, client)))
        if _mentions_gitmemory(root / client.server_file):
            edits.append((client.server_file, partial(_remove_server, client)))

    changed_files = write_files(root, plan_edits(root, edits))
    return [f"took gitmemory out of {name}" for name in changed_files]


def _mentions_gitmemory(file: Path) -> bool:
    return file.is_file() and b"gitmemory" in file.read_bytes()


def _add_hooks(client: Client, settings: Settings) -> None:
    _remove_hooks(client, settings)  # replace the hooks of any earlier installation
    for event in client.events:
        group: Settings = {}
        if event == client.events.edit:
            group["matcher"] = client.edit_tools
        group["hooks"] = [client.build_hook_settings()]
        settings.setdefault("hooks", {}).setdefault(event, []).append(group)
    client.add_run_settings(settings)


def _remove_hooks(client: Client, settings: Settings) -> None:
    already_empty = _find_empty_values(settings)
    for event in client.events:
        groups = settings.get("hooks", {}).get(event, [])
        for group in list(groups):
            if not any(_is_gitmemory_hook(hook) for hook in group.get("hooks", [])):
                continue
            group["hooks"] = [hook for hook in group["hooks"] if not _is_gitmemory_hook(hook)]
            if not group["hooks"]:
                groups.remove(group)
    client.remove_run_settings(settings)
    _remove_empty_values(settings, keep=already_empty)


def _is_gitmemory_hook(hook: Settings) -> bool:
    return bool(_GITMEMORY_HOOK_COMMAND.search(str(hook.get("command"))))


def _add_server(client: Client, settings: Settings) -> None:
    """Add or update gitmemory's MCP server. Keep any other options and variables that the owner has set for it."""
    servers = settings.setdefault(client.servers_key, {MCP_SERVER_NAME: {}})
    server = servers.setdefault(MCP_SERVER_NAME, {})
    wanted = client.build_server_settings()
    wanted["env"].update(server.get("env", {}).items())
    changed_options = {name: value for name, value in wanted.items() if server.get(name) != value}
    server.update(changed_options)


def _remove_server(client: Client, settings: Settings) -> None:
    removed_server = settings.get(client.servers_key, {}).pop(MCP_SERVER_NAME, None)
    if removed_server and not settings.get(client.servers_key):
        settings.pop(client.servers_key, None)


def _find_empty_values(settings: Settings, parent_keys: _KeyPath = ()) -> set[_KeyPath]:
    """Return the key path of each empty table or list, at any depth."""
    key_paths = set()
    for key, value in settings.items():
        key_path = (*parent_keys, key)
        if value in ({}, []):
            key_paths.add(key_path)
        if isinstance(value, dict):
            key_paths |= _find_empty_values(value, key_path)
    return key_paths


def _remove_empty_values(settings: Settings, keep: set[_KeyPath]) -> None:
    """Remove the empty tables and lists, except for those in `keep`."""
    while key_paths := _find_empty_values(settings) - keep:  # removing a value can leave its parent empty
        for *parent_keys, key in key_paths:
            parent = settings
            for parent_key in parent_keys:
                parent = parent[parent_key]
            del parent[key]
