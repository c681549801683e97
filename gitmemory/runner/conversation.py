"""Carrying an exchange from one run into the next. It is a committed file, so it travels with the remote."""

from __future__ import annotations

import hashlib
import re
from datetime import datetime

from gitmemory.agent.memory import add
from gitmemory.agent.memory.writing.summarize import Unfaithful, summarize
from gitmemory.agent.runs.state import timestamp
from gitmemory.core.base import names
from gitmemory.core.base.errors import GitMemoryError
from gitmemory.core.git.disk import write_whole
from gitmemory.core.markdown.front_matter import read_damaged_page, write_page
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import redact
from gitmemory.runner.record_writer import quoted

_FOLDER = f"{names.RUNS}/conversations"
_INSTRUCTION = (
    "From this conversation, list what is worth remembering, one short fact to a line. Keep every doubt and limit."
)


def earlier_exchanges(store: Store, key: str, now: datetime) -> list[str]:
    """Oldest first; none once the conversation has been idle for too long."""
    page = read_damaged_page(store.work_tree.read(store.root.path(_path_of(key))))
    try:
        idle = (now - datetime.fromisoformat(page.get("updated"))).total_seconds()
    except (ValueError, TypeError):
        return []
    is_going = idle <= store.committed_config.run.conversation_idle
    if is_going and page.body:
        return re.split(r"\n\n(?=## They said)", page.body)
    return []


def add_exchange(store: Store, key: str, started: datetime, task: str, answer: str) -> list[str]:
    """Returns notes for the next run. What leaves the conversation stays searchable in the run records."""
    budget = store.committed_config.run.conversation_chars
    share = max(20, budget // 3)
    exchanges = [
        *earlier_exchanges(store, key, started),
        f"## They said\n{quoted(task, share)}\n\n## You answered\n{quoted(answer, share)}",
    ]
    dropped: list[str] = []
    while len(exchanges) > 1 and sum(map(len, exchanges)) > budget:
        half = len(exchanges) // 2
        dropped, exchanges = dropped + exchanges[:half], exchanges[half:]
    page = write_page({"conversation": key, "updated": timestamp(store.now)}, "\n\n".join(exchanges))
    write_whole(store.work_tree.place(store.root.path(_path_of(key))), redact(page).encode(errors="replace"))
    return _distil(store, key, dropped) if dropped else []


def is_conversation(path: str) -> bool:
    return path.startswith(f"{_FOLDER}/") and path.endswith(".md")


def _distil(store: Store, key: str, exchanges: list[str]) -> list[str]:
    summarizer = store.committed_config.summarizer
    texts = [
        re.sub(r"(?m)^(?:## (.*)|>)", lambda match: f"{match[1]}:" if match[1] else "", each) for each in exchanges
    ]
    try:
        if summarizer:
            for line in summarize(summarizer, store.repository.folder, _INSTRUCTION, texts):
                add.add(store.reopened(), line, None, f"conversation {key}", None)
    except (Unfaithful, GitMemoryError) as why:
        return [f"A summary of conversation {key} was not added to memory: {why}. `gitmemory search` still finds it."]
    return []


def _path_of(key: str) -> str:
    """Any text is a key. One that is no safe file name, in any file system's case, is hashed."""
    name = (
        key
        if re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,60}", key)
        else "key." + hashlib.sha1(key.encode(errors="replace")).hexdigest()[:16]
    )
    return f"{_FOLDER}/{name}.md"
