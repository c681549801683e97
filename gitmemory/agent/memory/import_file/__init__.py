"""The `import` command: copy another tool's memory file into this memory and its to-do list.

Each imported entry keeps its date and cites the file as its source. Importing the same file again adds nothing twice.
"""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from gitmemory.agent.memory.add import format_entry
from gitmemory.agent.memory.import_file.foreign import ForeignItem, parse_foreign_file
from gitmemory.agent.memory.writing.placement import insert_entry
from gitmemory.agent.todo import editing as todo_editing
from gitmemory.agent.writer import check_and_save, check_edit
from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.errors import Refused, UsageError
from gitmemory.core.base.model import only_errors
from gitmemory.core.check.edit_guard import Edit
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.todo import TODO, read_items
from gitmemory.core.git.disk import write_lock
from gitmemory.core.markdown.limits import MAX_BYTES, decode
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.markdown.splice import escape_entry_text
from gitmemory.core.matching.analysis import analyze
from gitmemory.core.rules.content import strip_banned_text
from gitmemory.core.rules.files import measure_cap_usage
from gitmemory.core.store.store import Store
from gitmemory.core.text import tags
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.words import shorten

_TASK_KINDS = ("todo", "next")
_NO_REASON_SUFFIX = " — no reason was recorded"

# These apply when a long item is split into several entries.
_MIN_PART_CHARS = 40
_SPARE_CHARS = 35  # enough for _NO_REASON_SUFFIX


@dataclass
class Imported:
    """The result of an import."""

    added: int = 0
    already_there: int = 0
    waiting: int = 0  # the entries that did not fit under the size cap; commit, compact and import again
    skipped: list[str] = field(default_factory=list)  # each item that was refused, with the reason
    unknown_keys: list[str] = field(default_factory=list)
    unread_dates: list[str] = field(default_factory=list)  # dates like "last spring", which are kept as written


def import_file(store: Store, file: Path) -> Imported:
    """Import a JSON or YAML file. An item that breaks a rule is skipped, and the others are still imported."""
    if not file.is_file():
        raise UsageError(f"there is no file {file}")
    with file.open("rb") as stream:
        text = decode(stream.read(MAX_BYTES + 1), file.name, check_lines=False)

    items, unknown_keys = parse_foreign_file(text, file.name)
    items = [item._replace(text=_sanitize(item.text)) for item in items]
    if not any(item.text for item in items):
        message = f"{file.name} contains nothing to import"
        if unknown_keys:
            message += f"; unknown keys: {', '.join(unknown_keys)}"
        raise UsageError(message)

    unparsed_dates = [item.unparsed_date for item in items if item.unparsed_date and not item.day]
    result = Imported(unknown_keys=unknown_keys, unread_dates=list(dict.fromkeys(unparsed_dates)))

    _import_entries(store, [item for item in items if item.kind not in _TASK_KINDS], file.name, result)
    # The next action is imported last, because it goes on top of the list.
    tasks = [item for item in items if item.kind == "todo"] + [item for item in items if item.kind == "next"]
    for task in tasks:
        _import_task(store.reopen(), task, result)
    return result


def _sanitize(text: str) -> str:
    """Return the text on one line, with secrets masked and banned text removed."""
    text = text.encode(errors="replace").decode()  # JSON can contain a lone surrogate, which UTF-8 cannot encode
    return escape_entry_text(strip_banned_text(redact(text)))


