"""Claude Code's hooks. Exit 2 shows our words to the model, so any trouble of our own exits 1 and blocks nothing."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

from gitmemory.api.memory import Memory
from gitmemory.cli.exits import FINE, say
from gitmemory.cli.findings import as_text
from gitmemory.core.errors import GitMemoryError
from gitmemory.core.model import errors_in
from gitmemory.history.cache import digest
from gitmemory.repo.disk import write_whole
from gitmemory.repo.git import Repository
from gitmemory.store.layout import Layout
from gitmemory.store.store import Store

_NOT_BLOCKING, _TELL_THE_MODEL = 1, 2
_REMINDED = b"reminded"


def answer(payload: bytes) -> int:
    try:
        event = json.loads(payload)
        store = Store(Repository(os.environ.get("CLAUDE_PROJECT_DIR") or event.get("cwd") or "."))
        handle = {"SessionStart": _start, "PostToolUse": _after_edit, "Stop": _stop}.get(event.get("hook_event_name"))
        return handle(store, event) if handle else FINE
    except (ValueError, AttributeError, TypeError):
        say("gitmemory: this hook expects Claude Code's JSON on its standard input", error=True)
    except (GitMemoryError, OSError) as error:
        say(f"gitmemory: {error}", error=True)
    return _NOT_BLOCKING


def _start(store: Store, event: dict[str, Any]) -> int:
    if not _note_of(store, event).exists():
        write_whole(_note_of(store, event), _contents(store))
    if not store.context.is_in_run or event.get("source") != "startup":  # a run has just given it the brief
        say(Memory(store.repository.root).brief().text.rstrip())
    return FINE


def _after_edit(store: Store, event: dict[str, Any]) -> int:
    file, root = Path(event.get("tool_input", {}).get("file_path", "/")).resolve(), store.repository.root
    path = file.relative_to(root).as_posix() if file.is_relative_to(root) else ""
    if not (path and Layout.of(store.current, store.committed_config).is_guarded(path)):
        return FINE
    try:
        findings = Memory(root).check(path)
    except GitMemoryError as error:  # the edit itself broke the file
        say(f"gitmemory: {error}", error=True)
        return _TELL_THE_MODEL
    if errors_in(findings):
        say(
            f"{as_text(findings)}\nThe edit is on disk, and a commit would be refused. Today is {store.today}.",
            error=True,
        )
        return _TELL_THE_MODEL
    if findings:
        say(
            json.dumps({"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": as_text(findings)}})
        )
    return FINE


def _stop(store: Store, event: dict[str, Any]) -> int:
    note = _note_of(store, event)
    at_start = note.read_bytes() if note.exists() else None
    if event.get("stop_hook_active") or at_start == _REMINDED:
        return FINE
    if unsaved := [path for path in store.repository.unsaved() if store.layout.role_of(path)]:
        reminder = f"Not committed: {', '.join(unsaved)}. Commit before you stop, or the next run may not know."
    elif at_start == _contents(store):
        reminder = (
            "Nothing was written to memory. If the next run should know something, `gitmemory add` it and commit."
        )
    else:
        return FINE
    write_whole(note, _REMINDED)
    say(reminder, error=True)
    return _TELL_THE_MODEL


def _note_of(store: Store, event: dict[str, Any]) -> Path:
    return store.repository.cache_dir / "claude" / f"{digest(str(event.get('session_id'))):x}"


def _contents(store: Store) -> bytes:
    paths = [*store.layout.paths(), *store.layout.notes(store.current)]
    return b"%x" % digest(repr([store.current.read(path) for path in paths]))
