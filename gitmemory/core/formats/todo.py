"""The to-do list: which items are open, which are blocked, and which is next."""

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
from gitmemory.core.markdown.splice import NUMBER, renumbered, runs_of
from gitmemory.core.markdown.tasks import CHECKBOX, STATUS_COLUMN, Task, block_note, is_active_section, without_status
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import plain

_WORDS_OF_A_PART = 3  # a title of so few names a part of the list, as "Up next" does
_PRIORITY = regex(r"\bP([0-3])\b")
_EXPLAINS = regex(
    r"(?i)\W*(?:(?:status |priority )?(?:legend|key|symbols?|markers?)\W*$|how (?:to use|this|it)|(?:instructions|usage"
    r"|conventions?|format|template|rules|definition of done|légende|legende|leyenda|图例)\W*$)"
)
_ROUTINE = regex(r"(?i)\W*(?:when(?:ever)?|(?:before|after|on|for|at) (?:you|each|every|any)|each|every|how|if)\b")
_DEFINITION = regex(r"(?:[^\w\s]{1,4}|`?\[.\]`?|\**P\d\**) ?(?:=|means\b|stands for\b)")
_TASK_TABLE = regex(r"(?i)task|item|what|action|to-?do|desc|title|step|work|任务")
_LOOKS_LIKE_A_TASK = regex(r"^[–—] |\[ \]|☐|\bTODO\b:|\bNEXT\b:")
_AWAITS_AN_ANSWER = block_note("an answer", "owner")


class Item(NamedTuple):
    """An entry of the list, with its marks at hand."""

    entry: Entry
    task: Task
    run: int  # the first line of the unbroken list or table that it is in
    is_in_active_list: bool  # by its headings and its caption, even if it is done

    @property
    def text(self) -> str:
        return self.task.text

    @property
    def status(self) -> str:
        return self.task.status


class TodoList(Role):
    name = "todo"
    cues = ("todo", "todos", "tasks")
    is_pruned = True

    def standing(self, document: Document) -> list[Entry]:
        return [item.entry for item in read_items(document) if item.status != "done"]

    def readable(self, document: Document) -> list[Entry]:
        return [item.entry for item in read_items(document)]

    def task_name(self, entry: Entry) -> str:
        return plain(without_status(entry.text, entry.columns))

    def tidied(self, document: Document, *sides: Document) -> Document:
        return renumbered(document, *sides)


TODO = TodoList()


def read_items(document: Document) -> list[Item]:
    return _read(document)[0]


def unread_in(document: Document) -> list[tuple[Entry, str]]:
    """What was not taken as a task and might be one, and the tasks whose state is in doubt; each with why."""
    items, skipped = _read(document)
    return sorted([*skipped, *((item.entry, item.task.doubt) for item in items if item.task.doubt)])


@lru_cache(maxsize=8)
def _read(document: Document) -> tuple[list[Item], list[tuple[Entry, str]]]:
    """A caption, such as "**Done**" or "Later:", is one more heading for the lists below it."""
    items, skipped, caption = [], [], None
    has_boxes = any(CHECKBOX.match(entry.text) for entry in document.entries)
    runs = runs_of(document)
    for above, run in zip([None, *runs], runs, strict=False):
        first = run[0]
        if first.shape not in ("item", "row"):
            caption = first if is_caption(first.text) else caption if first.shape == "quote" else None
            skipped += [(first, "it is not in a list")] if _LOOKS_LIKE_A_TASK.search(first.text) else []
            continue
        if above and above[0].shape == "item" and _is_set_off(document, above, run):
            caption = None
        title = [caption.text] if caption and caption.section == first.section else []
        why = _no_tasks(run, [*first.section[document.is_titled :], *title], has_boxes)
        if has_boxes and not why and _are_steps(document, above, run):
            why = "it is a numbered step with no box, in a file whose tasks have one"
        for entry in (each for each in run if not each.marks.is_filler):
            if why or _DEFINITION.match(entry.text):
                skipped.append((entry, why or "it is a legend"))
                continue
            section = (*_with_a_title(document, entry.section), *title)
            items.append(
                Item(entry, entry._replace(section=section).marks.task, first.line, is_active_section(section))
            )
    paragraphs = [entry for entry in document.entries if entry.shape == "paragraph" and not is_caption(entry.text)]
    return items, skipped or (
        [] if items else [(entry, "it is not in a list") for entry in paragraphs if not entry.marks.is_filler]
    )


def _with_a_title(document: Document, section: tuple[str, ...]) -> tuple[str, ...]:
    """A task's marks take the first of several headings for the file's title. "# Done" beside "# Next" is none."""
    is_a_part = not document.is_titled and len("".join(section[:1]).split()) <= _WORDS_OF_A_PART
    return ("", *section) if is_a_part or not section else section


def _is_set_off(document: Document, above: Sequence[Entry], run: Sequence[Entry]) -> bool:
    """Whether a list is not the next part of the one above it: a rule stands between, or only it has boxes."""
    has_rule = any(line.strip() for line in document.lines[above[-1].end_line : run[0].line - 1])
    return has_rule or _has_a_box(run) > _has_a_box(above)


def _are_steps(document: Document, above: Sequence[Entry] | None, run: Sequence[Entry]) -> bool:
    """Whether a list is numbered, has no box, and follows a sentence that introduces it."""
    if not above or above[0].shape != "paragraph" or above[0].section != run[0].section or _has_a_box(run):
        return False
    return bool(NUMBER.match(document.lines[run[0].line - 1])) and len(above[0].text.split()) > _WORDS_OF_A_PART


def _has_a_box(run: Sequence[Entry]) -> bool:
    return any(CHECKBOX.match(entry.text) for entry in run)


def _no_tasks(run: Sequence[Entry], titles: Sequence[str], has_boxes: bool) -> str:
    """Why a list or a table holds no tasks, or ""."""
    first, title = run[0], "".join(titles[-1:])
    if _EXPLAINS.match(title) or any(map(_EXPLAINS.match, first.columns[:1])):
        return "it explains the list"
    if first.columns:
        is_of_tasks = any(_TASK_TABLE.search(column) or STATUS_COLUMN.match(column) for column in first.columns)
        if is_of_tasks or not has_boxes:
            return ""
        return "its table has no column for a task or a status"
    if _ROUTINE.match(title) and not _has_a_box(run):
        return "it is a step of a routine"
    return ""


def next_item(items: list[Item], today: date) -> Item | None:
    """The top open item of the active list, unless one further down is marked as the top priority."""
    ready = [item for item in items if item.status == "open" and (item.task.after or today) <= today]
    return min(ready, key=lambda item: (not item.task.is_active, not item.task.claims_top), default=None)


def list_of(item: Item) -> tuple[str, ...]:
    """The list that an item is in. Headings that rank themselves (P0, P1) divide one list, not two."""
    return tuple(title for title in item.entry.section if not _PRIORITY.search(title))


def as_question(words: str) -> str:
    return f"Question: {words} {_AWAITS_AN_ANSWER}"


def question_in(item: Item) -> str:
    """What the item asks, or ""."""
    found = re.search(rf"(?:^|\| )Question: (.*) {re.escape(_AWAITS_AN_ANSWER)}", item.text)
    return found[1] if found else ""
