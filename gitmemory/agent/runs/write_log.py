"""Log what the agent writes through gitmemory's commands during a run.

The log is kept outside git's control, so that the agent cannot lose it with `git reset` or `git stash`.
"""

from __future__ import annotations

import json
from collections.abc import Collection
from dataclasses import asdict, dataclass

from gitmemory.agent.runs.state import LocalState, load_dataclass
from gitmemory.core.base import clock
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.disk import write_atomically
from gitmemory.core.markdown.document import Document
from gitmemory.core.store.store import Store

_LOG_FOLDER = "offers"  # in the run's folder


@dataclass(frozen=True)
class LoggedWrite:
    """One attempt to write. A successful one sets `before` and `after`. A refused one sets `words` and `refusal`."""

    path: str
    before: str = ""  # the file's text before the write
    after: str = ""  # the file's text after the write
    words: str = ""  # what the agent tried to write
    refusal: str = ""  # why that was refused


def log_write(store: Store, path: str, **fields: str) -> None:
    """Save a LoggedWrite with these fields, if this process is the agent of the work tree's current run."""
    if not store.author.is_agent:
        return
    state = LocalState(store.repository)
    open_run = state.load_open_run()
    if not open_run or open_run.run != store.author.run:
        return

    write = LoggedWrite(path, **fields)
    file = state.run_folder / _LOG_FOLDER / f"{clock.nanoseconds()}.json"
    write_atomically(file, json.dumps(asdict(write)).encode())


def load_logged_writes(state: LocalState) -> list[LoggedWrite]:
    """Return the writes of the current run, oldest first."""
    files = sorted(state.run_folder.glob(f"{_LOG_FOLDER}/*.json"))
    return [load_dataclass(LoggedWrite, file) for file in files]


def select_visible_texts(store: Store, path: str, texts: Collection[str]) -> set[str]:
    """Return those labelled texts of a memory file's entries that may be shown to whoever is writing.

    An agent sees only what is committed, and what its run wrote. Whatever a run prints ends up in its committed record,
    and the owner's uncommitted drafts must stay out of that.
    """
    if not store.author.is_agent:
        return set(texts)

    visible = _entry_texts(store.read(path, MEMORY, store.head))
    if not visible.issuperset(texts):
        for write in load_logged_writes(LocalState(store.repository)):
            visible |= _entry_texts(MEMORY.read(write.after)) - _entry_texts(MEMORY.read(write.before))
    return visible.intersection(texts)


def _entry_texts(document: Document) -> set[str]:
    return {entry.labelled_text for entry in document.entries}


def delete_successful_writes(state: LocalState) -> None:
    """Remove the successful writes from the log. The refused ones are kept."""
    for file in state.run_folder.glob(f"{_LOG_FOLDER}/*.json"):
        if not load_dataclass(LoggedWrite, file).refusal:
            file.unlink()
