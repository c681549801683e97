"""Writing and pruning run records. Old ones leave the tree, not the history."""

from __future__ import annotations

import secrets
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

from gitmemory.agent.runs.record_index import indexed_records
from gitmemory.agent.runs.records import RunRecord, id_prefix, is_ahead, record_path, record_paths, without_colours
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.disk import write_whole
from gitmemory.core.rules.content import without_banned
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import redact
from gitmemory.runner.workspace import Workspace

_OUTPUT_CHARS, _TRANSCRIPT_CHARS, _MOST_EVENTS = 8_000, 80_000, 300


def new_id(now: datetime) -> str:
    """Ids sort by time, and two machines that start together still differ."""
    return f"{id_prefix(now)}-{now.microsecond // 1000:03}{secrets.token_hex(2)}"


def write_record(workspace: Workspace, store: Store, record: RunRecord, parts: Mapping[str, str]) -> None:
    """`parts` are the body's sections. A long pause leaves many skips, of which the last are kept."""
    limits = {title: _OUTPUT_CHARS if title in ("Task", "Output", "Errors") else _TRANSCRIPT_CHARS for title in parts}
    quotations = {
        title: quoted(workspace.gate.mask(text), limits[title]) for title, text in parts.items() if text.strip()
    }
    body = "\n\n".join(f"## {title}\n{text}" for title, text in quotations.items())
    text = replace(record, events=record.events[-_MOST_EVENTS:], body=body).as_text()
    write_whole(
        store.work_tree.place(record_path(workspace.root, record.run)),
        workspace.gate.mask(text).encode(errors="replace"),
    )


def quoted(text: str, limit: int) -> str:
    """The end of a text as a quotation, in which no line can pass for a heading."""
    text = without_banned(redact(without_colours(text)).strip().replace("\r\n", "\n").replace("\r", "\n"))
    text = text if len(text) <= limit else "… " + text[-limit:]
    return "\n".join(f"> {line}".rstrip() for line in text.split("\n")[-5000:])


def entry_counts(store: Store, read: str) -> tuple[int, int]:
    """How many entries the memory files have gained and lost since the run read them."""
    paths = store.layout_of(store.head).paths(MEMORY)
    versions = (store.at(read or None), store.work_tree)
    before, after = (
        {entry.text for path in paths for entry in MEMORY.standing(store.read(path, MEMORY, version))}
        for version in versions
    )
    return len(after - before), len(before - after)


def prune(store: Store) -> None:
    """Only committed records go. Each schedule's latest stays, as it says when that schedule last ran."""
    paths = record_paths(store.work_tree, store.now)
    old = paths[: -store.committed_config.run.keep_records]
    read = indexed_records(store, paths if old else [])
    # If it is this machine's clock that is wrong, the true latest is among those that seem to be ahead.
    latest = {
        (record.schedule, is_ahead(record.run, store.now)): path for path, record in read.items() if record.schedule
    }
    for path in old:
        is_ours = path in read and record_path(store.root, read[path].run) == path
        if is_ours and path not in latest.values() and store.head.read(path) == store.work_tree.read(path):
            store.work_tree.remove(path)
