"""Handle the hooks that an agent client, such as Claude Code, calls during a session.

- When the session starts, give the model the brief, which is a summary of its memory.
- After an edit to a memory file, check the file and report any problems.
- When the model stops, remind it once to write to its memory and to commit.

If gitmemory itself fails, the hook exits with status 1, which does not block the client.
"""

from __future__ import annotations

import json
import os
from contextlib import suppress
from pathlib import Path

from gitmemory.agent.brief.compose import build_brief
from gitmemory.agent.clients.claude import CLAUDE
from gitmemory.agent.clients.client import Client, Json
from gitmemory.agent.clients.json_fields import get_object, get_string
from gitmemory.agent.runs.warned import without_repeated_warnings
from gitmemory.api.checking import check_changes
from gitmemory.api.findings_text import format_findings, format_similar_entries
from gitmemory.api.memory import Memory
from gitmemory.core.base.cache import hash_text
from gitmemory.core.base.errors import GitMemoryError
from gitmemory.core.base.model import only_errors
from gitmemory.core.base.names import COMMAND_VARIABLE, CONFIG_PATH
from gitmemory.core.check.unreadable import open_leniently
from gitmemory.core.git.disk import write_atomically
from gitmemory.core.git.repository import Repository
from gitmemory.core.install.hooks import is_uninstalled
from gitmemory.core.install.setup import ensure_hooks
from gitmemory.core.store.layout import Layout
from gitmemory.core.store.preconditions import has_any_file
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import make_printable
from gitmemory.integrations.hook_reply import NOT_BLOCKING, SHOW_TO_MODEL, HookReply

_MAX_REPORTED_ERRORS = 10
_SHRINK_MARGIN = 0.95  # when a brief is too large, aim a little under the limit
_ALREADY_REMINDED = b"reminded"  # the content of the session file once the model has had its reminder


def handle_hook(client: Client, payload: bytes) -> HookReply:
    """Handle one call of a hook. `payload` is the JSON event that the client sent on standard input."""
    if os.environ.get(COMMAND_VARIABLE):
        return HookReply()  # gitmemory started this client for a single check or summary, so it keeps no memory

    try:
        return _Session(client, json.loads(payload)).handle_event()
    except (ValueError, AttributeError, TypeError, RecursionError):
        problem = f"this hook expects {client.title}'s JSON on its standard input"
    except (GitMemoryError, OSError) as error:
        problem = str(error)
    return HookReply(NOT_BLOCKING, error=f"gitmemory: {problem}")


