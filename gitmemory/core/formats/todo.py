"""Read the to-do list: which entries are tasks, which of those are open or blocked, and which comes next.

A *group* in this module is one unbroken list, one table, or one paragraph. A *caption* is a short line above a list,
such as "**Done**" or "Later:", which works as one more heading for that list.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from gitmemory.core.formats.role import Role
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.kinds import is_caption
from gitmemory.core.markdown.splice import ITEM_NUMBER, group_into_lists, renumber_lists
from gitmemory.core.markdown.tasks import (
    CHECKBOX,
    STATUS_COLUMN,
    Task,
    format_block_note,
    is_active_section,
    without_status,
)
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import strip_formatting

_MAX_SECTION_NAME_WORDS = 3  # a title this short, such as "Up next", names a section of the list
_AWAITING_ANSWER_NOTE = format_block_note("an answer", "owner")
_NOT_IN_A_LIST = "it is not in a list"

_PRIORITY = regex(r"\bP([0-3])\b")
# Matches a title such as "Legend", "How to use this list" or "Definition of done".
_EXPLANATION_TITLE = regex(
    r"(?i)\W*(?:(?:status |priority )?(?:legend|key|symbols?|markers?)\W*$|how (?:to use|this|it)|(?:instructions|usage"
    r"|conventions?|format|template|rules|definition of done|légende|legende|leyenda|图例)\W*$)"
)
# Matches a title such as "Before each release" or "When you wake up".
_ROUTINE_TITLE = regex(
    r"(?i)\W*(?:when(?:ever)?|(?:before|after|on|for|at) (?:you|each|every|any)|each|every|how|if)\b"
)
# Matches a line of a legend, such as "[x] = done" or "P1 means urgent".
_LEGEND_LINE = regex(r"(?:[^\w\s]{1,4}|`?\[.\]`?|\**P\d\**) ?(?:=|means\b|stands for\b)")
# Matches the title of a table column that describes a task.
_TASK_COLUMN = regex(r"(?i)task|item|what|action|to-?do|desc|title|step|work|任务")
# Matches a paragraph such as "TODO: call the bank" or "☐ call the bank".
_LOOKS_LIKE_A_TASK = regex(r"^[–—] |\[ \]|☐|\bTODO\b:|\bNEXT\b:")


class Item(NamedTuple):
    """One task of the to-do list."""

    entry: Entry
    task: Task  # its status, priority and so on
    list_start_line: int  # the first line of the unbroken list or table that it is in
    is_in_active_list: bool  # judged by its headings and its caption, even if the task is done

    @property
    def text(self) -> str:
        return self.task.text

    @property
    def status(self) -> str:
        return self.task.status


class _ParsedList(NamedTuple):
    items: list[Item]
    skipped: list[tuple[Entry, str]]  # the entries that might be tasks but were not read as such, each with the reason


class TodoList(Role):
    name = "todo"
    filename_hints = ("todo", "todos", "tasks")
    is_pruned = True

    def live_entries(self, document: Document) -> list[Entry]:
        return [item.entry for item in read_items(document) if item.status != "done"]

    def recognized_entries(self, document: Document) -> list[Entry]:
        return [item.entry for item in read_items(document)]

    def task_name(self, entry: Entry) -> str:
        return strip_formatting(without_status(entry.without_causes.text, entry.columns))

    def tidy_after_merge(self, document: Document, *sides: Document) -> Document:
        return renumber_lists(document, *sides)


TODO = TodoList()


def read_items(document: Document) -> list[Item]:
    """Return the tasks of a to-do list, in file order."""
    return _parse_list(document).items


def find_unclear_entries(document: Document) -> list[tuple[Entry, str]]:
    """Return the entries that were skipped but might be tasks, and the tasks whose status is unclear, with reasons."""
    items, skipped = _parse_list(document)
    unclear = [(item.entry, item.task.doubt) for item in items if item.task.doubt]
    return sorted(skipped + unclear)


def next_item(items: list[Item], today: date) -> Item | None:
    """Return the task to do next: the first open one in the active list, unless another is marked as top priority."""
    ready = []
    for item in items:
        is_postponed = item.task.after and item.task.after > today
        if item.status == "open" and not is_postponed:
            ready.append(item)
    return min(ready, key=lambda item: (not item.task.is_active, not item.task.claims_top_priority), default=None)


def list_name_of(item: Item) -> tuple[str, ...]:
    """Return the headings that name a task's list. Priority headings such as P0 and P1 only divide one list."""
    return tuple(title for title in item.entry.section if not _PRIORITY.search(title))


def format_question(words: str) -> str:
    """Return the text of a task that asks the owner a question, and is blocked until the owner answers."""
    return f"Question: {words} {_AWAITING_ANSWER_NOTE}"


