"""An agent client's hooks. Exit 2 shows our words to the model, so our own trouble exits 1 and blocks nothing."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from pathlib import Path

from gitmemory.agent.brief.compose import brief
from gitmemory.agent.clients.claude import CLAUDE
from gitmemory.agent.clients.client import Client, Json, table, text
from gitmemory.api.checking import changes
from gitmemory.api.findings_text import as_text, near_lines
from gitmemory.api.memory import Memory
from gitmemory.core.base.cache import digest
from gitmemory.core.base.errors import GitMemoryError
from gitmemory.core.base.model import errors_in
from gitmemory.core.base.names import COMMAND_VARIABLE, CONFIG_PATH
from gitmemory.core.check.unreadable import open_leniently
from gitmemory.core.git.disk import write_whole
from gitmemory.core.git.repository import Repository
from gitmemory.core.install.hooks import is_uninstalled
from gitmemory.core.install.setup import ensure_hooks
from gitmemory.core.store.finding import has_any_file
from gitmemory.core.store.layout import Layout
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import printable
from gitmemory.integrations.hook_reply import NOT_BLOCKING, SHOW_TO_MODEL, HookReply

_MOST_TOLD = 10  # findings
_MARGIN = 0.95
_REMINDED = b"reminded"


def answer(client: Client, payload: bytes) -> HookReply:
    if os.environ.get(COMMAND_VARIABLE):  # a summarizer or a check is asked one thing, and keeps no memory
        return HookReply()
    try:
        session = _Session(client, json.loads(payload))
        handlers = dict(zip(client.events, (session.start, session.after_edit, session.stop), strict=True))
        handle = handlers.get(session.event.get("hook_event_name", ""))
        return handle() if handle else HookReply()
    except (ValueError, AttributeError, TypeError, RecursionError):
        problem = f"this hook expects {client.title}'s JSON on its standard input"
    except (GitMemoryError, OSError) as error:
        problem = str(error)
    return HookReply(NOT_BLOCKING, error=f"gitmemory: {problem}")


class _Session:
    """Only Claude Code shows its model what a hook that exits with 2 has said, beside the tool's own result."""

    def __init__(self, client: Client, event: Json) -> None:
        self.client, self.event = client, event
        self.folder = Path(text(event, "cwd"))  # it follows the session into a worktree

    def start(self) -> HookReply:
        store = self._store(self.folder)
        if not _keeps_a_memory(store):
            return HookReply()
        if not self._note(store).exists():
            write_whole(self._note(store), _contents(store))
            write_whole(self._checked(store), (store.head.commit or "").encode())
        if not store.author.is_agent or self.event.get("source") != "startup":  # a run has just given it the brief
            most = min(self.client.session_chars, open_leniently(store)[0].policy.brief_chars)
            told = self._brief(store, most, _armed(store))
            if self.client is not CLAUDE:
                return self._add_context(told)
            return HookReply(text=told)
        return HookReply()

    def _brief(self, store: Store, most: int, news: list[str]) -> str:
        told = brief(store, most, news=news).text.rstrip()
        if self.client.counts_bytes and (size := len(told.encode(errors="replace"))) > self.client.session_chars:
            return self._brief(store, int(min(most, len(told)) * self.client.session_chars / size * _MARGIN), news)
        return told

    def after_edit(self) -> HookReply:
        files = [(self.folder / each).resolve() for each in self.client.edited(table(self.event, "tool_input")) if each]
        if not files:
            return HookReply()
        store = self._store(files[0].parent)
        root, layout = store.repository.top, Layout.of(store.current, store.committed_config)
        inside = (file.relative_to(root).as_posix() for file in files if file.is_relative_to(root))
        if not (paths := [*filter(layout.is_guarded, inside)]):
            return HookReply()
        try:
            findings = changes(store, paths)
        except GitMemoryError as error:  # the edit itself broke the file
            return self._object(f"gitmemory: {error}")
        told = "\n".join([as_text(findings), *near_lines(findings.near)]).strip()
        if errors_in(findings):
            refusal = f"The edit is on disk, and a commit would be refused. Today is {store.today}."
            return self._object(f"{told}\n{refusal}")
        return self._add_context(told) if told else HookReply()

    def stop(self) -> HookReply:
        """The reply to a reminder would become a headless client's answer. A run saves the work by itself."""
        store = self._store(self.folder)
        if not _keeps_a_memory(store):
            return HookReply()
        if not (self.client.runs_git_hooks or store.author.is_agent) and (faults := self._unchecked_faults(store)):
            return self._tell_the_user(faults)
        note = self._note(store)
        at_start = note.read_bytes() if note.exists() else None
        if store.author.is_agent or _is_headless() or self.event.get("stop_hook_active") or at_start == _REMINDED:
            return HookReply()
        if unsaved := [path for path in store.repository.unsaved() if store.layout.role_of(path)]:
            reminder = f"Not committed: {', '.join(unsaved)}. Commit before you stop, or the next run may not know."
        elif at_start == _contents(store):
            reminder = (
                "Nothing was written to memory. If the next run should know something, `gitmemory add` it and commit."
            )
        else:
            return HookReply()
        write_whole(note, _REMINDED)
        if self.client is CLAUDE:
            return self._object(reminder)
        return self._tell_the_user(reminder)  # the others do not say whether anyone is there

    def _unchecked_faults(self, store: Store) -> str:
        """The errors in the commits since the last turn, which a client with git's hooks off has made unseen."""
        place, head = self._checked(store), store.head.commit
        last = store.repository.find(place.read_text("ascii")) if place.exists() else None
        if not head or head == last:
            return ""
        errors = errors_in(Memory(store.repository.folder).audit(f"{last}..{head}" if last else f"{head}^!"))
        write_whole(place, head.encode())
        opening = f"{self.client.title} commits past git's hooks, which would have refused this:"
        if not errors:
            return ""
        return f"{opening}\n{as_text(errors[:_MOST_TOLD])}\n`gitmemory audit` lists it all."

    def _tell_the_user(self, words: str) -> HookReply:
        return HookReply(json={"systemMessage": printable(words)})

    def _object(self, words: str) -> HookReply:
        if self.client is not CLAUDE:
            return self._add_context(words)
        return HookReply(SHOW_TO_MODEL, error=words)

    def _add_context(self, words: str) -> HookReply:
        fields = {"hookEventName": self.event["hook_event_name"], "additionalContext": printable(words)}
        return HookReply(json={"hookSpecificOutput": fields})

    def _store(self, folder: Path) -> Store:
        """The memory around this folder or, if the session has wandered off, the one that it started in."""
        with suppress(GitMemoryError):
            if ((repository := Repository(folder)).folder / CONFIG_PATH).exists():
                return Store(repository)
        return Store(Repository(os.environ.get("CLAUDE_PROJECT_DIR") or self.folder))

    def _note(self, store: Store) -> Path:
        """The file that notes how the memory stood when the session started."""
        return store.repository.cache_dir / "sessions" / f"{digest(str(self.event.get('session_id'))):x}"

    def _checked(self, store: Store) -> Path:
        """A note of the last commit that needs no look."""
        return self._note(store).with_suffix(".commit")


def _keeps_a_memory(store: Store) -> bool:
    return store.is_adopted or store.current.is_file(store.root.config) or has_any_file(store)


def _armed(store: Store) -> list[str]:
    """A clone brings the client's settings, but no git hook. Returns news for the brief."""
    repository = store.repository
    if repository.is_bare or not store.head.is_file(store.root.config) or is_uninstalled(repository):
        return []
    try:
        return ensure_hooks(store, store.layout_of(store.head))
    except (GitMemoryError, OSError) as error:
        return [f"Git's hooks are missing, so no commit is checked ({error}). Run `gitmemory init`."]


def _is_headless() -> bool:
    """Whether nobody attends the session, by the variables that Claude Code gives its hooks."""
    is_sdk = os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")
    return is_sdk or os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "0"


def _contents(store: Store) -> bytes:
    paths = [*store.layout.paths(), *store.layout.notes(store.current)]
    return b"%x" % digest(repr([store.current.read(path) for path in paths]))
