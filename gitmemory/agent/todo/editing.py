"""The `todo` commands that edit the to-do list: add an item, mark it done, block or unblock it, or move it to the top.

The list may be written as bullets, numbered items or a table, and every edit keeps the format that it finds. A file may
have several lists. The "active" one is the list from which the agent takes its next action.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import date, timedelta

from gitmemory.agent.writer import Written, edit_file, require_text
from gitmemory.core.base.errors import UsageError
from gitmemory.core.beliefs.line_ids import find_ids_by_line
from gitmemory.core.check.edit_guard import Edit, require_only_intended_changes
from gitmemory.core.formats.todo import TODO, Item, find_question, next_item, read_items
from gitmemory.core.history.ids import is_full_id
from gitmemory.core.markdown.blocks import list_marker_of, split_cells
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.marks import count_own_lines, with_suffix
from gitmemory.core.markdown.splice import (
    Splice,
    apply_splices,
    end_of_section,
    escape_entry_text,
    format_table_row,
    match_row_style,
    renumber_lists,
    splice_to_append,
    splice_to_insert_item,
    splice_to_replace,
    with_cell,
)
from gitmemory.core.markdown.tasks import (
    BLOCK_COLUMN,
    CHECKBOX,
    NESTED_NOTE,
    STATUS_COLUMN,
    format_block_note,
    is_active_section,
    without_block_note,
    without_bracketed_note,
)
from gitmemory.core.store.store import Store
from gitmemory.core.text import dates, tags
from gitmemory.core.text.causes import find_causes, format_causes
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import shorten

_MAX_QUOTED_CHARS = 60

# The title of the table column that has the task's text: "Task", "To-do" or "Description"
_TASK_COLUMN = regex(r"(?i)task|item|what|action|to-?do|desc|title|任务")
# "- [ ] " or "[ ] "
_LEADING_EMPTY_CHECKBOX = regex(r"^(?:[-*+] )?\[ \] ")
# "3d", "+3 days" or "2 weeks"
_DELAY = regex(r"\+?(?P<count>\d{1,4}) ?(?P<unit>d|days?|w|weeks?)")
_ITEM_NUMBER = regex(r"[0-9]{1,6}")
# The characters that would break up a note like "(blocked on: ID check; unblocks: owner)", or the table row around it
_NOTE_DELIMITER = regex(r"[;()\[\]|]")


def add(store: Store, text: str, top: bool, is_blocked: bool = False, after: str = "") -> Written:
    """Add an item at the end or the top of the active list. `after` is the first day on which it may be worked on.

    If `is_blocked` is set, `text` must already say what blocks the item.
    """
    task = require_text(_LEADING_EMPTY_CHECKBOX.sub("", escape_entry_text(text)), "the item")
    if after:
        start_day = _parse_start_day(after, store.today)
        task += f" {tags.format_tag(tags.AFTER, str(start_day))}"

    def count_items(document: Document) -> int:
        items = read_items(document)
        if is_blocked:
            items = [item for item in items if item.status == "blocked"]
        return len(items)

    def make_edit(document: Document) -> Edit:
        active_items = _find_active_list(document)
        if active_items:
            neighbour = active_items[0] if top else active_items[-1]
            splice = _insert_next_to(document, neighbour.entry, task, above=top)
        else:
            splice = _start_list(document, task)

        result = apply_splices(document, splice)
        if count_items(result) != count_items(document) + 1:
            raise UsageError(
                f'nothing was added: in the to-do file, "{shorten(task, _MAX_QUOTED_CHARS)}" would not be read as a '
                'task. Reword it as a plain action, such as "Email the supplier"'
            )
        return Edit(renumber_lists(result, document) if top else result)

    return edit_file(store, TODO, make_edit, text)


def mark_done(store: Store, name: str) -> Written:
    """Mark an item as done. `name` is the item's number or a part of its text."""
    return _change_status(store, name, "done", _lines_as_done)


