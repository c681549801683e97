"""Find the Claude Code conversation in which a belief was first written.

The plugin's commits name their session. The prompt and the model are read from the client's own transcript each time,
and are never stored.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from gitmemory.core.base.claude_home import HISTORIES_FOLDER, PROJECTS_FOLDER, get_claude_home
from gitmemory.core.base.model import UNCOMMITTED
from gitmemory.core.base.names import SESSION_TRAILER
from gitmemory.core.beliefs.tracing import Life
from gitmemory.core.git.commits import Commit, read_commits
from gitmemory.core.git.repository import Repository
from gitmemory.core.store.store import Store
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.masking import make_printable
from gitmemory.core.text.trailers import read_trailer_values

# Anyone can write a trailer, and the id becomes a file's name. So it has no separator, and does not start with a dot.
_SESSION_ID = regex(r"\w[\w.-]{0,99}")


@dataclass(frozen=True)
class Conversation:
    """The Claude Code session that first wrote a belief.

    Attributes:
        session: The session's id, which `claude --resume` takes.
        model: The model that wrote the belief, or None if no transcript shows that.
        prompt: The user's last prompt before that, with secrets masked, or None if no transcript shows it.
    """

    session: str
    model: str | None = None
    prompt: str | None = None


def find_conversation(store: Store, life: Life) -> Conversation | None:
    """Return the conversation that first wrote a belief, or None if its first commit names no session."""
    if life.first_seen.commit == UNCOMMITTED:
        return None
    commit = read_commits(store.repository, [life.first_seen.commit])[0]
    sessions = read_trailer_values(commit.message, SESSION_TRAILER)
    if not sessions or not _SESSION_ID.fullmatch(sessions[0]):
        return None

    # Most memories have no sessions, and need not load these.
    from gitmemory.agent.memory.causes.transcripts import read_calls
    from gitmemory.agent.memory.causes.written_text import find_writing_call, may_write_to

    session = sessions[0]
    path, entry = _get_first_wording(life)
    folder_names = {store.repository.top.name, "memory"}  # the usual folder may be a link to this one
    old_content = _read_before(store.repository, commit, path)
    for transcript in _find_transcripts(store.repository, session):
        calls = read_calls(transcript, lambda call: may_write_to(call, path, folder_names))
        if call := find_writing_call(calls, entry, old_content):
            return Conversation(session, _make_safe(call.model), _make_safe(call.prompt))
    return Conversation(session)


def _get_first_wording(life: Life) -> tuple[str, str]:
    """Return the file and the text that a belief had in its first commit."""
    events = [event for event in life.events if event.commit == life.first_seen.commit]
    events.sort(key=lambda event: event.id != life.id)  # the others are of beliefs that were merged into it
    if events:
        return events[0].path, events[0].text
    return life.first_seen.path or life.path, life.text


def _read_before(repository: Repository, commit: Commit, path: str) -> str:
    """Return the content that a file had before a commit, or "" if it did not exist."""
    if not commit.parents:
        return ""
    return repository.git_or_none("cat-file", "blob", f"{commit.parents[0]}:{path}") or ""


def _find_transcripts(repository: Repository, session: str) -> list[Path]:
    """Return a session's transcripts, from the folders of all projects.

    A transcript is not always beside the memory: the project may have moved, or the session may have run in a linked
    work tree or in another project.
    """
    homes = []
    if repository.git_dir.parent.name == HISTORIES_FOLDER:  # this is right even if CLAUDE_CONFIG_DIR is no longer set
        homes.append(repository.git_dir.parent.parent)
    with suppress(OSError, RuntimeError):  # the user may have no home folder
        homes.append(get_claude_home())

    transcripts = []
    for home in dict.fromkeys(homes):
        with suppress(OSError):
            transcripts += sorted((home / PROJECTS_FOLDER).glob(f"*/{session}.jsonl"))
    return transcripts


def _make_safe(text: str) -> str | None:
    """Return text from a transcript with its secrets masked and control characters escaped, or None if it is empty."""
    return make_printable(text.replace("\r\n", "\n")) or None
