"""Adding to the to-do list, and changing an item's state or place."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace

from gitmemory.core.errors import UsageError
from gitmemory.markdown.blocks import cells, marker_of
from gitmemory.markdown.document import Document
from gitmemory.markdown.entry import Entry
from gitmemory.markdown.marks import with_suffix
from gitmemory.markdown.splice import (
    Splice,
    appending,
    as_row,
    as_text,
    end_of_section,
    inserting_item,
    renumbered,
    replacing,
    spliced,
)
from gitmemory.markdown.tasks import CHECKBOX, block_note, is_active_section, without_block_note
from gitmemory.roles.todo import TODO, Item, next_item, read_items
from gitmemory.store.store import Store
from gitmemory.text.secrets import redact
from gitmemory.text.words import shorten
from gitmemory.write.writer import Written, required, write

_STATUS_COLUMN = re.compile(r"(?i)status|state|done|状态")
_BLOCK_COLUMN = re.compile(r"(?i)block(?:ed|er)|unblock")
_TASK_COLUMN = re.compile(r"(?i)task|item|what|action|to-?do|desc|title|任务")


def add(store: Store, text: str, top: bool) -> Written:
    words = required(re.sub(r"^(?:[-*+] )?\[ \] ", "", as_text(text)), "the item")

    def edit(document: Document) -> Document:
        active = _active_list(document)
        if not active:
            return spliced(document, _first_item(document, words))
        model = active[0 if top else -1].entry
        line = model.line if top else model.end_line + 1
        if model.shape == "row":
            return spliced(document, Splice(line, 0, [_new_row(model, words)]))
        marker = marker_of(document.lines[model.line - 1])
        marker = re.sub(r"\d+", lambda number: str(int(number[0]) + (not top)), marker)
        box = "[ ] " if CHECKBOX.match(model.text) and not CHECKBOX.match(words) else ""
        added = spliced(document, inserting_item(document, line, [f"{marker}{box}{words}"]))
        return renumbered(added) if top else added

    return write(store, TODO, edit, text)


def done(store: Store, name: str) -> Written:
    return _change(store, name, "done", lambda lines, item: _with_status(_unblocked(lines, item), item, "x", "done"))


def block(store: Store, name: str, on: str, unblocks: str) -> Written:
    reason, who = (as_text(re.sub(r"[;()\[\]|]", " ", words)) for words in (on, unblocks))
    note = block_note(reason, who)
    return _change(store, name, "blocked", lambda lines, item: with_suffix(_unblocked(lines, item), note), note)


def unblock(store: Store, name: str) -> Written:
    return _change(store, name, "open", _unblocked)


def top(store: Store, name: str) -> Written:
    moved: list[str] = []

    def edit(document: Document) -> Document:
        item, active = find(document, name), _active_list(document)
        moved.append(item.entry.text)
        if item.status != "open":
            raise UsageError(f'"{shorten(item.text, 60)}" is {item.status}, so it cannot be next')
        rival = next_item(read_items(document))
        if rival and rival.task.claims_top and rival != item:
            raise UsageError(f"line {rival.entry.line} is marked as the top priority; take its mark off first")
        first = active[0].entry if active else item.entry
        if first.columns != item.entry.columns:
            raise UsageError("that item is in a list of another shape; move it by hand")
        lines = document.source(item.entry)
        if first.shape == "item":
            lines[0] = marker_of(document.lines[first.line - 1]) + lines[0][len(marker_of(lines[0])) :]
        return (
            document
            if first == item.entry
            else renumbered(spliced(document, Splice(first.line, 0, lines), replacing(item.entry)))
        )

    return replace(write(store, TODO, edit, name), text=redact(moved[0]))


def find(document: Document, name: str) -> Item:
    """An item by its number in `gitmemory todo`, or by words that only it has."""
    items = read_items(document)
    if re.fullmatch(r"[0-9]{1,6}", name):
        if not 0 < int(name) <= len(items):
            raise UsageError(f"there is no item {name}; `gitmemory todo` lists them")
        return items[int(name) - 1]
    wanted = as_text(required(name, "the item's name")).casefold()
    fitting = [item for item in items if wanted in item.text.casefold()]
    fitting = [item for item in fitting if item.status != "done"] or fitting
    fitting = [item for item in fitting if item.text.casefold() == wanted] or fitting
    if len(fitting) != 1:
        raise UsageError(f'"{name}" fits {len(fitting)} items; give a number from `gitmemory todo`')
    return fitting[0]


def _change(
    store: Store, name: str, status: str, alter: Callable[[list[str], Item], list[str]], note: str = ""
) -> Written:
    def edit(document: Document) -> Document:
        item = find(document, name)
        result = spliced(document, replacing(item.entry, alter(document.source(item.entry), item)))
        now = next((entry.marks.task for entry in result.entries if entry.line == item.entry.line), None)
        if not now or now.status != status:
            raise UsageError(
                f"line {item.entry.line} would not count as {status}, by its words or heading; edit it by hand"
            )
        return result

    return write(store, TODO, edit, f"{name} {note}".strip())


def _active_list(document: Document) -> list[Item]:
    items = read_items(document)
    first = next((item for item in items if item.task.is_active), None) or next(
        (item for item in items if is_active_section(item.entry.section)), None
    )
    return [item for item in items if first and item.entry.setting == first.entry.setting]


def _first_item(document: Document, words: str) -> Splice:
    lines = [f"1. {words}" if CHECKBOX.match(words) else f"1. [ ] {words}"]
    headings = [each for each in document.outline.headings if is_active_section(each.section)]
    if headings:
        return inserting_item(document, end_of_section(document, headings[min(1, len(headings) - 1)].line), lines)
    return appending(document, ["## To do", *lines] if document.outline.headings else lines)


def _new_row(model: Entry, words: str) -> str:
    row = ["open" if _STATUS_COLUMN.match(column) else "" for column in model.columns] or [""]
    longest = max(range(len(row)), key=lambda at: len("".join(cells(model.text)[at : at + 1])))
    row[next((at for at, column in enumerate(model.columns) if _TASK_COLUMN.search(column)), longest)] = words
    return as_row(row)


def _with_status(lines: list[str], item: Item, mark: str, word: str) -> list[str]:
    if item.entry.shape == "row":
        row = list(cells(lines[0]))
        column = next(
            (at for at, title in enumerate(item.entry.columns[: len(row)]) if _STATUS_COLUMN.match(title)), None
        )
        if column is None:
            raise UsageError("this table has no Status column; add one, or edit the row by hand")
        row[column] = word
        return [as_row(row)]
    marker = marker_of(lines[0])
    rest = lines[0][len(marker) :]
    box = CHECKBOX.match(rest)
    return [f"{marker}[{mark}] {rest[box.end() :] if box else rest}", *lines[1:]]


def _unblocked(lines: list[str], item: Item) -> list[str]:
    if item.status != "blocked":
        return lines
    if item.entry.shape == "row":
        row = zip(item.entry.columns, cells(lines[0]), strict=False)
        cleared = ["" if _BLOCK_COLUMN.match(column) else without_block_note(cell) for column, cell in row]
        return [
            as_row(
                [
                    cell or ("open" if _STATUS_COLUMN.match(title) else "")
                    for title, cell in zip(item.entry.columns, cleared, strict=False)
                ]
            )
        ]
    marker = marker_of(lines[0])
    first, *nested = item.entry.text.split("\n")
    kept = [" " * len(marker) + line.strip() for line in nested if not re.match(r"(?i)\s*- \W*(?:un)?block", line)]
    return [marker + without_block_note(first).replace("[!]", "[ ]", 1).rstrip(), *kept]