def block(store: Store, name: str, blocked_on: str, unblocks: str) -> Written:
    """Mark an item as blocked. `unblocks` says who can unblock it."""
    blocked_on = escape_entry_text(_NOTE_DELIMITER.sub(" ", blocked_on))
    unblocks = escape_entry_text(_NOTE_DELIMITER.sub(" ", unblocks))
    note = format_block_note(blocked_on, unblocks)

    def lines_as_blocked(lines: list[str], item: Item) -> list[str]:
        return with_suffix(_lines_as_unblocked(lines, item), note)  # an earlier note is replaced

    return _change_status(store, name, "blocked", lines_as_blocked, note)


def unblock(store: Store, name: str) -> Written:
    """Make a blocked item open again."""
    return _change_status(store, name, "open", _lines_as_unblocked)


def move_to_top(store: Store, name: str) -> Written:
    """Move an item to the top of the active list, which makes it the next action."""
    moved_text = ""

    def make_edit(document: Document) -> Edit:
        nonlocal moved_text
        item = find_item(store, document, name)
        moved_text = item.entry.text
        _require_can_be_next(document, item, store.today)

        active_items = _find_active_list(document)
        first = active_items[0].entry if active_items else item.entry
        if first == item.entry:
            return Edit(document, added_count=0)
        if first.columns != item.entry.columns:
            raise UsageError(
                f"the item on line {item.entry.line} is in a list or table with a different format from the first "
                "open item's; move it by hand"
            )

        lines = document.lines_of(item.entry)
        if first.shape == "item":
            lines = _change_bullet(lines, list_marker_of(document.lines[first.line - 1]))
        result = apply_splices(document, Splice(first.line, 0, lines), splice_to_replace(item.entry, []))
        return Edit(renumber_lists(result, document), [item.entry], added_count=0)

    written = edit_file(store, TODO, make_edit, name)
    return replace(written, text=moved_text)


def mark_answered(document: Document, item: Item) -> Document:
    """Update a blocked item that the owner has answered: a question becomes done, and any other item becomes open.

    If the item cannot be edited safely, return the document unchanged, and leave it to the agent.
    """
    rewrite = _lines_as_done if find_question(item) else _lines_as_unblocked
    try:
        result = _rewrite_item(document, item, rewrite)
        require_only_intended_changes("", document, Edit(result, [item.entry], added_count=0))
    except UsageError:
        return document
    return result


def _parse_start_day(text: str, today: date) -> date:
    """Parse a date, the word "tomorrow", or a delay such as "3d" or "2 weeks"."""
    stripped = text.strip()
    if stripped.lower() == "tomorrow":
        return today + timedelta(days=1)

    delay = _DELAY.fullmatch(stripped.lower())
    if delay:
        count = int(delay["count"])
        is_in_weeks = delay["unit"].startswith("w")
        return today + (timedelta(weeks=count) if is_in_weeks else timedelta(days=count))

    mention = dates.find_leading_date(stripped)
    if not mention or not mention.value or mention.text != stripped:
        raise UsageError(f'"{text}" is not a single day; write {today + timedelta(weeks=1)}, tomorrow or 3d')
    return mention.value


def find_item(store: Store, document: Document, name: str) -> Item:
    """Find an item by its number in `gitmemory todo`, by its id, or by text that no other item contains."""
    items = read_items(document)
    if not document.text:
        raise UsageError("there is no to-do list to change. If the item is a next step in the memory, edit it there")
    if _ITEM_NUMBER.fullmatch(name):
        if not 1 <= int(name) <= len(items):
            raise UsageError(f"there is no item {name}; `gitmemory todo` lists them")
        return items[int(name) - 1]

    if is_full_id(name):
        id_by_line = find_ids_by_line(store, store.require_path(TODO))
        for item in items:
            if id_by_line.get(item.entry.line) == name:
                return item

    query = escape_entry_text(require_text(name, "the item's name")).casefold()
    matches = [item for item in items if query in item.text.casefold()]
    # Among several matches, prefer the unfinished items, and then an exact match.
    matches = [item for item in matches if item.status != "done"] or matches
    matches = [item for item in matches if item.text.casefold() == query] or matches
    if len(matches) != 1:
        how_many = f"{len(matches)} items" if matches else "no item"
        raise UsageError(f'"{name}" matches {how_many}; give a number from `gitmemory todo`')
    return matches[0]