def find_question(item: Item) -> str:
    """Return the question that a task asks the owner, or "" if it asks none."""
    match = re.search(rf"(?:^|\| )Question: (.*) {re.escape(_AWAITING_ANSWER_NOTE)}", item.text)
    return match[1] if match else ""


@lru_cache(maxsize=8)
def _parse_list(document: Document) -> _ParsedList:
    items = []
    skipped = []
    caption = None
    file_has_checkboxes = _has_checkbox(document.entries)

    groups = group_into_lists(document)
    for index, group in enumerate(groups):
        group_above = groups[index - 1] if index else None
        first = group[0]

        if first.shape not in ("item", "row"):
            if is_caption(first.text):
                caption = first
            elif first.shape != "quote":
                caption = None
            if _LOOKS_LIKE_A_TASK.search(first.text):
                skipped.append((first, _NOT_IN_A_LIST))
            continue

        if group_above and group_above[0].shape == "item" and _starts_new_list(document, group_above, group):
            caption = None
        caption_titles = [caption.text] if caption and caption.section == first.section else []
        headings = first.section[1:] if document.has_title else first.section

        skip_reason = _reason_to_skip(group, [*headings, *caption_titles], file_has_checkboxes)
        if not skip_reason and file_has_checkboxes and _is_list_of_steps(document, group_above, group):
            skip_reason = "it is a numbered step with no checkbox, and the tasks in this file have one"

        for entry in group:
            if entry.marks.is_filler:
                continue
            if skip_reason:
                skipped.append((entry, skip_reason))
            elif _LEGEND_LINE.match(entry.text):
                skipped.append((entry, "it is a legend"))
            else:
                section = (*_ensure_file_title(document, entry.section), *caption_titles)
                task = entry._replace(section=section).marks.task
                items.append(Item(entry, task, first.line, is_active_section(section)))

    if not items and not skipped:  # the tasks may have been written as plain paragraphs
        skipped = [(entry, _NOT_IN_A_LIST) for entry in document.entries if _is_prose(entry)]
    return _ParsedList(items, skipped)


def _is_prose(entry: Entry) -> bool:
    return entry.shape == "paragraph" and not is_caption(entry.text) and not entry.marks.is_filler


def _ensure_file_title(document: Document, section: tuple[str, ...]) -> tuple[str, ...]:
    """Return the headings above a task, with "" in front if the first of them is not the title of the file.

    The task parser ignores the first of several headings, taking it for the title. But in a file with both "# Next"
    and "# Done", neither heading is a title.
    """
    if not section:
        return ("",)
    names_a_section = not document.has_title and len(section[0].split()) <= _MAX_SECTION_NAME_WORDS
    if names_a_section:
        return ("", *section)
    return section


def _starts_new_list(document: Document, group_above: Sequence[Entry], group: Sequence[Entry]) -> bool:
    """Return whether a list is separate from the one above: a rule lies between them, or only it has checkboxes."""
    lines_between = document.lines[group_above[-1].end_line : group[0].line - 1]
    if any(line.strip() for line in lines_between):
        return True
    return _has_checkbox(group) and not _has_checkbox(group_above)


def _is_list_of_steps(document: Document, group_above: Sequence[Entry] | None, group: Sequence[Entry]) -> bool:
    """Return whether a list is numbered, has no checkboxes, and follows a sentence that introduces it."""
    if not group_above or _has_checkbox(group):
        return False

    introduction = group_above[0]
    if introduction.shape != "paragraph" or introduction.section != group[0].section:
        return False

    is_numbered = bool(ITEM_NUMBER.match(document.lines[group[0].line - 1]))
    is_sentence = len(introduction.text.split()) > _MAX_SECTION_NAME_WORDS
    return is_numbered and is_sentence


def _has_checkbox(entries: Sequence[Entry]) -> bool:
    return any(CHECKBOX.match(entry.text) for entry in entries)


def _reason_to_skip(group: Sequence[Entry], titles: Sequence[str], file_has_checkboxes: bool) -> str:
    """Return why a list or a table contains no tasks, or "" if it does contain tasks."""
    title = titles[-1] if titles else ""
    columns = group[0].columns

    if _EXPLANATION_TITLE.match(title) or (columns and _EXPLANATION_TITLE.match(columns[0])):
        return "it explains the list"

    if columns:
        has_task_column = any(_TASK_COLUMN.search(column) or STATUS_COLUMN.match(column) for column in columns)
        if has_task_column or not file_has_checkboxes:
            return ""
        return "its table has no column for a task or a status"

    if _ROUTINE_TITLE.match(title) and not _has_checkbox(group):
        return "it is a step of a routine"
    return ""