class _Session:
    """Handles one event of a client's session."""

    def __init__(self, client: Client, event: Json) -> None:
        self._client = client
        self._event = event
        self._cwd = Path(get_string(event, "cwd"))  # this follows the session if it moves into a git worktree

    def handle_event(self) -> HookReply:
        handlers = {
            self._client.events.start: self._handle_start,
            self._client.events.edit: self._handle_edit,
            self._client.events.stop: self._handle_stop,
        }
        handler = handlers.get(self._event.get("hook_event_name", ""))
        return handler() if handler else HookReply()

    def _handle_start(self) -> HookReply:
        store = self._open_store(self._cwd)
        if not _has_memory(store):
            return HookReply()

        session_file = self._get_session_file(store)
        if not session_file.exists():
            write_atomically(session_file, _hash_memory_files(store))
            write_atomically(self._get_audited_commit_file(store), (store.head.commit or "").encode())

        if store.author.is_agent and self._event.get("source") == "startup":
            return HookReply()  # `gitmemory run` has just put the brief in the prompt

        lenient_store, _ = open_leniently(store)
        max_chars = min(self._client.max_hook_output, lenient_store.enforced_config.brief_chars)
        news = _install_missing_git_hooks(store)
        text = self._build_brief(store, max_chars, news)
        if self._client is CLAUDE:
            return HookReply(text=text)
        return self._reply_with_context(text)

    def _build_brief(self, store: Store, max_chars: int, news: list[str]) -> str:
        """Return the brief. If the client's limit is in bytes, shrink the brief until it fits that too."""
        max_bytes = self._client.max_hook_output
        while True:
            text = build_brief(store, max_chars, news=news).text.rstrip()
            byte_count = len(text.encode(errors="replace"))
            if not self._client.measures_output_in_bytes or byte_count <= max_bytes:
                return text
            max_chars = int(min(max_chars, len(text)) * max_bytes / byte_count * _SHRINK_MARGIN)

    def _handle_edit(self) -> HookReply:
        edited_paths = self._client.get_edited_paths(get_object(self._event, "tool_input"))
        files = [(self._cwd / path).resolve() for path in edited_paths if path]
        if not files:
            return HookReply()

        store = self._open_store(files[0].parent)
        memory_paths = _select_memory_paths(store, files)
        if not memory_paths:
            return HookReply()

        try:
            findings = check_changes(store, memory_paths)
        except GitMemoryError as error:  # the edit made the file unreadable
            return self._reply_with_problem(f"gitmemory: {error}")

        shown = without_repeated_warnings(store, findings, session=str(self._event.get("session_id") or ""))
        report = "\n".join([format_findings(shown), *format_similar_entries(findings.near)]).strip()
        if only_errors(findings):
            summary = f"The edit is on disk, and a commit would be refused. Today is {store.today}."
            return self._reply_with_problem(f"{report}\n{summary}")
        return self._reply_with_context(report) if report else HookReply()

    def _handle_stop(self) -> HookReply:
        store = self._open_store(self._cwd)
        if not _has_memory(store):
            return HookReply()
        if store.author.is_agent:
            return HookReply()  # `gitmemory run` checks and saves the work by itself

        if not self._client.runs_git_hooks:
            report = self._audit_new_commits(store)
            if report:
                return self._reply_to_user(report)

        # In a headless session, the model's response to a reminder would replace its real answer.
        if _is_headless() or self._event.get("stop_hook_active"):
            return HookReply()

        reminder = self._choose_reminder(store)
        if not reminder:
            return HookReply()
        write_atomically(self._get_session_file(store), _ALREADY_REMINDED)
        if self._client is CLAUDE:
            return self._reply_with_problem(reminder)
        return self._reply_to_user(reminder)  # other clients do not say whether they are headless

    def _choose_reminder(self, store: Store) -> str:
        """Return a reminder to commit or to write to the memory, or "" if none is due."""
        session_file = self._get_session_file(store)
        session_state = session_file.read_bytes() if session_file.exists() else None
        if session_state == _ALREADY_REMINDED:
            return ""

        uncommitted = [path for path in store.repository.uncommitted_paths() if store.layout.role_of(path)]
        if uncommitted:
            return f"Not committed: {', '.join(uncommitted)}. Commit before you stop, or the next run may not know."
        if session_state == _hash_memory_files(store):
            return (
                "Nothing was written to memory. If the next run should know something, `gitmemory add` it and commit."
            )
        return ""

    def _audit_new_commits(self, store: Store) -> str:
        """Check the commits made since the last turn, and return a report of their errors, or "" if there are none.

        This is for a client that turns git's hooks off, so that its commits are not checked when they are made.
        """
        audited_file = self._get_audited_commit_file(store)
        last_audited = store.repository.find_commit(audited_file.read_text("ascii")) if audited_file.exists() else None
        head = store.head.commit
        if not head or head == last_audited:
            return ""

        revisions = f"{last_audited}..{head}" if last_audited else f"{head}^!"
        errors = only_errors(Memory(store.repository.folder).audit(revisions))
        write_atomically(audited_file, head.encode())
        if not errors:
            return ""
        return (
            f"{self._client.title} skips git's hooks, which would have refused a commit for these errors:\n"
            f"{format_findings(errors[:_MAX_REPORTED_ERRORS])}\n"
            "Run `gitmemory audit` for the full list."
        )

    def _reply_to_user(self, message: str) -> HookReply:
        return HookReply(json={"systemMessage": make_printable(message)})

    def _reply_with_problem(self, message: str) -> HookReply:
        """Tell the model about something that it must fix."""
        # Only Claude Code shows its model the error of a hook that exits with 2, next to the tool's own result.
        if self._client is CLAUDE:
            return HookReply(SHOW_TO_MODEL, error=message)
        return self._reply_with_context(message)

    def _reply_with_context(self, text: str) -> HookReply:
        """Add text to the model's context."""
        fields = {"hookEventName": self._event["hook_event_name"], "additionalContext": make_printable(text)}
        return HookReply(json={"hookSpecificOutput": fields})

    def _open_store(self, folder: Path) -> Store:
        """Open the memory that contains `folder`. If there is none, open the one in which the session started."""
        with suppress(GitMemoryError):
            repository = Repository(folder)
            if (repository.folder / CONFIG_PATH).exists():
                return Store(repository)
        return Store(Repository(os.environ.get("CLAUDE_PROJECT_DIR") or self._cwd))

    def _get_session_file(self, store: Store) -> Path:
        """Return the file that stores a hash of the memory as it was when this session started."""
        session_id = str(self._event.get("session_id"))
        return store.repository.cache_dir / "sessions" / f"{hash_text(session_id):x}"

    def _get_audited_commit_file(self, store: Store) -> Path:
        """Return the file that stores the last commit that this session does not need to audit."""
        return self._get_session_file(store).with_suffix(".commit")


def _has_memory(store: Store) -> bool:
    return store.is_adopted or store.current_snapshot.is_file(store.root.config_path) or has_any_file(store)


def _select_memory_paths(store: Store, files: list[Path]) -> list[str]:
    """Return those of the files that gitmemory checks, as paths relative to the repository root."""
    repository_root = store.repository.top
    layout = Layout.from_snapshot(store.current_snapshot, store.committed_config)
    paths = [file.relative_to(repository_root).as_posix() for file in files if file.is_relative_to(repository_root)]
    return [path for path in paths if layout.is_checked_by_rules(path)]


def _install_missing_git_hooks(store: Store) -> list[str]:
    """Install git's hooks if they are missing, and return messages about that for the brief.

    A fresh clone needs this: it has the client's settings, which are committed, but no git hooks.
    """
    repository = store.repository
    if repository.is_bare or not store.head.is_file(store.root.config_path) or is_uninstalled(repository):
        return []
    try:
        return ensure_hooks(store, store.layout_of(store.head))
    except (GitMemoryError, OSError) as error:
        return [f"Git's hooks are missing, so no commit is checked ({error}). Run `gitmemory init`."]


def _is_headless() -> bool:
    """Return whether no person is attending the session, according to the variables that Claude Code sets."""
    is_sdk = os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")
    return is_sdk or os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "0"


def _hash_memory_files(store: Store) -> bytes:
    paths = [*store.layout.paths(), *store.layout.note_paths(store.current_snapshot)]
    contents = [store.current_snapshot.read(path) for path in paths]
    return b"%x" % hash_text(repr(contents))