def _find_active_list(document: Document) -> list[Item]:
    """Return the items of the list that has the next action or, if nothing is open, the first list that could."""
    items = read_items(document)
    active_items = [item for item in items if item.task.is_active]
    open_items = [item for item in active_items if item.status == "open"]
    candidates = open_items or active_items or [item for item in items if item.is_in_active_list]
    if not candidates:
        return []
    list_start_line = candidates[0].list_start_line
    return [item for item in items if item.list_start_line == list_start_line]


def _require_can_be_next(document: Document, item: Item, today: date) -> None:
    """Raise if the item would not become the next action even at the top of the list."""
    quoted = shorten(item.text, _MAX_QUOTED_CHARS)
    if item.status != "open":
        raise UsageError(f'"{quoted}" is {item.status}, so it cannot be next')
    if item.task.after and item.task.after > today:
        raise UsageError(
            f'"{quoted}" is postponed until {item.task.after}, so it cannot be next. '
            f"First remove {tags.format_tag(tags.AFTER, str(item.task.after))} from the item"
        )

    current_next = next_item(read_items(document), today)
    if current_next and current_next.task.claims_top_priority and current_next != item:
        raise UsageError(
            f"another item, on line {current_next.entry.line}, is marked as the top priority and would stay first; "
            "remove that mark first"
        )


def _change_bullet(lines: list[str], new_bullet: str) -> list[str]:
    """Replace an item's bullet or number. If the new one is wider, indent the nested lines so that they stay nested."""
    first_line, *nested_lines = lines
    old_bullet = list_marker_of(first_line)
    padding = " " * max(0, len(new_bullet) - len(old_bullet))
    nested_lines = [padding + line if line else "" for line in nested_lines]
    return [new_bullet + first_line[len(old_bullet) :], *nested_lines]


def _insert_next_to(document: Document, neighbour: Entry, task: str, above: bool) -> Splice:
    """Insert a new item above or below an existing one, in the same format."""
    line_number = neighbour.line if above else neighbour.end_line + 1
    neighbour_line = document.lines[neighbour.line - 1]
    if neighbour.shape == "row":
        return Splice(line_number, 0, [match_row_style(_make_table_row(neighbour, task), neighbour_line)])

    increment = 0 if above else 1
    bullet = re.sub(r"\d+", lambda number: str(int(number[0]) + increment), list_marker_of(neighbour_line))
    needs_checkbox = CHECKBOX.match(neighbour.text) and not CHECKBOX.match(task)
    checkbox = "[ ] " if needs_checkbox else ""
    return splice_to_insert_item(document, line_number, [f"{bullet}{checkbox}{task}"])


def _start_list(document: Document, task: str) -> Splice:
    """Insert the first item of the active list, under a suitable heading or else under a new one."""
    lines = [f"1. {task}" if CHECKBOX.match(task) else f"1. [ ] {task}"]

    headings = [heading for heading in document.outline.headings if is_active_section(heading.section)]
    if headings:
        heading = headings[1] if len(headings) > 1 else headings[0]  # the first of several is usually the file's title
        splice = splice_to_insert_item(document, end_of_section(document, heading.line), lines)
        if any(item.is_in_active_list for item in read_items(apply_splices(document, splice))):
            return splice

    if document.entries or document.outline.headings:
        return splice_to_append(document, ["## To do", *lines])
    return splice_to_append(document, lines)


def _make_table_row(example: Entry, task: str) -> str:
    """Return a row for an open task, with the same columns as the example row."""
    row = ["open" if STATUS_COLUMN.match(title) else "" for title in example.columns]
    if not row:
        row = [""]
    row[_find_task_column(example)] = task
    return format_table_row(row)