def _import_entries(store: Store, items: list[ForeignItem], file_name: str, result: Imported) -> None:
    """Add the items to the memory file until it reaches its size cap, and count them in `result`."""
    candidates = []
    for item in _sort_for_import(items, store.today):
        for text in _format_as_entries(item, file_name, store.today, store.enforced_config.entry_chars):
            candidates.append((item, text))

    with write_lock(store.repository):
        seen = _find_in_history(store, [text for _, text in candidates])
        cap = store.enforced_config.caps[MEMORY.name]
        before = store.read_primary(MEMORY)
        document = before
        is_full = False
        for item, text in candidates:
            identity = (analyze(text).fingerprint, str(item.day or ""))
            if identity in seen:
                result.already_there += 1
                continue
            seen.add(identity)
            if is_full:
                result.waiting += 1
                continue

            with_entry = insert_entry(document, text, item.kind, store.today)
            is_full = any(used > limit for _unit, used, limit in measure_cap_usage(with_entry, cap))
            if is_full:
                result.waiting += 1
            elif errors := only_errors(check_edit(store, MEMORY, document, with_entry)):
                result.skipped.append(f"{shorten(item.text)}: {errors[0].message}")
            else:
                document = with_entry
                result.added += 1

        if document != before:
            check_and_save(store, MEMORY, before, Edit(document, added_count=result.added), file_name)


def _sort_for_import(items: list[ForeignItem], today: date) -> list[ForeignItem]:
    """Put state, facts and killed ideas first. The log follows, oldest first, because `compact` drops the oldest."""

    def sort_key(item: ForeignItem) -> tuple[bool, date]:
        is_log_entry = item.kind not in ("state", "fact", "killed")
        return is_log_entry, item.day or today

    # Each entry is inserted above the previous one of the same day, so reversing them keeps their original order.
    last_first = items[::-1]
    return sorted(last_first, key=sort_key)


@retry_on_cache_error
def _find_in_history(store: Store, texts: list[str]) -> set[tuple[str, str]]:
    """Return (fingerprint, day) for each of these texts that the memory has ever contained.

    Each fingerprint is also listed with an empty day, which matches an item that has no date.
    """
    identities = set()
    with store.lineage_source().open_lineage() as lineage:
        for text in texts:
            for version in lineage.versions_with_same_words(text):
                reading = analyze(version.text)
                identities.add((reading.fingerprint, reading.day))
                identities.add((reading.fingerprint, ""))
    return identities


def _format_as_entries(item: ForeignItem, file_name: str, today: date, max_chars: int) -> Iterator[str]:
    """Yield the text of the entry for this item, or of several entries if the item is too long for one."""
    source = f"{file_name}, citing {escape_entry_text(item.source)}" if item.source else file_name
    source = source.replace("(", "").replace(")", "")  # the source itself is written in parentheses
    suffix = "" if item.day else f" {_undated_mark(item, today)}"

    overhead = len(format_entry(str(today), body="", kind=item.kind, source=source) + suffix)
    part_chars = max(_MIN_PART_CHARS, max_chars - overhead - _SPARE_CHARS)
    for part in textwrap.wrap(item.text, part_chars, break_on_hyphens=False):
        if item.kind == "killed" and not marks_of(part).post_mortem.reason:
            part += _NO_REASON_SUFFIX  # the rules require a reason for every killed idea
        yield format_entry(str(item.day or today), part, item.kind, source) + suffix


def _undated_mark(item: ForeignItem, today: date) -> str:
    """Return the mark that says an entry's date is only the day of the import."""
    if item.unparsed_date:
        return tags.format_tag(tags.IMPORTED, f'{today}, its date "{item.unparsed_date}" names no single day')
    return tags.format_tag(tags.IMPORTED, f"{today}, had no date")


def _import_task(store: Store, task: ForeignItem, result: Imported) -> None:
    """Add a task to the to-do list unless it is or ever was there, and count it in `result`."""
    try:
        is_listed = any(item.text == task.text for item in read_items(store.read_primary(TODO)))
        if is_listed or _was_ever_listed(store, task):
            result.already_there += 1
            return
        text = f"[x] {task.text}" if task.is_done else task.text
        todo_editing.add(store, text, top=task.kind == "next")
        result.added += 1
    except (Refused, UsageError) as error:
        result.skipped.append(f"{shorten(task.text)}: {error}")


@retry_on_cache_error
def _was_ever_listed(store: Store, task: ForeignItem) -> bool:
    with store.lineage_source().open_lineage() as lineage:
        return any(version.file == store.require_path(TODO) for version in lineage.versions_with_same_words(task.text))
