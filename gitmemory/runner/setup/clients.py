"""An agent client's own settings: our hooks and our MCP server, merged in beside whatever is there."""

from __future__ import annotations

import re
import shutil
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from gitmemory.agent.clients import CLIENTS
from gitmemory.agent.clients.client import SERVER, Client
from gitmemory.core.install.bundled import HOOK_MODULE
from gitmemory.core.install.steps import Advice, Created
from gitmemory.runner.setup.settings import Settings, SettingsEdit, drafted, write_all

_OUR_HOOK = re.compile(rf"\bgitmemory hook \w+|{re.escape(HOOK_MODULE)}")  # format 1 named the module


def settings_for(client: Client, root: Path) -> dict[str, str]:
    """The files that would change, each with its new text."""
    edits: list[tuple[str, SettingsEdit]] = [
        (client.hook_file, partial(_add_hooks, client)),
        (client.server_file, partial(_add_server, client)),
    ]
    return drafted(root, edits) | {name: text for name, text in client.own_files.items() if not (root / name).exists()}


def install_settings(root: Path, texts: dict[str, str]) -> Iterator[str]:
    yield from (Created(f"added gitmemory to {name}") for name in write_all(root, texts))
    if not find_spec("mcp"):
        yield Advice("The MCP server still needs the mcp extra: pip install '.[mcp]' in a clone of gitmemory.")
    if not shutil.which("gitmemory"):
        yield Advice("The client's hooks call `gitmemory`. Outside a run they need it on PATH, and it is not there.")


def remove_settings(root: Path) -> list[str]:
    """A file that the agent's command needs stays with that command."""
    edits = [
        (name, partial(edit, client))
        for client in CLIENTS.values()
        for name, edit in ((client.hook_file, _drop_hooks), (client.server_file, _drop_server))
        if (root / name).is_file() and b"gitmemory" in (root / name).read_bytes()
    ]
    return [f"took gitmemory out of {name}" for name in write_all(root, drafted(root, edits))]


def _add_hooks(client: Client, settings: Settings) -> None:
    _drop_hooks(client, settings)
    for event in client.events:
        matcher = {"matcher": client.edit_tools} if event == client.events.edit else {}
        settings.setdefault("hooks", {}).setdefault(event, []).append({**matcher, "hooks": [client.hook()]})
    client.prepare(settings)


def _drop_hooks(client: Client, settings: Settings) -> None:
    before = _hollows(settings)
    for event in client.events:
        groups = settings.get("hooks", {}).get(event, [])
        for group in [each for each in groups if any(map(_is_ours, each.get("hooks", [])))]:
            group["hooks"] = [hook for hook in group["hooks"] if not _is_ours(hook)]
            if not group["hooks"]:
                groups.remove(group)
    client.unprepare(settings)
    _prune(settings, before)


def _is_ours(hook: Settings) -> bool:
    return bool(_OUR_HOOK.search(str(hook.get("command"))))


def _add_server(client: Client, settings: Settings) -> None:
    """Whatever else the owner has set for our server stays."""
    server = settings.setdefault(client.servers_key, {SERVER: {}}).setdefault(SERVER, {})
    wanted = client.server()
    wanted["env"].update(server.get("env", {}).items())
    server.update({name: value for name, value in wanted.items() if server.get(name) != value})


def _drop_server(client: Client, settings: Settings) -> None:
    if settings.get(client.servers_key, {}).pop(SERVER, None) and not settings.get(client.servers_key):
        settings.pop(client.servers_key, None)


def _hollows(settings: Settings, path: tuple[str, ...] = ()) -> set[tuple[str, ...]]:
    """Where there is an empty table or list."""
    found = {(*path, name) for name, value in settings.items() if value in ({}, [])}
    inner = (_hollows(value, (*path, name)) for name, value in settings.items() if isinstance(value, dict))
    return found.union(*inner)


def _prune(settings: Settings, kept: set[tuple[str, ...]]) -> None:
    """Take out what has become empty. What the owner left empty stays."""
    while emptied := _hollows(settings) - kept:
        for *parents, name in emptied:
            parent = settings
            for each in parents:
                parent = parent[each]
            del parent[name]
