"""Write run records, and delete old ones.

A run record is a Markdown file in runs/ that says what one run did. A deleted record is still in git's history.
"""

from __future__ import annotations

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from gitmemory.agent.runs.record_index import load_indexed_records
from gitmemory.agent.runs.records import (
    RunRecord,
    format_run_id_prefix,
    get_record_path,
    is_dated_in_future,
    list_record_paths,
    strip_colour_codes,
)
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.disk import write_atomically
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.rules.content import strip_banned_text
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import redact
from gitmemory.runner.workspace import Workspace

_SHORT_SECTIONS = ("Task", "Output", "Errors")
_MAX_SHORT_SECTION_CHARS = 8_000
_MAX_LONG_SECTION_CHARS = 80_000  # for the other sections, such as a transcript
_MAX_QUOTED_LINES = 5_000
_MAX_EVENTS = 300  # a long pause logs many skipped starts, of which only the last are kept


def new_run_id(now: datetime) -> str:
    """Return an id that sorts by time. It ends in random digits, in case two machines start at the same moment."""
    milliseconds = now.microsecond // 1000
    return f"{format_run_id_prefix(now)}-{milliseconds:03}{secrets.token_hex(2)}"


def write_record(workspace: Workspace, store: Store, record: RunRecord, sections: Mapping[str, str]) -> None:
    """Write the record to the work tree, with secrets masked. `sections` maps each heading of its body to a text."""
    body_parts = []
    for title, text in sections.items():
        if text.strip():
            max_chars = _MAX_SHORT_SECTION_CHARS if title in _SHORT_SECTIONS else _MAX_LONG_SECTION_CHARS
            quotation = as_block_quote(workspace.gate.mask(text), max_chars)
            body_parts.append(f"## {title}\n{quotation}")

    record = replace(record, events=record.events[-_MAX_EVENTS:], body="\n\n".join(body_parts))
    content = workspace.gate.mask(record.as_text()).encode(errors="replace")
    write_atomically(store.work_tree.disk_path(get_record_path(workspace.root, record.run)), content)


def as_block_quote(text: str, max_chars: int) -> str:
    """Return the end of a text as a Markdown block quote, so that none of its lines can be mistaken for a heading."""
    text = redact(strip_colour_codes(text)).strip()
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = strip_banned_text(text)
    if len(text) > max_chars:
        text = "… " + text[-max_chars:]
    lines = text.split("\n")[-_MAX_QUOTED_LINES:]
    return "\n".join(f"> {line}".rstrip() for line in lines)


def count_entry_changes(store: Store, start_commit: str) -> tuple[int, int]:
    """Return how many entries the memory files have gained, and how many they have lost, since the run started."""
    paths = store.layout_of(store.head).paths(MEMORY)
    start = store.snapshot_at(start_commit or None)
    if all(start.read(path) == store.work_tree.read(path) for path in paths):
        return 0, 0

    before = _entry_texts(store, paths, start)
    after = _entry_texts(store, paths, store.work_tree)
    return len(after - before), len(before - after)


def _entry_texts(store: Store, paths: Sequence[str], snapshot: Snapshot) -> set[str]:
    texts: set[str] = set()
    for path in paths:
        document = store.read(path, MEMORY, snapshot)
        texts.update(entry.text for entry in MEMORY.live_entries(document))
    return texts


def prune_records(store: Store) -> None:
    """Delete the oldest records from the work tree, so that about `keep_records` remain.

    Only committed, unchanged records are deleted. The latest record of each schedule is kept, because it says when
    that schedule last ran.
    """
    paths = list_record_paths(store.work_tree, store.now)
    keep_count = store.committed_config.run.keep_records
    old_paths = paths[:-keep_count]
    paths_to_load = paths if old_paths else []  # with nothing to delete, no record needs to be read
    records = load_indexed_records(store, paths_to_load)

    # For each schedule, keep both the latest record from the past and the latest that is dated in the future. A future
    # date means that some clock is wrong, and if it is this machine's, then that record really is the latest.
    # The records come oldest first, so a later one overwrites an earlier one here.
    latest_paths = {}
    for path, record in records.items():
        if record.schedule:
            is_in_future = is_dated_in_future(record.run, store.now)
            latest_paths[record.schedule, is_in_future] = path

    for path in old_paths:
        is_run_record = path in records and get_record_path(store.root, records[path].run) == path
        if not is_run_record or path in latest_paths.values():
            continue
        if store.head.read(path) == store.work_tree.read(path):
            store.work_tree.remove(path)
