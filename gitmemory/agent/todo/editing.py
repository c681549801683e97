"""Adding to the to-do list, and changing an item's state or place."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from itertools import chain

from gitmemory.agent.writer import Written, required, write
from gitmemory.core.base.errors import UsageError
from gitmemory.core.check.edit_guard import Edit, require_only
from gitmemory.core.formats.todo import TODO, Item, next_item, question_in, read_items
from gitmemory.core.markdown.blocks import cells, marker_of
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.marks import own_height, with_suffix
from gitmemory.core.markdown.splice import (
    Splice,
    appending,
    as_row,
    as_text,
    edged_like,
    end_of_section,
    inserting_item,
    renumbered,
    replacing,
    spliced,
    with_cell,
)
from gitmemory.core.markdown.tasks import (
    BLOCK_COLUMN,
    CHECKBOX,
    NESTED_NOTE,
    STATUS_COLUMN,
    block_note,
    is_active_section,
    without_block_note,
    without_bracketed_note,
)
from gitmemory.core.store.store import Store
from gitmemory.core.text import dates, tags
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import shorten

_TASK_COLUMN = regex(r"(?i)task|item|what|action|to-?do|desc|title|任务")


def add(store: Store, text: str, top: bool, is_blocked: bool = False, after: str = "") -> Written:
    words = required(re.sub(r"^(?:[-*+] )?\[ \] ", "", as_text(text)), "the item")
    words += f" {tags.written(tags.AFTER, str(_day_to_come(after, store.today)))}" if after else ""

    def edit(document: Document) -> Edit:
        active = _active_list(document)
        added = (
            _beside(document, active[0 if top else -1].entry, words, top) if active else _first_item(document, words)
        )
        result = spliced(document, added)
        was, now = (
            sum(not is_blocked or item.status == "blocked" for item in read_items(each)) for each in (document, result)
        )
        if now != was + 1:
            raise UsageError("that would not be read as a task; give it in other words")
        return Edit(renumbered(result, document) if top else result)

    return write(store, TODO, edit, text)


def _day_to_come(text: str, today: date) -> date:
    words = text.strip().lower()
    if span := re.fullmatch(r"\+?(\d{1,4}) ?(d|days?|w|weeks?)", "1d" if words == "tomorrow" else words):
        return today + timedelta(int(span[1]) * (7 if span[2][0] == "w" else 1))
    found = dates.leading(text.strip())
    if not found or not found.value or found.text != text.strip():
        raise UsageError(f'"{text}" is no single day; write {today + timedelta(7)}, tomorrow or 3d')
    return found.value


def settled(document: Document, item: Item) -> Document:
    """After the owner's answer a question is done, and any other item is open. An odd one is left for the agent."""
    with suppress(UsageError):
        lines = (_ticked if question_in(item) else _unblocked)(document.source(item.entry), item)
        result = spliced(document, replacing(item.entry, lines))
        require_only("", document, Edit(result, [item.entry], adds=0))
        return result
    return document


def _beside(document: Document, model: Entry, words: str, is_above: bool) -> Splice:
    """A new item, in the shape of its neighbour."""
    line = model.line if is_above else model.end_line + 1
    if model.shape == "row":
        return Splice(line, 0, [edged_like(_new_row(model, words), document.lines[model.line - 1])])
    marker = marker_of(document.lines[model.line - 1])
    marker = re.sub(r"\d+", lambda number: str(int(number[0]) + (not is_above)), marker)
    box = "[ ] " if CHECKBOX.match(model.text) and not CHECKBOX.match(words) else ""
    return inserting_item(document, line, [f"{marker}{box}{words}"])


def done(store: Store, name: str) -> Written:
    return _change(store, name, "done", _ticked)


def block(store: Store, name: str, on: str, unblocks: str) -> Written:
    reason, who = (as_text(re.sub(r"[;()\[\]|]", " ", words)) for words in (on, unblocks))
    note = block_note(reason, who)
    return _change(store, name, "blocked", lambda lines, item: with_suffix(_unblocked(lines, item), note), note)


def unblock(store: Store, name: str) -> Written:
    return _change(store, name, "open", _unblocked)


