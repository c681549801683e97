"""The to-do list: which items are open, which are blocked, and which is next."""

from __future__ import annotations

import re
from typing import NamedTuple

from gitmemory.core.model import Entry
from gitmemory.markdown.blocks import cells
from gitmemory.markdown.document import Document
from gitmemory.markdown.entries import is_filler

CHECKBOX = re.compile(r"\[(.?)\](?!\()[ ]?")
_DONE_TEXT = re.compile(r"~~.*~~|[*_ ]*(?:✅|✔|☑|DONE\b|[Dd]one[*_]*:)")
_DONE_WORD = re.compile(r"(?i)\b(?:done|completed?|finished|closed|shipped|cancell?ed|archived?|terminé)\b|已完成|✅")
_LATER_SECTION = re.compile(
    r"(?i)\b(?:backlog|later|someday|ideas?|icebox|parked|parking|future|maybe|deferred|waiting|blocked|hold"
    r"|recurring|notes?|reference)\b|以后|以後"
)
_BLOCKED = re.compile(
    r"(?<![\w-])(?<!not )(?<!longer )(?:BLOCKED\b|(?i:blocked(?: (?:on|by)\b|[*_]{0,2}:|\s*[)\]|—–]|$)"
    r"|waiting (?:on|for)[*_]{0,2}:))"
    r"|(?:^|[(\[] ?)(?i:blocked)\b|⛔|🚫|阻塞[:：]"
)
_BLOCKED_ON = re.compile(
    r"(?i)(?:(?<![\w-])blocked|waiting|阻塞)(?:[*_ ]{0,3}(?:on|by|for)\b[*_ ]{0,3}[:：]?|[*_ ]{0,3}[:：—–-])"
    r"([^;()|\n]{0,300})"
)
_UNBLOCKS = re.compile(
    r"(?i)\b(?:unblocks?|unblocker|unblocked by|who|owner|needs?)[*_]{0,2} ?[:：]([^;()|\n]{0,100})"
    r"|\b([\w@]+) (?:can |must |to |will )?unblocks?\b(?!:)"
)
_PERSON = re.compile(r"(?i)\b(?:owner|human|operator|admin|maintainer)\b|@\w+")
_PRIORITY = re.compile(r"\bP([0-3])\b")
_TOP_CLAIM = re.compile(
    r"(?i:\b(?:top|highest|first|#1) priority\b|\bpriority #?1\b|\bdo (?:this )?first\b|最优先)"
    r"|\bP0\b|^\W*(?:NEXT|NOW|TOP|URGENT)\b|(?i:^\W*next(?: action)?[*_]{0,2}:|[(\[]next[)\]])"
)
_NO_ANSWER = frozenset(("", "?", "tbd", "unknown", "n/a", "none", "someone", "something", "what", "who", "…", "..."))


class Item(NamedTuple):
    entry: Entry
    text: str  # without its checkbox
    status: str  # "open", "blocked" or "done"
    blocked_on: str
    unblocks: str
    is_active: bool  # not under a heading such as Backlog

    @property
    def claims_top(self) -> bool:
        return self.status == "open" and self.is_active and bool(_TOP_CLAIM.search(self.text.partition("\n")[0]))


def read_items(document: Document) -> list[Item]:
    return [read_item(entry) for entry in document.entries if entry.shape in ("item", "row") and not is_filler(entry)]


def next_item(items: list[Item]) -> Item | None:
    """The top open item of the active list, unless one further down is marked as the top priority."""
    ready = [item for item in items if item.status == "open"]
    return min(ready, key=lambda item: (not item.is_active, not item.claims_top), default=None)


def list_of(item: Item) -> tuple[str, ...]:
    """The list that an item is in. Headings that rank themselves (P0, P1) divide one list, not two."""
    return tuple(title for title in item.entry.section if not _PRIORITY.search(title))


def read_item(entry: Entry) -> Item:
    box = CHECKBOX.match(entry.text)
    text = entry.text[box.end() :] if box else entry.text
    mark = box[1].lower() if box else ""
    row = {column.lower(): cell for column, cell in zip(entry.columns, cells(text), strict=False)}
    headings = " / ".join(entry.section[1:] or entry.section)
    title = text.partition("\n")[0]
    state = _cell(row, "status|state|done|状态")
    is_done = mark in ("x", "-") or _DONE_TEXT.match(title) or _DONE_WORD.search(state) or state.lower() == "[x]"
    if is_done or (not box and _DONE_WORD.search(headings)):
        return Item(entry, text, "done", "", "", False)
    is_active = not _LATER_SECTION.search(headings) and not _DONE_WORD.search(headings)
    own = "\n".join(line for line in text.split("\n") if not re.match(r"\s+- \[.\]", line))  # not its subtasks
    reason = _cell(row, "block(?:ed|er)")
    if not (mark == "!" or reason or _BLOCKED.search(own) or re.search(r"(?i)\bblocked\b", headings)):
        return Item(entry, text, "open", "", "", is_active)
    on = reason or next(filter(None, map(_answer, _BLOCKED_ON.findall(own))), "")
    named = [_answer(label or subject) for label, subject in _UNBLOCKS.findall(own)]
    person = _PERSON.search(on)
    who = _cell(row, "unblock|who|owner") or next(filter(None, named), "") or (person[0] if person else "")
    return Item(entry, text, "blocked", re.split(r"(?i)[,.—–-]? ?\bunblock", on)[0].strip(), who, is_active)


def _cell(row: dict[str, str], title: str) -> str:
    return next((_answer(cell) for column, cell in row.items() if re.match(title, column)), "")


def _answer(text: str) -> str:
    text = text.strip(" *_,-–—")
    return "" if text.lower() in _NO_ANSWER else text
