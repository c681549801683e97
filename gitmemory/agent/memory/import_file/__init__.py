"""Taking another tool's memory in: dates kept, the file cited, and nothing added twice."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from gitmemory.agent.memory.add import worded
from gitmemory.agent.memory.import_file.foreign import Note, read_foreign
from gitmemory.agent.memory.writing.placement import insert
from gitmemory.agent.todo import editing as todo_writer
from gitmemory.agent.writer import findings_for, save
from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.errors import Refused, UsageError
from gitmemory.core.base.model import errors_in
from gitmemory.core.check.edit_guard import Edit
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.todo import TODO, read_items
from gitmemory.core.git.disk import write_lock
from gitmemory.core.markdown.limits import MAX_BYTES, decode
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.markdown.splice import as_text
from gitmemory.core.matching.reading import read
from gitmemory.core.rules.content import without_banned
from gitmemory.core.rules.files import usage
from gitmemory.core.store.store import Store
from gitmemory.core.text import tags
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.words import shorten


@dataclass
class Imported:
    """`waiting` did not fit under the cap: commit, compact and import again. `skipped` says why, item by item."""

    added: int = 0
    already_there: int = 0
    waiting: int = 0
    skipped: list[str] = field(default_factory=list)
    unknown_keys: list[str] = field(default_factory=list)
    unread_dates: list[str] = field(default_factory=list)  # they name no single day, and are kept as they were written


def import_file(store: Store, file: Path) -> Imported:
    if not file.is_file():
        raise UsageError(f"there is no file {file}")
    with file.open("rb") as opened:
        notes, unknown = read_foreign(decode(opened.read(MAX_BYTES + 1), file.name, by_lines=False), file.name)
    notes = [note._replace(text=as_text(without_banned(redact(_encodable(note.text))))) for note in notes]
    if not any(note.text for note in notes):
        raise UsageError(
            f"{file.name} holds nothing to import" + (f"; unknown keys: {', '.join(unknown)}" if unknown else "")
        )
    result = Imported(
        unknown_keys=unknown,
        unread_dates=list(dict.fromkeys(filter(None, (note.unread_day for note in notes if not note.day)))),
    )
    _remember(store, [note for note in notes if note.kind not in ("todo", "next")], file.name, result)
    for note in sorted((note for note in notes if note.kind in ("todo", "next")), key=lambda note: note.kind == "next"):
        _list(store.reopened(), note, result)
    return result


def _remember(store: Store, notes: list[Note], name: str, result: Imported) -> None:
    """State, facts and the graveyard go first, then the log from its oldest entry, which is what `compact` drops."""
    notes = notes[::-1]  # each is put above the last, so that those of one day keep their order
    notes.sort(key=lambda note: (note.kind not in ("state", "fact", "killed"), note.day or store.today))
    texts = [(note, text) for note in notes for text in _texts(note, name, store.today, store.policy.entry_chars)]

    with write_lock(store.repository):
        known = _ever_held(store, [text for _, text in texts])
        before = document = store.document(MEMORY)
        cap = store.policy.caps[MEMORY.name]
        for note, text in texts:
            identity = read(text).fingerprint, str(note.day or "")
            if identity in known:
                result.already_there += 1
                continue
            known.add(identity)
            grown = document if result.waiting else insert(document, text, note.kind, store.today)
            if result.waiting or any(used > limit for _, used, limit in usage(grown, cap)):
                result.waiting += 1
            elif errors := errors_in(findings_for(store, MEMORY, document, grown)):
                result.skipped.append(f"{shorten(note.text)}: {errors[0].message}")
            else:
                document, result.added = grown, result.added + 1
        if document != before:
            save(store, MEMORY, before, Edit(document, adds=result.added), name)


@retry_on_cache_error
def _ever_held(store: Store, texts: list[str]) -> set[tuple[str, str]]:
    """Return the fingerprint of each of these texts that the history has, once with its day and once with none."""
    with store.source().open_lineage() as lineage:
        versions = [version for text in texts for version in lineage.worded_as(text)]
    return {(read(version.text).fingerprint, day) for version in versions for day in (read(version.text).day, "")}


def _texts(note: Note, name: str, today: date, limit: int) -> Iterator[str]:
    """The note as entries; a long one is divided."""
    source = f"{name}, citing {as_text(note.source)}" if note.source else name
    source = source.replace("(", "").replace(")", "")
    had = f'its date "{note.unread_day}" names no single day' if note.unread_day else "had no date"
    mark = "" if note.day else " " + tags.written(tags.IMPORTED, f"{today}, {had}")
    room = max(40, limit - len(worded(str(today), "", note.kind, source) + mark) - 35)
    for part in textwrap.wrap(note.text, room, break_on_hyphens=False):
        if note.kind == "killed" and not marks_of(part).post_mortem.reason:
            part += " — no reason was recorded"
        yield worded(str(note.day or today), part, note.kind, source) + mark


@retry_on_cache_error
def _was_listed(store: Store, note: Note) -> bool:
    with store.source().open_lineage() as lineage:
        return any(version.file == store.path_of(TODO) for version in lineage.worded_as(note.text))


def _list(store: Store, note: Note, result: Imported) -> None:
    try:
        if any(item.text == note.text for item in read_items(store.document(TODO))) or _was_listed(store, note):
            result.already_there += 1
            return
        todo_writer.add(store, f"[x] {note.text}" if note.is_done else note.text, top=note.kind == "next")
        result.added += 1
    except (Refused, UsageError) as why:
        result.skipped.append(f"{shorten(note.text)}: {why}")


def _encodable(text: str) -> str:
    """JSON can spell half of a surrogate pair, which no file can hold."""
    return text.encode(errors="replace").decode()