def top(store: Store, name: str) -> Written:
    moved: list[str] = []

    def edit(document: Document) -> Edit:
        item, active = find(document, name), _active_list(document)
        moved.append(item.entry.text)
        if item.status != "open":
            raise UsageError(f'"{shorten(item.text, 60)}" is {item.status}, so it cannot be next')
        if (item.task.after or store.today) > store.today:
            raise UsageError(f'"{shorten(item.text, 60)}" waits for {item.task.after}; take that mark off first')
        rival = next_item(read_items(document), store.today)
        if rival and rival.task.claims_top and rival != item:
            raise UsageError(f"line {rival.entry.line} is marked as the top priority; take its mark off first")
        first = active[0].entry if active else item.entry
        if first.columns != item.entry.columns:
            raise UsageError("that item is in a list of another shape; move it by hand")
        lines = document.source(item.entry)
        if first.shape == "item":
            own, marker = marker_of(lines[0]), marker_of(document.lines[first.line - 1])
            pad = " " * max(0, len(marker) - len(own))  # children must stay under the item's text
            lines = [marker + lines[0][len(own) :], *(line and pad + line for line in lines[1:])]
        if first == item.entry:
            return Edit(document, adds=0)
        moved_up = spliced(document, Splice(first.line, 0, lines), replacing(item.entry))
        return Edit(renumbered(moved_up, document), [item.entry], adds=0)

    return replace(write(store, TODO, edit, name), text=moved[0])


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
        cause = f"{len(fitting)} items" if fitting else "no item"
        raise UsageError(f'"{name}" fits {cause}; give a number from `gitmemory todo`')
    return fitting[0]


def _change(
    store: Store, name: str, status: str, alter: Callable[[list[str], Item], list[str]], note: str = ""
) -> Written:
    def edit(document: Document) -> Edit:
        item = find(document, name)
        result = spliced(document, replacing(item.entry, alter(document.source(item.entry), item)))
        now = next((each for each in read_items(result) if each.entry.line == item.entry.line), None)
        if not now or now.status != status:
            raise UsageError(
                f"line {item.entry.line} would not count as {status}, by its words or heading; edit it by hand"
            )
        return Edit(result, [item.entry], adds=0)

    return write(store, TODO, edit, f"{name} {note}".strip())


def _active_list(document: Document) -> list[Item]:
    """The list that has the next action or, if nothing is open, the first that would."""
    items = read_items(document)
    fitting = chain(
        (item for item in items if item.task.is_active and item.status == "open"),
        (item for item in items if item.task.is_active),
        (item for item in items if item.is_in_active_list),
    )
    first = next(fitting, None)
    return [item for item in items if first and item.run == first.run]


def _first_item(document: Document, words: str) -> Splice:
    """Under the first heading that can take it, or else under a new one."""
    lines = [f"1. {words}" if CHECKBOX.match(words) else f"1. [ ] {words}"]
    headings = [heading for heading in document.outline.headings if is_active_section(heading.section)]
    for heading in headings[1:2] or headings:
        splice = inserting_item(document, end_of_section(document, heading.line), lines)
        if any(item.is_in_active_list for item in read_items(spliced(document, splice))):
            return splice
    return appending(document, ["## To do", *lines] if document.entries or document.outline.headings else lines)


def _new_row(model: Entry, words: str) -> str:
    row = ["open" if STATUS_COLUMN.match(column) else "" for column in model.columns] or [""]
    longest = max(range(len(row)), key=lambda at: len("".join(cells(model.text)[at : at + 1])))
    row[next((at for at, column in enumerate(model.columns) if _TASK_COLUMN.search(column)), longest)] = words
    return as_row(row)


def _ticked(lines: list[str], item: Item) -> list[str]:
    """Its words stay, but for a block note in brackets."""
    if item.entry.shape == "row":
        column = next((at for at, title in enumerate(item.entry.columns) if STATUS_COLUMN.match(title)), None)
        if column is None:
            raise UsageError("this table has no Status column; add one, or edit the row by hand")
        return [with_cell(lines[0], column, "done")]
    return _reworded(lines, lambda box, text: "[x] " + without_bracketed_note(text))


def _reworded(lines: list[str], alter: Callable[[str, str], str]) -> list[str]:
    """`alter` gets an item's checkbox and its own text. What is nested under it stays as it is."""
    height, marker = own_height(lines), marker_of(lines[0])
    text = "\n".join(lines[:height])[len(marker) :]
    at = box.end() if (box := CHECKBOX.match(text)) else 0
    return [*(marker + alter(text[:at], text[at:])).split("\n"), *lines[height:]]


def _unblocked(lines: list[str], item: Item) -> list[str]:
    if item.status != "blocked":
        return lines
    if item.entry.shape != "row":
        first, *rest = _reworded(lines, lambda box, text: box.replace("!", " ") + without_block_note(text).strip())
        return [first, *(line for line in rest if not NESTED_NOTE.match(line))]
    (line,) = lines
    for at, (title, cell) in enumerate(zip(item.entry.columns, cells(line), strict=False)):
        cleared = "" if BLOCK_COLUMN.match(title) else without_block_note(cell).strip()
        if cleared != cell:
            line = with_cell(line, at, cleared or ("open" if STATUS_COLUMN.match(title) else ""))
    return [line]