def _find_task_column(row: Entry) -> int:
    """Return the index of the column that has the task's text, going by its title or else by the longest cell."""
    for index, title in enumerate(row.columns):
        if _TASK_COLUMN.search(title):
            return index
    cell_lengths = [len(cell) for cell in split_cells(row.text)[: len(row.columns)]]
    return cell_lengths.index(max(cell_lengths)) if cell_lengths else 0


def _change_status(
    store: Store, name: str, status: str, rewrite: Callable[[list[str], Item], list[str]], note: str = ""
) -> Written:
    """Rewrite an item's lines, and refuse the edit unless the item then has the expected status."""

    def make_edit(document: Document) -> Edit:
        item = find_item(store, document, name)
        line = item.entry.line
        result = _rewrite_item(document, item, rewrite)

        edited_item = next((candidate for candidate in read_items(result) if candidate.entry.line == line), None)
        if not edited_item or edited_item.status != status:
            raise UsageError(
                f"nothing was changed: the item on line {line} would not count as {status}, "
                "because of its text or the heading above it. Edit the to-do file by hand"
            )
        return Edit(result, [item.entry], added_count=0)

    return edit_file(store, TODO, make_edit, f"{name} {note}".strip())


def _rewrite_item(document: Document, item: Item, rewrite: Callable[[list[str], Item], list[str]]) -> Document:
    """Replace an item's lines. Its causes stay, even if they were written inside a block note that goes."""
    lines = rewrite(document.lines_of(item.entry), item)
    kept_causes = find_causes("\n".join(lines))
    lost_causes = [cause for cause in find_causes(item.entry.text) if cause not in kept_causes]
    if lost_causes:
        lines = with_suffix(lines, format_causes(lost_causes).strip())
    return apply_splices(document, splice_to_replace(item.entry, lines))


def _lines_as_done(lines: list[str], item: Item) -> list[str]:
    """Return the item's lines, marked as done. The text stays the same, except that a "(blocked on: ...)" note goes."""
    if item.entry.shape != "row":
        return _rewrite_item_text(lines, lambda _checkbox, text: "[x] " + without_bracketed_note(text))

    for index, title in enumerate(item.entry.columns):
        if STATUS_COLUMN.match(title):
            return [with_cell(lines[0], index, "done")]
    raise UsageError("the to-do table has no Status column; add one, or edit the row by hand")


def _lines_as_unblocked(lines: list[str], item: Item) -> list[str]:
    """Return the item's lines without anything that marks it as blocked."""
    if item.status != "blocked":
        return lines
    if item.entry.shape == "row":
        (row,) = lines
        return [_unblock_row(row, item.entry.columns)]

    def unblock_text(checkbox: str, text: str) -> str:
        return checkbox.replace("!", " ") + without_block_note(text).strip()  # "[!]" marks a blocked item

    first_line, *nested_lines = _rewrite_item_text(lines, unblock_text)
    return [first_line, *(line for line in nested_lines if not NESTED_NOTE.match(line))]


def _unblock_row(row: str, columns: tuple[str, ...]) -> str:
    for index, (title, cell) in enumerate(zip(columns, split_cells(row), strict=False)):
        new_cell = "" if BLOCK_COLUMN.match(title) else without_block_note(cell).strip()
        if new_cell == cell:
            continue
        if not new_cell and STATUS_COLUMN.match(title):
            new_cell = "open"
        row = with_cell(row, index, new_cell)
    return row


def _rewrite_item_text(lines: list[str], rewrite: Callable[[str, str], str]) -> list[str]:
    """Replace a list item's checkbox and text with `rewrite(checkbox, text)`. Its bullet and nested items stay."""
    height = count_own_lines(lines)
    bullet = list_marker_of(lines[0])
    content = "\n".join(lines[:height])[len(bullet) :]

    match = CHECKBOX.match(content)
    checkbox = match[0] if match else ""
    new_content = rewrite(checkbox, content.removeprefix(checkbox))
    return (bullet + new_content).split("\n") + lines[height:]
