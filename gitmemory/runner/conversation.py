"""Continue a conversation across runs.

An exchange is one run's task and the agent's answer. The recent exchanges of each conversation are kept in a
committed file, so any clone can continue it. The caller identifies a conversation by a key, which may be any text.
"""

from __future__ import annotations

import hashlib
import re
from datetime import datetime

from gitmemory.agent.memory import add
from gitmemory.agent.memory.writing.summarize import UnfaithfulSummary, summarize
from gitmemory.agent.runs.state import format_timestamp
from gitmemory.core.base import names
from gitmemory.core.base.errors import GitMemoryError
from gitmemory.core.git.disk import write_atomically
from gitmemory.core.markdown.front_matter import format_page, read_page_leniently
from gitmemory.core.store.store import Store
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.masking import redact
from gitmemory.runner.record_writer import as_block_quote

_FOLDER = f"{names.RUNS_FOLDER}/conversations"
_MIN_MESSAGE_CHARS = 20
_KEY_HASH_CHARS = 16
_SUMMARY_INSTRUCTION = (
    "From this conversation, list what is worth remembering, one short fact to a line. Keep every doubt and limit."
)

# The blank line before "## They said", which starts each exchange.
_EXCHANGE_SEPARATOR = regex(r"\n\n(?=## They said)")
# A heading such as "## They said", or the ">" at the start of a quoted line.
_HEADING_OR_QUOTE_MARK = regex(r"(?m)^(?:## (.*)|>)")
# A key such as "ticket-42", which is a safe file name even on a file system that ignores case.
_SAFE_FILE_NAME = regex(r"[a-z0-9][a-z0-9_-]{0,60}")


def read_exchanges(store: Store, key: str, now: datetime) -> list[str]:
    """Return the conversation's exchanges, oldest first. Return none if it has been idle for too long."""
    page = read_page_leniently(store.work_tree.read(_conversation_path(store, key)))
    try:
        last_updated = datetime.fromisoformat(page.get("updated"))
        idle_seconds = (now - last_updated).total_seconds()
    except (ValueError, TypeError):
        return []
    is_active = idle_seconds <= store.committed_config.run.conversation_idle
    if is_active and page.body:
        return _EXCHANGE_SEPARATOR.split(page.body)
    return []


def add_exchange(store: Store, key: str, started: datetime, task: str, answer: str) -> list[str]:
    """Append an exchange to the conversation, and return notes for the next run.

    If the conversation grows too long, the oldest exchanges are dropped. They can still be searched in the run records.
    """
    max_chars = store.committed_config.run.conversation_chars
    max_message_chars = max(_MIN_MESSAGE_CHARS, max_chars // 3)

    exchanges = read_exchanges(store, key, started)
    quoted_task = as_block_quote(task, max_message_chars)
    quoted_answer = as_block_quote(answer, max_message_chars)
    exchanges.append(f"## They said\n{quoted_task}\n\n## You answered\n{quoted_answer}")

    dropped: list[str] = []
    while len(exchanges) > 1 and sum(len(exchange) for exchange in exchanges) > max_chars:
        half = len(exchanges) // 2
        dropped += exchanges[:half]
        exchanges = exchanges[half:]

    page = format_page({"conversation": key, "updated": format_timestamp(store.now)}, "\n\n".join(exchanges))
    write_atomically(store.work_tree.disk_path(_conversation_path(store, key)), redact(page).encode(errors="replace"))
    if not dropped:
        return []
    return _summarize_into_memory(store, key, dropped)


def is_conversation_file(path: str) -> bool:
    return path.startswith(f"{_FOLDER}/") and path.endswith(".md")


def _summarize_into_memory(store: Store, key: str, exchanges: list[str]) -> list[str]:
    """Add a summary of these exchanges to the memory, if a summarizer is configured. Return a note if that fails."""
    summarizer = store.committed_config.summarizer
    if not summarizer:
        return []
    texts = [_as_plain_text(exchange) for exchange in exchanges]
    try:
        for fact in summarize(summarizer, store.repository.folder, _SUMMARY_INSTRUCTION, texts):
            add.add(store.reopen(), fact, None, f"conversation {key}", None)
    except (UnfaithfulSummary, GitMemoryError) as error:
        return [f"A summary of conversation {key} was not added to memory: {error}. `gitmemory search` still finds it."]
    return []


def _as_plain_text(exchange: str) -> str:
    """Turn "## They said" into "They said:", and remove the quote marks."""

    def replacement(match: re.Match[str]) -> str:
        heading = match[1]
        return f"{heading}:" if heading else ""

    return _HEADING_OR_QUOTE_MARK.sub(replacement, exchange)


def _conversation_path(store: Store, key: str) -> str:
    """Return the path of the conversation's file. A key that is not a safe file name is hashed."""
    if _SAFE_FILE_NAME.fullmatch(key):
        name = key
    else:
        digest = hashlib.sha1(key.encode(errors="replace")).hexdigest()
        name = f"key.{digest[:_KEY_HASH_CHARS]}"
    return store.root.path(f"{_FOLDER}/{name}.md")
