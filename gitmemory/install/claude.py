"""Claude Code's settings: our hooks and our MCP server, merged in beside whatever is there."""

from __future__ import annotations

import copy
import json
import re
import sys
from collections.abc import Callable, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from gitmemory.core.errors import FileError
from gitmemory.install.bundled import HOOK_MODULE, hook_command
from gitmemory.markdown.limits import decode
from gitmemory.repo.disk import write_whole

_SETTINGS, _SERVERS = ".claude/settings.json", ".mcp.json"
_MATCHERS = {"SessionStart": None, "PostToolUse": "Edit|Write|MultiEdit", "Stop": None}

Settings = dict[str, Any]


def install_claude(root: Path) -> list[str]:
    def add_hooks(settings: Settings) -> None:
        _drop_hooks(settings)
        for event, matcher in _MATCHERS.items():
            hooks = {"hooks": [{"type": "command", "command": hook_command("claude")}]}
            settings.setdefault("hooks", {}).setdefault(event, []).append(
                {"matcher": matcher, **hooks} if matcher else hooks
            )

    def add_server(settings: Settings) -> None:
        settings.setdefault("mcpServers", {})["gitmemory"] = {
            "command": sys.executable,
            "args": ["-P", "-m", "gitmemory", "mcp"],
        }

    done = [f"added gitmemory to {name}" for name in _amend(root, {_SETTINGS: add_hooks, _SERVERS: add_server})]
    return done + (
        ["the MCP server still needs the mcp extra: pip install '.[mcp]' in a clone of gitmemory"]
        if not find_spec("mcp")
        else []
    )


def remove_claude(root: Path) -> list[str]:
    def drop_server(settings: Settings) -> None:
        if settings.get("mcpServers", {}).pop("gitmemory", None) and not settings["mcpServers"]:
            del settings["mcpServers"]

    edits = {_SETTINGS: _drop_hooks, _SERVERS: drop_server}
    ours = {
        name: edit
        for name, edit in edits.items()
        if (root / name).is_file() and b"gitmemory" in (root / name).read_bytes()
    }
    return [f"took gitmemory out of {name}" for name in _amend(root, ours)]


def _drop_hooks(settings: Settings) -> None:
    events = settings.get("hooks", {})
    for event, groups in list(events.items()):
        for group in list(groups):
            others = [hook for hook in group.get("hooks", []) if HOOK_MODULE not in str(hook.get("command"))]
            if others == group.get("hooks", []):
                continue
            group["hooks"] = others
            if not others:
                groups.remove(group)
            if not groups:
                del events[event]
            if not events:
                del settings["hooks"]


def _amend(root: Path, edits: Mapping[str, Callable[[Settings], None]]) -> list[str]:
    """Apply each edit, and return the files that changed. If one file cannot be read, none is written."""
    changed = {}
    for name, edit in edits.items():
        text = decode((root / name).read_bytes(), name, by_lines=False) if (root / name).exists() else ""
        try:
            old = json.loads(text.strip() or "{}")
            edit(new := copy.deepcopy(old))
        except ValueError as error:
            raise FileError(f"{name} is not valid JSON: {error}") from None
        except (AttributeError, TypeError):
            raise FileError(f"{name} is not laid out as Claude Code's settings are") from None
        indent = re.search(r'\n([ \t]+)"', text)
        if new != old:
            written = json.dumps(new, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n" if new else ""
            changed[name] = written.replace("\n", "\r\n") if "\r\n" in text else written
    for name, written in changed.items():
        if written:
            write_whole((root / name).resolve(), written.encode())
        else:
            (root / name).unlink()
    return list(changed)
